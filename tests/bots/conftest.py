import sys

import pytest
import trio

from botbout.sandbox import WarmSandboxes
from tests.bots.bench import Bench, lasting_sandbox
from tests.programs import missing


@pytest.fixture(scope="package")
def bench():
    with lasting_sandbox() as sandbox, WarmSandboxes() as warm:
        yield Bench(sandbox, warm)


@pytest.fixture(scope="package")
def numpy_bench(bench):
    """Its Python is that of the tests, which has numpy."""
    if refusal := bench.sandbox.refusal(sys.base_prefix):
        missing(refusal)
    return Bench(bench.sandbox, bench.warm, python=sys.executable)


@pytest.fixture(scope="package")
def need_runtime(bench):
    found = {runtime.name: runtime for runtime in trio.run(bench.builder.found_runtimes)}
    return lambda name: found.get(name) or missing(f"the runtime {name} is not installed")
