"""A large project is prepared in lots. Here a lot is made small."""

import pytest

from annotations.jobs.actions import cancel, retry
from annotations.jobs.models import Job, Status
from annotations.workbench.models import Item, Project
from summarizers.suggesters import adapting
from summarizers.suggesters.base import Guide, InContext, Prior
from summarizers.suggesters.learnt import Learnt
from summarizers.types import CLASSES
from tests.annotations.workbench.campaign import ACME, SELLS, TEA, start, store
from tests.support import CLOSES, TRACKS, finished
from workers.handlers.workbench import create_items

SERVICES = ("Acme", "Brill", "Cobb", "Dune", "Elm", "Fern")


@pytest.fixture
def lots(transactional_db, monkeypatch):
    for service in SERVICES:
        store(f"{ACME} Welcome to {service}.", service)
    monkeypatch.setattr(create_items, "SENTENCES_A_LOT", 12)


def queue(project, *fields):
    return list(project.items.order_by("priority", "text__title").values_list("text__title", "number", *fields))


def test_lots_in_document_order_follow_one_another(lots, admin_client):
    project = start(admin_client, order="document")
    assert (project.job.status, project.job.children.count()) == (Status.SUCCEEDED, 3)
    assert queue(project) == [(f"{service}: Terms", number) for service in SERVICES for number in range(6)]


def test_lots_give_every_sentence_its_hints_and_the_riskiest_of_each_come_first(lots, admin_client, monkeypatch):
    divided = start(admin_client)
    monkeypatch.setattr(create_items, "SENTENCES_A_LOT", 36)
    whole = start(admin_client, name="Whole")
    assert not whole.job.children.exists()
    hints = ("risk", "cases", "suggestion", "family")
    assert sorted(queue(divided, *hints)) == sorted(queue(whole, *hints))
    assert {number for _, number in queue(divided)[:12]} == {1, 3}
    assert divided.items.exclude(family=None).count() == 12


def test_a_lot_that_is_cancelled_half_way_and_retried_ends_as_it_would_have(lots, admin_client, monkeypatch):
    project = start(admin_client, blind_percent=25)
    unbroken, lot = queue(project, "priority", "blind"), project.job.children.latest("id")
    assert project.items.filter(blind=True).count() == 9
    project.texts.filter(version__policy=lot.task.policies[-1]).delete()
    Job.objects.filter(pk__in=[lot.pk, project.job_id]).update(status=Status.RUNNING)
    cancel(project.job)
    assert Item.objects.count() == 30
    retry(project.job)
    assert finished(project.job).status == Status.SUCCEEDED
    assert queue(Project.objects.get(), "priority", "blind") == unbroken


@pytest.mark.parametrize("prior", [Prior(0.3, 0.4), None])
def test_suggestions_do_not_depend_on_how_many_sentences_are_read_at_once(monkeypatch, prior):
    texts, labels = [TEA, CLOSES, SELLS, TRACKS, TEA, SELLS, CLOSES], {0: ["neutral"], 2: ["bad"], 6: ["blocker"]}
    sentences = [InContext(text, "Acme", labels.get(at, ()), prior) for at, text in enumerate(texts)]
    whole = list(Learnt().suggest(sentences, Guide("Risks", CLASSES)))
    monkeypatch.setattr(adapting, "SENTENCES_AT_ONCE", 2)
    assert list(Learnt().suggest(sentences, Guide("Risks", CLASSES))) == whole
    assert whole[5] == whole[2] != whole[0]
