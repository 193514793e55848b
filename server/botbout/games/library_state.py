"""A game whose rules are another library's, which may change under a stored match."""

from abc import abstractmethod
from collections.abc import Sequence

from botbout.games.api import Move, State


class LibraryState(State[Move]):
    """Its replay records what chance did, and does not rest on the seed alone."""

    library: str  # its name and version
    chance: list[int]  # the outcomes so far
    last_moves: dict[int, str]  # the names of the last round's, by seat, as a move is only a number
    position = ""  # what `set_up` was given

    @abstractmethod
    def again(self, chance: Sequence[int]) -> "LibraryState[Move]":
        """The start of a match under the same rules, in which chance has these outcomes."""

    def set_up(self, position: str) -> None:
        """Before any move: starts from this position instead. Raises ValueError."""
        raise ValueError("only chess can start from a position")

    def read_move(self, text: str) -> Move:
        """A legal move in the game's other notation, as g1f3 is in chess. Raises ValueError."""
        raise ValueError("only chess has another notation")

    def end_opening(self) -> None:
        """No seat has been sent a view so far, so its first must tell it all since the start."""
