from pathlib import Path

import pytest

from tests.browser import browser, page  # noqa: F401
from tests.web.scripted import scripted_site
from tests.web.sites import running_site
from tests.web.tabs import open_tab

CONNECT_FOUR = Path(__file__).parents[2] / "examples/connect_four.py"


# Neither site is for the session, through which an idle engine would go on polling.
@pytest.fixture(scope="module")
def site(tmp_path_factory, private_cache):
    """The site for most tests, which runs no bot. Each test makes its own contests."""
    folder = tmp_path_factory.mktemp("site")
    with scripted_site(folder, CONNECT_FOUR, max_upload_mb=1, kits={"rps": []}) as site:
        yield site


@pytest.fixture(scope="module")
def shared_site(tmp_path_factory, private_cache):
    flags = ["--jobs", "1", "--max-upload-mb", "1", "--kit", "rps", "--packages", "off"]
    with running_site(tmp_path_factory.mktemp("site"), *flags) as site:
        yield site


@pytest.fixture
def real_site(shared_site):
    """`botbout serve`, for tests of its processes and of real bots. Their ladders end with them."""
    before = {contest["id"] for contest in shared_site.get("/contests")}
    yield shared_site
    for contest in shared_site.get("/contests"):
        if contest["id"] not in before:
            shared_site.retire(contest["id"])


@pytest.fixture
def contest(site):
    return site.contest()


@pytest.fixture
def ada(site, contest):
    return site.invite(contest, "Ada")


@pytest.fixture
def tab(site):
    """The first organiser is signed in to it."""
    with open_tab(site, site.link) as tab:
        yield tab
