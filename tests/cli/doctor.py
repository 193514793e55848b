import pytest

from botbout.commands.doctor.guards import GuardResult


@pytest.fixture
def guards_untried(monkeypatch):
    """`botbout doctor` takes the guards on trust. tests/sandbox/test_levels.py has it try them."""

    async def try_guards(sandbox, builder):
        return [GuardResult("do harm", "held")]

    monkeypatch.setattr("botbout.commands.doctor.try_guards", try_guards)
