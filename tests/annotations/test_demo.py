from annotations.corpus.actions import submit_documents
from annotations.corpus.models import Service
from annotations.datasets.models import Dataset
from annotations.experiments.models import Experiment
from annotations.inference.actions import model_named, submit_training
from annotations.inference.models import Summary
from annotations.labels.models import Label
from annotations.portal.actions import demo_dataset, offer_demo
from tests.support import DEMO, POLICY, finished
from workers.cache import loaded


def test_the_demo_is_marked_and_one_click_removes_it_and_nothing_else(import_folder, admin_client, admin_user):
    finished(offer_demo())
    assert Service.objects.count() == 10
    assert set(Label.objects.values_list("origin", flat=True)) == {"model"}
    assert "invented and model-labelled" in Experiment.objects.get().results.warnings[0]
    assert "belongs to the demo" in import_folder(DEMO, "demo").error
    finished(submit_training("tfidf", demo_dataset(), "mine"))
    finished(submit_documents(admin_user, text=POLICY, service="Acme"))

    admin_client.post("/demo/remove/")
    assert [service.name for service in Service.objects.all()] == ["Acme"]
    assert [model.objects.count() for model in (Dataset, Experiment, Label, Summary)] == [0, 0, 0, 0]
    assert loaded(model_named("mine")).card.dataset == "demo"
    Service.objects.all().delete()
    assert offer_demo() is None


def test_a_site_with_policies_gets_no_demo(dataset):
    assert offer_demo() is None
