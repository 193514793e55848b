import pytest

from tests.classes.graded import grade_on
from tests.classes.scripted_class import ReadingHosts


@pytest.fixture(params=["class.zip", "class"])
def place(request, tmp_path):
    """For a download, zipped and not."""
    return tmp_path / request.param


@pytest.fixture
def scripted(monkeypatch, tmp_path):
    return grade_on(ReadingHosts(), monkeypatch, tmp_path)
