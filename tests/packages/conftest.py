import pytest
import trio

from botbout.bots import Builder
from botbout.model.packages import PackageLimits
from tests.bots.bench import Bench, lasting_sandbox
from tests.cluster.conftest import rig  # noqa: F401
from tests.helpers import empty_venv
from tests.packages.registries import Registry, listening
from tests.programs import missing


@pytest.fixture(scope="package")
def bare_python(tmp_path_factory):
    """It has no packages, whichever this machine's has."""
    empty_venv(venv := tmp_path_factory.mktemp("python") / "venv")
    return str(venv)


@pytest.fixture(scope="package")
def usual_bench(bare_python):
    with lasting_sandbox() as sandbox:
        yield Bench(sandbox, python=bare_python)


@pytest.fixture
def need_runtime(usual_bench):
    def need(name):
        found = trio.run(usual_bench.builder.found_runtimes, [name])
        return found[0] if found else missing(f"the runtime {name} is not installed")

    return need


@pytest.fixture
def registry(tmp_path, monkeypatch):
    """Every tool of the organiser's is set to use it, and nothing is in the cache yet."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("botbout.bots.fetching.registries.PAUSES", (0, 0))
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path.parent / "uv"))  # or it asks Python anew
    # pip is slow to start, and its index would not be used.
    monkeypatch.setattr("botbout.bots.languages.python_packages._settings_of_pip", dict)
    for name in ("UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "npm_config_registry"):
        monkeypatch.delenv(name, raising=False)
    with listening(Registry) as server:
        for name, value in server.settings(tmp_path / "home").items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def elsewhere():
    """A host that is no registry."""
    with listening(Registry) as server:
        yield server


@pytest.fixture
def new_bench(usual_bench, registry):
    """Each is like a new run of botbout, but for finding the runtimes again."""

    def make(**limits):
        bench = Bench(usual_bench.sandbox)
        bench.builder = Builder(bench.sandbox, {}, PackageLimits(**limits))
        bench.builder._finder = usual_bench.builder._finder
        bench.builder.fetcher._python = usual_bench.builder.fetcher._python
        return bench

    return make


@pytest.fixture
def bench(new_bench):
    return new_bench()
