import pytest

from tests.annotations.rest.support import Script


@pytest.fixture
def api(db):
    return Script("ada", admin=True)


@pytest.fixture
def plain(db):
    """A user who is no admin."""
    return Script("pat")
