"""A site with one of everything, made through the API, and the id of each."""

import json

from django.test import Client
from django.urls import resolve

from annotations.accounts.actions import first_admin_token
from annotations.studies.models import Participant, Study
from annotations.watching.actions import end_abandoned_checks
from tests.annotations.rest.support import Script, upload, zipped
from tests.annotations.studies.support import Visitor
from tests.practices import invented_news, write_opp115
from tests.support import CALM, CLOSES, DEMO, POLICY, work_off

EXTERNAL_ID = "5f1outside2id"


class World:
    def __init__(self, folder):
        self.admin, self.ids = Script("ada", admin=True), {"setup_token": first_admin_token()}
        self.annotator, self.reviewer, self.outsider = map(Script, ("ann", "rae", "otto"))
        for part in (self._read, self._train, self._evaluate, self._teach, self._annotate, self._study, self._watch):
            part(folder)
        self._measure()
        self._first(audit_entry="audit/")

    def _note(self, **things):
        self.ids |= {name: thing["id"] for name, thing in things.items()}

    def _first(self, under="", **lists):
        self._note(**{name: self.admin.get(under + path)["results"][0] for name, path in lists.items()})

    def _read(self, folder):
        ann = self.annotator
        first = ann.made("policies/", text=CALM, service="Acme", title="Terms")
        job = ann.job(f"policies/{first['policy']}/versions/", text=POLICY)
        version = job["made"][0]
        self._note(job=job, version=version, summary=ann.made("summaries/", version=version["id"]))
        self._note(score_set=ann.made("scores/", version=version["id"]))
        self.ids |= {"policy": first["policy"], "service": first["service"], "token": ann.token.pk}
        self.ids["user"] = self.outsider.user.pk

    def _train(self, folder):
        api = self.admin
        self._note(dataset=api.made("datasets/", file=zipped(DEMO), name="terms"))
        self._first(snapshot="snapshots/", point="points/", case="cases/", model="models/")
        api.job("datasets/", file=upload("written.csv", "service,reference\nchirrupo,They track you."), name="terms")
        self._first(reference="references/")
        self._note(import_job=api.job("datasets/", file=zipped(write_opp115(folder / "practices"))))
        self._note(practice_model=api.made("models/", method="svm-tfidf", dataset="practices", name="sorter"))
        self._note(category_set=api.made("categories/", version=self.ids["version"]))
        news = upload("news.jsonl", "\n".join(map(json.dumps, invented_news(12))))
        self._note(article_set=api.made("article-sets/", file=news, name="news", lemmas=0, bigrams=0))
        self._first(article="articles/")
        outputs = upload("outputs.csv", "service,text\nchirrupo,They may close your account.")
        self._note(external_system=api.made("outside-systems/outputs/", file=outputs, name="theirs", dataset="terms"))

    def _evaluate(self, folder):
        api = self.admin
        experiment = api.made("experiments/", dataset="terms", systems=["lead", "textrank"], sentences=2, folds=2)
        self._note(experiment=experiment, sorting=api.made("experiments/", dataset="practices", systems=["svm-tfidf"]))
        self._first(outcome="outcomes/", contract=f"contracts/?snapshot={experiment['snapshot']}")

    def _teach(self, folder):
        api = self.admin
        examples = [
            CLOSES,
            "We can close your account at will.",
            "We may suspend your account without notice.",
        ]
        case = api.made("own-cases/", name="Closing", line="They can close your account", examples=examples)
        api.expect(200, "post", f"candidates/{case['waiting'][0]}/decision/", accepted=True)
        sample = api.made(f"own-cases/{case['id']}/measure/")
        for candidate in sample["waiting"]:
            api.expect(200, "post", f"candidates/{candidate}/decision/", accepted=True)
        api.expect(200, "post", f"own-cases/{case['id']}/switch/", round=sample["latest_round"]["id"])
        self.ids |= {"own_case": case["id"], "candidate": case["waiting"][0]}

    def _annotate(self, folder):
        api = self.admin
        project, other = (api.made("projects/", name=name, retrain_every=0) for name in ("Risks", "Other"))
        for script, joined, role in (
            (self.annotator, project, "annotator"),
            (self.reviewer, project, "reviewer"),
            (api, project, "reviewer"),
            (self.outsider, other, "annotator"),
        ):
            link = api.expect(201, "post", f"projects/{joined['id']}/invitations/", role=role)["link"]
            assert signed_in(script.user).post(link).status_code == 302
        within = f"projects/{project['id']}/"
        invitation = api.expect(201, "post", f"{within}invitations/")
        (item,) = self.annotator.expect(200, "post", f"{within}items/claim/")["items"]
        label = self.annotator.expect(201, "post", f"{within}items/{item['id']}/label/", classes=["bad"])
        self._note(project=project, invitation=invitation, item=item, label=label)
        api.expect(201, "post", f"{within}writing-tasks/", wanted="contract", writers=2)
        self._first(within, writing_task="writing-tasks/")
        task = f"{within}writing-tasks/{self.ids['writing_task']}/"
        self._note(written_draft=self.annotator.expect(201, "post", f"{task}draft/", text="They track you."))
        self._first(within, member="members/", edition="editions/")
        self.ids["invitation_token"] = resolve(invitation["link"].partition("testserver")[2]).kwargs["token"]
        self.ids["text"] = self.annotator.user.memberships.get().project.texts.get().pk

    def _watch(self, folder):
        """The watch is paused, and its one check is cancelled before it fetches anything."""
        api = self.admin
        watch = api.expect(201, "post", "watches/", address="https://acme.invalid/privacy")
        api.expect(200, "patch", f"watches/{watch['id']}/", paused=True)
        job = api.expect(202, "post", f"watches/{watch['id']}/check/")
        api.expect(200, "post", f"jobs/{job['id']}/cancel/")
        end_abandoned_checks()
        self._first(watch="watches/", check="checks/")

    def _measure(self):
        api, ann = self.admin, self.annotator
        first = ann.made("policies/", text=f"{CALM} We do not sell your personal data.", service="Turncoat")
        ann.job(f"policies/{first['policy']}/versions/", text=f"{CALM} We sell your personal data.")
        api.job("scans/", services=[self.ids["service"]])
        trend = api.made("prevalence/", dataset="terms", case="forced-arbitration")
        api.job(f"prevalence/{trend['id']}/draw/", size=10)
        self._first(sample="samples/", sample_question="sample-questions/", material_change="material-changes/")
        api.expect(200, "patch", f"samples/{self.ids['sample']}/", checkers=[ann.user.pk])
        self._note(trend=trend)

    def _study(self, folder):
        api = self.admin
        study = api.expect(201, "post", "studies/", name="Pilot", experiment=self.ids["experiment"], article=True)
        within = f"studies/{study['id']}/"
        work_off()
        api.expect(200, "patch", within, channel="prolific", completion_code="DONE")
        api.expect(200, "post", f"{within}status/", status="open")
        opened = Study.objects.get(pk=study["id"])
        self.participant = Visitor(opened, f"?PROLIFIC_PID={EXTERNAL_ID}").join().finish()
        Visitor(opened, f"?PROLIFIC_PID={EXTERNAL_ID}2").join().finish()
        api.job(f"{within}report/")
        self._note(study=study, draft=(draft := api.expect(201, "post", f"{within}clone/")))
        self._first(within, participant="participants/")
        parts = {"study_policy": "policies/", "condition": "conditions/", "question": "questions/"}
        self._first(f"studies/{draft['id']}/", stimulus="stimuli/", **parts)
        self.ids |= {"study_code": opened.code, "participant_token": Participant.objects.earliest("id").token}


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client
