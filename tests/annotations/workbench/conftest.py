import pytest

from tests.annotations.workbench.campaign import ACME, Person, start, store


@pytest.fixture
def project(admin_client):
    store(ACME)
    return start(admin_client)


@pytest.fixture
def ann(project):
    return Person(project, "ann")


@pytest.fixture
def bob(project):
    return Person(project, "bob")


@pytest.fixture
def reviewer(project):
    return Person(project, "rae", "reviewer")
