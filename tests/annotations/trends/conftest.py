import pytest

from annotations.datasets.models import Dataset
from tests.annotations.rest.support import Script
from tests.annotations.trends.support import write_archive


@pytest.fixture
def archive(import_folder, tmp_path):
    assert import_folder(write_archive(tmp_path / "versions"), "archive").error == ""
    return Dataset.objects.get()


@pytest.fixture
def ada(transactional_db):
    return Script("ada", admin=True)
