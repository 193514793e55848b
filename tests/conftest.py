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
from tests import ordering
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


@pytest.hookimpl(trylast=True)  # once the slow tests are left out
def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        items[:] = filter(ordering.is_quick, items)
    ordering.arrange(items)


@pytest.fixture
def without_pages(monkeypatch, request):
    """Commands in this process write no report, which is a fifth of a scripted one's cost."""
    if not request.node.get_closest_marker("with_pages"):
        monkeypatch.setattr("botbout.report.pages.Pages.write", lambda *_, **__: None)


@pytest.fixture
def usual_ctrl_c():
    """Python's own handler, which a suite that was started in the background lacks."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)
