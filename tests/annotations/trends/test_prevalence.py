import csv
import io
import json

import pytest

from annotations.corpus.models import Policy
from annotations.jobs.models import Job
from annotations.operations.deleting.accounts import PERSON
from annotations.operations.deleting.texts import DATASET, POLICY
from annotations.trends.models import Course, Finding, Question, Sample, Trend
from tests import voices
from tests.annotations.forms import forms_in
from tests.annotations.rest.support import Script, upload
from tests.annotations.rest.world import signed_in
from tests.annotations.test_own_cases import Teacher
from tests.annotations.trends.support import NAMES, ODD, SLY, counts, terms, write_archive
from tests.histories import commit
from tests.languages import GERMAN
from tests.summarizers.trends.support import TRAINS
from tests.support import CALM, privsum, work_off, write_corpus
from workers.handlers.trends import scoring

FOUND = [("2022", 0, 13), ("2023", 2, 14), ("2024", 3, 13)]


def measured(ada, dataset, **options):
    return ada.made("prevalence/", dataset=str(dataset), **{"case": "trains-ai"} | options)


def answer(script, question):
    """As a person would who reads the whole policy."""
    path = f"sample-questions/{question['id']}/"
    cited = [one for one in script.every(f"{path}clauses/") if one["quote"] in (TRAINS, SLY)]
    place = {name: cited[0][name] for name in ("version", "start")} if cited else {}
    return script.expect(200, "post", f"{path}verdict/", verdict=bool(cited), revision=question["revision"], **place)


def answer_all(script):
    answered = 0
    while waiting := script.get("sample-questions/", waiting="true", limit=1)["results"]:
        answered += bool(answer(script, waiting[0]))
    work_off()
    return answered


def test_services_are_counted_while_they_are_in_the_archive_by_group_and_as_a_panel(ada, archive):
    trend = measured(ada, archive, groups=upload("g.csv", f"service,group\nshop 01,A\n'{ODD},A\nShop 05,B\nZed,B"))
    results = trend["results"]
    assert counts(results) == FOUND and not any(row["corrected"] for row in results["rows"])
    assert counts(results, "A") == [("2022", 0, 2), ("2023", 1, 2), ("2024", 0, 1)]
    assert [(one["joined"], one["left"]) for one in results["periods"]] == [(13, 0), (1, 0), (0, 1)]
    assert "lacks: Zed" in results["warnings"][1] and results["warnings"][0].endswith("all services: 11.")
    assert counts(measured(ada, archive, panel=True)["results"]) == [("2022", 0, 12), ("2023", 0, 12), ("2024", 2, 12)]
    assert counts(measured(ada, archive, by="month", since="2024-04-09")["results"]) == [
        ("2024-04", 4, 14),
        ("2024-05", 3, 13),
    ]
    behind = ada.every(f"prevalence/{trend['id']}/clauses/", period="2023")
    assert [(one["name"], one["finding"]["quote"]) for one in behind[:2]] == [("Shop 01", TRAINS), ("Shop 13", TRAINS)]
    assert [one["finding"] for one in behind[2:]] == [None] * 12
    files = {
        name: ada.send("get", f"prevalence/{trend['id']}/files/{name}").text for name in ("tables.tex", "tables.csv")
    }
    assert all("model's estimate" in text.replace("’", "'") for text in files.values())
    assert {"prevalence.svg", "prevalence.pdf", "prevalence.csv"} <= set(trend["files"])


def test_peoples_verdicts_correct_the_share_once_a_period_is_finished(ada, archive):
    path = f"prevalence/{measured(ada, archive)['id']}/"
    ada.job(f"{path}draw/", size=14)
    # One question for each wording that a service had at the end of a year.
    asked = ada.every("sample-questions/")
    assert len(asked) == 22
    assert ada.job(f"{path}draw/", size=14)["notes"] == ["New questions: 0."]
    for question in asked[:13]:
        answer(ada, question)
    assert ada.get(path)["is_stale"]
    rows = ada.made(f"{path}update/")["results"]["rows"]
    assert [(row["corrected"], row["share"]) for row in rows] == [(False, 0), (False, 2 / 14), (True, 6 / 13)]
    assert answer_all(ada) == 8  # The clause that was cited for Shop 02 in 2024 answers for 2023 too.
    rows = ada.get(path)["results"]["rows"]
    assert [(row["share"], row["ci"], row["missed"]) for row in rows[1:]] == [
        (n / of, [n / of] * 2, 3) for n, of in ((5, 14), (6, 13))
    ]
    ada.expect(204, "delete", path)
    assert all(row["corrected"] for row in measured(ada, archive, panel=True)["results"]["rows"])


