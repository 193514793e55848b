"""What a game needs of whoever runs its program. The layers above hand that in."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

from botbout.games.loading import trust
from botbout.model.environments import EntryPoint
from botbout.model.packages import USUAL_LIMITS, PackageLimits
from botbout.model.records import GameRef, Level

GAME_MEMORY_MB = 1024


class ProgramFailure(Exception):
    """A game's program broke the protocol or a limit. The text finishes "its program ..."."""


class Dialogue(Protocol):
    """One match's use of a running program. It ends when nothing refers to it."""

    def ask(self, line: bytes) -> bytes | None:
        """The answer, or None if the program has been given to another match.

        Raises ProgramFailure, or HostError if the machine is at fault.
        """

    def abandon(self) -> str:
        """Ends the program, and gives the end of its stderr."""


class Hosting(NamedTuple):
    """How a program is run where no match is being played. A match uses its machine's way."""

    sandbox: Level | None = None
    runtimes: tuple[tuple[str, str], ...] = ()
    packages: PackageLimits = USUAL_LIMITS
    entry_point: EntryPoint | None = None


Host = Callable[[GameRef, Hosting], Dialogue]

_host: Host
_usual = Hosting()
_chosen: dict[str, Hosting] = {}  # by digest


def set_host(host: Host) -> None:
    global _host
    _host = host


def choose_hosting(
    game: GameRef | None,
    sandbox: Level | None,
    runtimes: Mapping[str, str],
    packages: PackageLimits,
) -> None:
    """For the rest of this process. With no game, it is for every other one."""
    global _usual
    hosting = Hosting(sandbox, tuple(sorted(runtimes.items())), packages)
    if game is None:
        _usual = hosting
    else:
        _chosen[game.digest] = hosting


def host_named_game(
    game: GameRef, sandbox: Level | None, runtimes: Mapping[str, str], packages: PackageLimits
) -> None:
    """To name a game beside `--sandbox none` is to let it run without one."""
    if game.digest:
        choose_hosting(game, sandbox, runtimes, packages)
        if sandbox == "none":
            trust.remember(game)


def host_as_admitted(game: GameRef, entry_point: EntryPoint | None) -> None:
    """For a stored game. If nothing was chosen, it gets the runtimes that last built it here."""
    if (hosting := _chosen.get(game.digest)) is None:
        runtimes = _usual.runtimes or tuple(sorted(trust.runtimes_of(game).items()))
        hosting = _usual._replace(runtimes=runtimes)
    _chosen[game.digest] = hosting._replace(entry_point=entry_point)


def remember_hosting(game: GameRef) -> None:
    """Once its program has been built."""
    trust.remember_runtimes(game, dict(_chosen.get(game.digest, _usual).runtimes))


def open_dialogue(game: GameRef) -> Dialogue:
    """Builds the program if need be. Raises GameError if it can't be built."""
    return _host(game, _chosen.get(game.digest, _usual))
