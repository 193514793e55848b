import fcntl
import gc
import os
import random
import signal
from types import SimpleNamespace

import pytest
from hypothesis import settings

from botbout.model import seeds
from botbout.support.children import start_child
from tests.browser import chromium  # noqa: F401
from tests.forks import children_forked, start_server, use_server
from tests.postgres import database_url, postgres_server, postgres_url  # noqa: F401
from tests.remembered import remembered_in

# As `botbout.cli.main` does, and for its reasons. No test has imported numpy yet.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(20_000)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def _shared_folder(tmp_path_factory, name):
    """All the workers of a run share it, so that nothing is compiled twice."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Builds, and the marks of games that were run, go to folders of the tests' own."""
    cache = _shared_folder(tmp_path_factory, "cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(cache))
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        patch.delenv("BOTBOUT_DATABASE", raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def remembered(tmp_path_factory):
    with remembered_in(_shared_folder(tmp_path_factory, "remembered")):
        yield


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """The seeds that this process draws follow from the test's name, so its luck is repeatable."""
    chance = random.Random(item.nodeid)
    seeds.secrets = SimpleNamespace(token_hex=lambda size: chance.randbytes(size).hex())


def pytest_xdist_setupnodes(config):
    """One fork server does the imports for all the workers of a run."""
    folder = _shared_folder(config._tmp_path_factory, "remembered")
    start_server(folder, str(folder / "forks"))


@pytest.fixture(scope="session", autouse=True)
def forked_workers(pytestconfig, tmp_path_factory):
    """A test of what a worker process leaves behind takes `new_workers`."""
    if hasattr(pytestconfig, "workerinput"):
        use_server(str(_shared_folder(tmp_path_factory, "remembered") / "forks"))
    with children_forked():
        yield


@pytest.fixture
def new_workers(monkeypatch):
    """Each worker process is a new Python, and a child of this process."""
    monkeypatch.setattr("botbout.runners.local.start_child", start_child)


_QUICK = (
    "bots/test_detection",
    "bots/test_given_code",
    "bots/test_leftovers",
    "bots/test_notebooks",
    "bots/test_packing",
    "bots/test_zip_names",
    "chess/test_books",
    "chess/test_pgn",
    "chess/test_uci_wire",
    "classes/test_downloads",
    "classes/test_marks",
    "classes/test_measures",
    "classes/test_starters",
    "cluster/test_backlog",
    "cluster/test_fit",
    "games/",
    "pairing/",
    "program_games/test_manifest",
    "program_games/test_positions",
    "protocol/",
    "ranking/",
    "referee/test_clock",
    "referee/test_faults",
    "report/",
    "simulation/",
    "store/",
    "systems/",
    "test_layout",
    "test_readers",
    "tournament/test_environments",
    "tournament/test_stored_games",
    "tournament/test_update",
    "tournament/test_who_won",
    "web/test_accounts",
    "web/test_contests",
    "web/test_descriptions",
    "web/test_drafts",
    "web/test_erasing",
    "web/test_finals",
    "web/test_keeping",
    "web/test_ladder",
    "web/test_limits",
    "web/test_managing",
    "web/test_reveal",
    "web/test_roster",
    "web/test_wording",
)
_LONGEST = (
    "cluster/test_mishaps",
    "cluster/test_worker",
    "packages/test_fetching",
    "referee/test_dialogue",
    "referee/test_fair_time",
    "sandbox/test_guards",
    "sandbox/test_levels",
    "systems/",
    "tournament/test_resume",
    "web/test_editions",
    "web/test_editor",
    "web/test_erasing",
    "web/test_pages",
    "web/test_permissions",
    "web/test_real_bots",
    "web/test_serve",
)
_SLOW_FIXTURES = {"bench", "browser", "postgres_server", "shared_site"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="no sandbox, browser or database server")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is made meanwhile is imported code, and never garbage."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """The workers take turns at a file, so that only the first rewrites its assertions."""
    if not isinstance(collector, pytest.Module):
        return (yield)
    with collector.path.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        return (yield)


def pytest_collection_modifyitems(config, items):
    def is_listed(item):
        return item.nodeid.removeprefix("tests/").startswith(_QUICK)

    def is_quick(item):
        is_slow = "postgresql" in item.name or any(
            map(item.get_closest_marker, ("sandbox", "slow"))
        )
        return is_listed(item) and _SLOW_FIXTURES.isdisjoint(item.fixturenames) and not is_slow

    def turn(item):
        name = item.nodeid.removeprefix("tests/")
        return not name.startswith(_LONGEST), is_listed(item), not name.startswith("web/")

    # The short files that never wait go last, so that no core is idle at the end.
    items.sort(key=turn)
    if config.getoption("--quick"):
        items[:] = filter(is_quick, items)


@pytest.fixture
def usual_ctrl_c():
    """Python's own handler, which a suite that was started in the background lacks."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)
