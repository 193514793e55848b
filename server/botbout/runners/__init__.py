"""Where matches are played: in this process, on this machine's cores, or on a cluster."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Protocol

from botbout.errors import HostError
from botbout.model.records import MatchResult, MatchSpec

if TYPE_CHECKING:  # each worker process imports this package, and needs none of these
    from botbout.bots import Bundle
    from botbout.model.environments import Admission
    from botbout.model.packages import PackageLimits
    from botbout.model.terms import Terms

TRIES = 3


class Runner(Protocol):
    """Whatever plays matches."""

    @property
    def capacity(self) -> int:
        """How many calls of `play` at once keep it busy."""

    async def play(self, spec: MatchSpec) -> MatchResult:
        """Raises HostError if the match failed on every try."""


class Admitter(Protocol):
    """Whatever builds bots, and so finds out whether they can play."""

    packages: "PackageLimits"

    @property
    def admits_at_once(self) -> int:
        """How many calls of `admit` at once keep it busy."""

    async def admit(self, bundle: "Bundle", terms: "Terms") -> "Admission":
        """Builds the bot. Raises BotError if it is to be rejected."""


async def with_tries(attempt: Callable[[], Awaitable[MatchResult]]) -> MatchResult:
    for _ in range(TRIES - 1):
        try:
            return await attempt()
        except HostError:
            continue
    return await attempt()