def test_a_new_version_needs_a_new_verdict_and_only_its_policy_is_scored_again(ada, archive, import_folder, tmp_path):
    path = f"prevalence/{measured(ada, archive)['id']}/"
    ada.job(f"{path}draw/", size=14)
    answer_all(ada)
    courses = set(Course.objects.values_list("pk", flat=True))
    import_folder(commit(tmp_path / "versions", "2024-06-01", terms("Shop 09", TRAINS)), "archive")
    assert len(set(Course.objects.values_list("pk", flat=True)) - courses) == 1
    assert "Update them" in ada.refused("get", f"{path}clauses/", period="2024")
    last = ada.made(f"{path}update/")["results"]["rows"][-1]
    assert last["found"] == 4 and last["checked"] == 0
    page = signed_in(ada.user).get(f"/trends/{path}").text
    assert "nobody was asked about" in page and "Draw up to 14 a period" in page
    ada.job(f"{path}draw/", size=14)
    assert answer_all(ada) == 1 and ada.get(path)["results"]["rows"][-1]["share"] == 7 / 13
    assert "Draw up to" not in signed_in(ada.user).get(f"/trends/{path}").text


def test_only_named_people_answer_and_nobody_overwrites_a_verdict_unseen(ada, archive):
    ada.job(f"prevalence/{measured(ada, archive)['id']}/draw/", size=14)
    ann, (later, earlier) = Script("ann"), Question.objects.filter(service__name="Shop 02")[:2]
    assert ann.every("sample-questions/") == [] and "Samples to check" not in signed_in(ann.user).get("/projects/").text
    ada.expect(200, "patch", f"samples/{later.sample_id}/", checkers=[ann.user.pk])
    page = signed_in(ann.user).get(later.get_absolute_url(), {"q": "ROBOT teach"})
    yes, no = (form for form in forms_in(page) if form.view == "trends:question")
    assert yes.send().status_code == 302 and no.send().status_code == 409
    earlier.refresh_from_db()
    assert (earlier.verdict, earlier.quote, earlier.carried, earlier.author) == (True, SLY, later, ann.user)
    assert "Choose one" in ann.refused("post", f"sample-questions/{later.pk}/verdict/", verdict=True, revision=1)
    assert "2 verdicts" in PERSON.preview(ann.user).kept[0]
    ann.expect(200, "post", f"sample-questions/{later.pk}/verdict/", verdict=None, revision=1)
    assert not Question.objects.exclude(verdict=None).exists()
    # A yes never overwrites a no that it contradicts, but leads to it.
    ada.expect(200, "post", f"sample-questions/{earlier.pk}/verdict/", verdict=False, revision=2)
    page = signed_in(ann.user).get(later.get_absolute_url(), {"q": "robots"})
    yes = next(form for form in forms_in(page) if form.view == "trends:question")
    assert yes.send()["Location"] == earlier.get_absolute_url()
    assert Question.objects.get(pk=earlier.pk).verdict is False


def test_deleting_names_the_verdicts_and_leaves_no_quote(ada, archive):
    ada.job(f"prevalence/{measured(ada, archive)['id']}/draw/", size=14)
    answer_all(ada)
    assert "3 verdicts" in POLICY.preview(Policy.objects.get(service__name="Shop 02")).lost
    assert "22 verdicts" in DATASET.preview(archive).lost
    DATASET.delete(archive)
    assert not any(kind.objects.exists() for kind in (Sample, Question, Course, Finding))


def test_verdicts_still_count_after_the_models_line_is_reworded(ada, archive):
    path = f"prevalence/{measured(ada, archive)['id']}/"
    ada.job(f"{path}draw/", size=14)
    answer_all(ada)
    Trend.objects.update(title="They teach machines")
    Sample.objects.update(line="They teach machines")
    results = ada.made(f"{path}update/")["results"]
    assert [row["share"] for row in results["rows"]] == [0, 5 / 14, 6 / 13]
    assert (
        results["cases"][0]["line"] == "They teach machines" and "line for this case is now" in results["warnings"][0]
    )
    assert not any(row["corrected"] for row in measured(ada, archive, panel=True)["results"]["rows"])


