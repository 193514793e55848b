"""Why a bot is turned away before it plays."""

from collections.abc import Iterator
from contextlib import contextmanager

from botbout.errors import BotboutError, InputError
from botbout.model.problems import Problem
from botbout.support.text import one_line, shorten

ASK_TO_INSTALL = "Ask the organiser to install it, or write the bot without it."


class BotError(InputError):
    """This bot is rejected. Advice that names one of our flags needs a `Problem` to hold it."""

    def __init__(self, problem: Problem | str) -> None:
        super().__init__(problem)
        self.problem = Problem(problem) if isinstance(problem, str) else problem

    def __str__(self) -> str:
        return str(self.problem)


class MissingRuntime(BotError):
    """This machine lacks what the bot needs. On another one, the bot may play."""

    def __init__(self, problem: Problem | str, runtime: str) -> None:
        super().__init__(problem)
        self.args, self.runtime = (problem, runtime), runtime  # `args` are what pickle copies


class NotFetched(MissingRuntime):
    """Its packages could not be fetched just now, through no fault of its own."""


class UnclearEntry(BotError):
    """Several of its files could be the bot."""


def not_installed(asker: str, program: str) -> MissingRuntime:
    problem = Problem(
        f"{asker} {shorten(program, 100)!r}, which this machine does not have.",
        "Check its spelling, or ask the organiser to install it.",
        "Check its spelling, or install it in /usr/bin or /usr/local/bin.",
    )
    return MissingRuntime(problem, program)


@contextmanager
def rejecting() -> Iterator[None]:
    """Whatever goes wrong while one entry is read rejects that entry, and stops no other.

    The machine's own failures pass through, since they are no reason to reject anything.
    """
    try:
        yield
    except (BotboutError, OSError):
        raise
    except Exception as error:
        cause = one_line(shorten(f"{type(error).__name__}: {error}", 200))
        raise BotError(
            f"botbout could not read it ({cause}). Look for an unusual file in it, and "
            "leave that out."
        ) from error
