"""What a game needs of whoever runs its program. The layers above hand that in."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

from botbout.games.loading import trust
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
    """What the user chose for running programs, which also holds for a game's."""

    sandbox: Level | None = None
    runtimes: tuple[tuple[str, str], ...] = ()


Host = Callable[[GameRef, Hosting], Dialogue]

_host: Host
_hosting = Hosting()


def set_host(host: Host) -> None:
    global _host
    _host = host


def choose_hosting(sandbox: Level | None, runtimes: Mapping[str, str], *named: GameRef) -> None:
    """For the rest of this process, wherever a game is asked outside a real match.

    To have `named` a game beside `--sandbox none` is to let it run without one.
    """
    global _hosting
    for game in named:
        if sandbox == "none" and game.digest:
            trust.remember(game)
    _hosting = Hosting(sandbox, tuple(sorted(runtimes.items())))


def open_dialogue(game: GameRef) -> Dialogue:
    """Builds the program if need be. Raises GameError if it can't be built."""
    return _host(game, _hosting)