def test_the_report_names_each_precision_that_an_encoder_scored_in(ada, archive, dataset, tiny_encoder, monkeypatch):
    monkeypatch.setenv("PRIVSUM_PRECISION", "float32")
    assert "encoder precision" not in measured(ada, archive)["results"]["signatures"]
    ada.made("models/", method=f"cnn:encoder={tiny_encoder}:epochs=1", dataset=str(dataset), name="net")
    trend = measured(ada, archive, case="class:risky", model="net")
    assert trend["results"]["signatures"]["encoder precision"] == "float32"
    Course.objects.filter(pk=Course.objects.latest("pk").pk).update(precision="bfloat16")
    results = ada.made(f"prevalence/{trend['id']}/update/")["results"]
    assert results["signatures"]["encoder precision"] == "bfloat16, float32"


def test_scoring_in_parts_gives_the_same_figures(ada, archive, monkeypatch):
    Course.objects.all().delete()
    monkeypatch.setattr(scoring, "WORDS_IN_A_PART", 200)
    trend = measured(ada, archive)
    assert counts(trend["results"]) == FOUND and Job.objects.filter(parent=trend["job"]).count() > 2


def test_an_own_case_a_class_and_a_practice_are_counted_in_a_dataset_without_dates(practices, import_folder, tmp_path):
    documents = {
        f"{name}/privacy.txt": text for name, text in [*voices.policies(), ("quiet", CALM), ("german", GERMAN)]
    }
    import_folder(write_corpus(tmp_path, documents, []) / "documents", "voices")
    ada = Teacher("ada", admin=True)
    ada.start()
    ada.answer()
    ada.answer()
    assert "switched off" in ada.refused("post", "prevalence/", dataset="voices", case="Voices")
    ada.measure()
    ada.switch_on()
    services = [one["id"] for one in ada.every("services/", dataset="voices")]
    having = sum(bool(ada.get("findings/", service=pk)["results"]) for pk in services)
    assert 0 < having < len(services) - 1  # The German one does not count.
    assert counts(ada.made("prevalence/", dataset="voices", case="voices")["results"]) == [
        ("all", having, len(services) - 1)
    ]
    assert "no dates" in ada.refused("post", "prevalence/", dataset="voices", panel=True)
    ada.job("scans/", dataset="voices")
    assert "Leave out the date" in ada.refused("get", "comparison/", dataset="voices", on="2020-01-01")
    assert "Undated" in signed_in(ada.user).get("/trends/compare/", {"service": services[0], "on": "2020-01-01"}).text
    timelines = "".join(signed_in(ada.user).get(f"/trends/services/{pk}/").text for pk in services[:8])
    assert "which has no date" in timelines and "to now" not in timelines
    ada.made("models/", method="svm-tfidf", dataset="practices", name="sorter")
    trend = ada.made("prevalence/", dataset="practices", case="practice:Data Retention")
    ada.job(f"prevalence/{trend['id']}/draw/", size=10)
    assert counts(trend["results"]) == [("all", 8, 8)] and all(one["nearest"] for one in ada.every("sample-questions/"))
    assert ada.made("prevalence/", dataset="voices", case="blocker")["case"] == "class:blocker"
    ada.expect(204, "post", f"{ada.path}delete/", name="Voices")


@pytest.mark.slow
def test_the_commands(home, tmp_path):
    def run(*arguments):
        done = privsum(home, *arguments, "--dataset", "versions")
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert privsum(home, "import", write_archive(tmp_path / "versions")).returncode == 0
    assert (
        counts(json.loads(run("prevalence", "--case", "trains-ai", "--format", "json", "--out", tmp_path / "out")))
        == FOUND
    )
    assert (tmp_path / "out/prevalence.svg").exists()
    assert "They have a risky clause" in run("prevalence", "--out", tmp_path / "out")
    assert not (tmp_path / "out/prevalence.svg").exists()
    assert (
        "Did you mean 'trains-ai'" in privsum(home, "prevalence", "--dataset", "versions", "--case", "train-ai").stderr
    )
    changes = list(map(json.loads, run("changes", "--since", "2024", "--format", "jsonl").splitlines()))
    about = {"document": "Terms of Service", "date": "2024-02-01", "kind": "added", "case": "trains-ai", "before": None}
    assert [one["service"] for one in changes if one.items() >= (about | {"after": TRAINS}).items()] == NAMES[5:7]
    rows = csv.DictReader(io.StringIO(run("compare", "--service", "shop 01", "--service", ODD, "--on", "2023")))
    assert [(row["service"], row["trains-ai"]) for row in rows] == [(f"'{ODD}", "0"), ("Shop 01", "1")]
