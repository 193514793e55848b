"""Private. Where matches are played: in this process, on this machine's cores, or on a cluster."""

from collections.abc import Awaitable, Callable
from typing import Protocol

from botbout.errors import HostError
from botbout.records import MatchResult, MatchSpec

TRIES = 3


class Runner(Protocol):
    @property
    def capacity(self) -> int:
        """How many calls of `play` at once keep it busy."""

    async def play(self, spec: MatchSpec) -> MatchResult:
        """Raises HostError if the match failed on every try."""


async def with_tries(attempt: Callable[[], Awaitable[MatchResult]]) -> MatchResult:
    for _ in range(TRIES - 1):
        try:
            return await attempt()
        except HostError:
            continue
    return await attempt()
