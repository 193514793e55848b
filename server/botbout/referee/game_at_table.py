"""Has a game's program and the bots of a match take turns at their core."""

from collections.abc import Sequence
from weakref import WeakSet

from botbout.games.api import AnyGame
from botbout.games.programs.game import ProgramGame
from botbout.model.records import Program
from botbout.referee.game_pool import Lease
from botbout.referee.seat import Seat
from botbout.sandbox import Sandbox


class GameAtTable:
    """Whichever is slow to answer, the game or a bot, has the others paused."""

    def __init__(self, table: Sequence[Seat]) -> None:
        self._table = table
        self._leases: WeakSet[Lease] = WeakSet()

    def seated(self, game: AnyGame, program: Program | None, sandbox: Sandbox) -> AnyGame:
        """The game, which if it is a program now runs as `program`."""
        if program is None or not isinstance(game, ProgramGame):
            return game

        def open_dialogue() -> Lease:
            self._leases.add(lease := Lease(sandbox, program, self._pause_bots))
            return lease

        return game.run_by(open_dialogue)

    def pause(self) -> None:
        for lease in self._leases:
            lease.pause()

    def _pause_bots(self) -> None:
        for seat in self._table:
            seat.pause()
