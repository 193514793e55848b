import pytest

from botbout.store import open_database


@pytest.fixture
def database(tmp_path, database_url):
    with open_database(tmp_path, database_url, create=True) as opened:
        yield opened
