"""The states in which each form of the site appears, and what a person types into it.

A scene changes the world, and returns a function that draws the page. Each call of that is another tab.
"""

import json

from django.test import Client

from annotations.accounts.actions import first_admin_token
from annotations.accounts.models import User
from annotations.datasets.models import Dataset
from annotations.inference.models import RiskModel
from annotations.jobs.actions import cancel
from annotations.jobs.models import Job
from annotations.operations.people import password_link
from annotations.studies.models import Stimulus, Study
from annotations.trends.models import Course
from tests.annotations.forms import forms_in
from tests.annotations.rest.support import upload, zipped
from tests.annotations.studies.support import Visitor
from tests.annotations.test_access import rules
from tests.practices import invented_news
from tests.support import CALM, DEMO, POLICY, work_off

PASSWORD = "a long enough password"
NEW_PASSWORD = "another that is long enough"
SHEET = "service,clause,verdict\nAcme,We sell your data.,bad\nAcme,We are kind.,good\n"


def typed():
    """What each view's form needs beyond the page's own values."""
    return {
        "accounts:first-admin": {"password1": PASSWORD, "password2": PASSWORD},
        "accounts:password": {"old_password": PASSWORD, "new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD},
        "accounts:sign-in": {"username": "ada", "password": PASSWORD},
        "articles:new": {"file": upload("news.jsonl", json.dumps(invented_news(1)[0])), "lemmas": "0", "bigrams": "0"},
        "corpus:add": {"text": POLICY},
        "corpus:add-version": {"text": CALM},
        "datasets:import": {"archive": zipped(DEMO)},
        "datasets:mapping": {"sentence": "clause", "label": "verdict"},
        "experiments:scores": {"file": upload("scores.csv", "service,system,metric,score\nchirrupo,lead,mine,1")},
        "inference:chat": {"url": "http://127.0.0.1:9/v1"},
        "inference:import": {"file": upload("m.safetensors", b"not read until the job runs")},
        "inference:outputs": {"file": upload("outputs.csv", "service,text\nchirrupo,They may close your account.")},
        "operations:set-password": {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD},
        "own_cases:new": {"examples": CALM.replace(". ", ".\n")},
        "studies:conditions": {"job-system": "random", "tested-presentation": "highlights"},
        "studies:recruiting": {"completion_code": "DONE2"},
        "watching:new": {"address": "https://bolt.invalid/terms"},
        "writing:review": {"comment": "Say more."},
        "writing:task": {"text": "They may close your account."},
    }


def page(world, address, client=None):
    client = client or world.browser
    return lambda: client.get(address.format_map(world.ids), follow=True)


def answer_to(draw, view, **fields):
    """The page that a form leads to."""
    form = next(one for one in forms_in(draw()) if one.view == view)
    return form.with_fields(fields).send(follow=True)


def ordinary_pages():
    addresses = [rule.address for rule in rules() if not rule.method and not rule.address.startswith("/admin/")]
    for address in [*addresses, "/studies/{draft}/design/questions/?kind=agreement"]:
        yield lambda world, address=address: page(world, address)


def no_admin(world):
    User.objects.update(is_staff=False)
    return page(world, f"/accounts/setup/{first_admin_token()}/", Client())


def signed_out(world):
    return page(world, "/accounts/sign-in/", Client())


def password_reset(world):
    return page(world, password_link(User.objects.get(pk=world.ids["user"])), Client())


def job_under_way(world):
    job = world.admin.expect(202, "post", "policies/", text=POLICY)
    return page(world, f"/jobs/{job['id']}/")


def job_cancelled(world):
    draw = job_under_way(world)
    cancel(Job.objects.latest("id"))
    return draw


def table_to_map(world):
    upload_page = page(world, "/datasets/import/")
    response = answer_to(upload_page, "datasets:import", archive=upload("sheet.csv", SHEET))
    return page(world, response.wsgi_request.get_full_path(), response.client)


def import_to_review(world):
    world.admin.job("datasets/", file=upload("sheet.csv", "sentence,label\nWe sell your data.,bad"), name="sheet")
    corrected = upload("sheet.csv", "sentence,label\nWe are kind.,good")
    columns = answer_to(page(world, "/datasets/import/"), "datasets:import", archive=corrected, name="sheet")
    job = answer_to(lambda: columns, "datasets:mapping")
    work_off()
    return page(world, job.wsgi_request.get_full_path())


def no_current_snapshot(world):
    Dataset.objects.update(snapshot=None)
    return page(world, "/datasets/{dataset}/")


def other_model(world):
    model = world.admin.made("models/", method="tfidf", dataset="terms", name="mine")
    return page(world, f"/models/{model['id']}/")


def unscored_snapshot(world):
    return page(world, f"/exports/snapshots/{{snapshot}}/?table=predictions&model={RiskModel.objects.first().pk}")


def judged_experiment(world):
    answer_to(page(world, "/experiments/{experiment}/judge/sentences/"), "experiments:judge-sentences")
    work_off()
    return page(world, "/experiments/{experiment}/")


def policy_outside_the_project(world):
    world.admin.job("policies/", text=CALM, service="Newcomer")
    return page(world, "/projects/{project}/policies/add/")


def dispute(world):
    within = f"projects/{world.ids['project']}/"
    answer_to(page(world, "/projects/{project}/settings/"), "workbench:settings", annotators=3)
    work_off()
    for script in (world.reviewer, world.admin):
        script.expect(201, "post", f"{within}items/{world.ids['item']}/label/", classes=["good"])
    return page(world, "/projects/{project}/review/")


def labels_to_void(world):
    people = page(world, "/projects/{project}/people/")
    return lambda: answer_to(people, "workbench:people", which="labelled")


def voided_labels(world):
    answer_to(labels_to_void(world), "workbench:people")
    return page(world, "/projects/{project}/people/")


def missing_summaries(world):
    Stimulus.objects.filter(pk=world.ids["stimulus"]).delete()
    return page(world, "/studies/{draft}/design/")


def participant_under_way(world):
    visitor = Visitor(Study.objects.get(pk=world.ids["study"]), "?PROLIFIC_PID=slow").join()
    return page(world, visitor.url, visitor.client)


def slot_held(world):
    participant_under_way(world)
    return page(world, "/studies/{study}/payments/")


def report_out_of_date(world):
    Visitor(Study.objects.get(pk=world.ids["study"]), "?PROLIFIC_PID=late").join().finish()
    return page(world, "/studies/{study}/results/")


def prelabels_counted(world):
    return page(world, "/projects/{project}/prelabels/?model=chat:model=any")


def judging_counted(world):
    return page(world, "/studies/{study}/judge/?model=chat:model=any&further=0")


def unscored_versions(world):
    Course.objects.all().delete()
    return page(world, "/trends/changes/")


def deletable_policy(world):
    version = world.admin.made("policies/", text=CALM, service="Fleeting")
    return page(world, f"/site/policies/{version['policy']}/delete/")


def deletable_experiment(world):
    return page(world, "/site/experiments/{sorting}/delete/")


ORDINARY = [signed_out, *ordinary_pages()]
SCENES = [
    *ORDINARY,
    no_admin,
    password_reset,
    job_under_way,
    job_cancelled,
    table_to_map,
    import_to_review,
    no_current_snapshot,
    other_model,
    unscored_snapshot,
    judged_experiment,
    policy_outside_the_project,
    dispute,
    labels_to_void,
    voided_labels,
    missing_summaries,
    participant_under_way,
    slot_held,
    prelabels_counted,
    judging_counted,
    report_out_of_date,
    unscored_versions,
    deletable_policy,
    deletable_experiment,
]
