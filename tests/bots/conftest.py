import sys

import pytest
import trio

from tests.bots.arena import Arena, lasting_sandbox
from tests.programs import missing


@pytest.fixture(scope="package")
def arena():
    with lasting_sandbox() as sandbox:
        yield Arena(sandbox)


@pytest.fixture(scope="package")
def numpy_arena(arena):
    """Its Python is that of the tests, which has numpy."""
    if refusal := arena.sandbox.refusal(sys.base_prefix):
        missing(refusal)
    return Arena(arena.sandbox, python=sys.executable)


@pytest.fixture(scope="package")
def need_runtime(arena):
    found = {runtime.name: runtime for runtime in trio.run(arena.workshop.found_runtimes)}
    return lambda name: found.get(name) or missing(f"the runtime {name} is not installed")
