"""What the referee knows of a game: fixed rules in `Game`, one match's progress in `State`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import wraps
from inspect import getattr_static
from types import FunctionType
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar, cast

from msgspec import Struct

from botbout.errors import InputError
from botbout.games.pictures import AnyPicture
from botbout.model.ordering import Order
from botbout.model.records import Score

Rules = TypeVar("Rules", bound=Struct)
Move = TypeVar("Move")


class Violation(Struct, frozen=True):
    """Why a move is not allowed. The seat that made it forfeits."""

    message: str
    kind: str = "invalid_move"
    hint: str = ""
    # It is overlooked when another seat has a fault of one of these kinds in the same round.
    waived_by: tuple[str, ...] = ()


class Outcome(Struct, frozen=True):
    """Scores and ranks by seat. The best rank is 1, and level seats share one: 1, 1, 3."""

    scores: tuple[Score, ...]
    ranks: tuple[int, ...]

    @classmethod
    def from_scores(
        cls, scores: Sequence[Score], *, lower_wins: bool = False, last: Collection[int] = ()
    ) -> Self:
        """Ranks by score. The seats in `last` share last place, whatever they scored."""
        sign = 1 if lower_wins else -1
        keys = [(1, 0) if seat in last else (0, sign * score) for seat, score in enumerate(scores)]
        return cls(tuple(scores), tuple(1 + sum(other < key for other in keys) for key in keys))


class State(ABC, Generic[Move]):
    """One match in progress."""

    to_move: tuple[int, ...]
    """The seats to ask in this round: one, several at once, or () when the match is over."""

    @abstractmethod
    def view(self, seat: int) -> Struct | str:
        """With the public rules, all that this seat learns: the present and the last round."""

    @abstractmethod
    def legal_moves(self, seat: int) -> Sequence[Move]:
        """Moves that `check` accepts now, for random play. Some will do where there are many."""

    @abstractmethod
    def check(self, seat: int, move: Move) -> Violation | None:
        """Judges a move of the right type. It must change nothing."""

    @abstractmethod
    def apply(self, moves: Sequence[Move]) -> None:
        """Resolves a round, from one checked move for each seat of `to_move`, in that order."""

    @abstractmethod
    def forfeit(self, seats: Collection[int]) -> None:
        """Takes these seats out for good. The game decides whether the others play on."""

    @abstractmethod
    def outcome(self) -> Outcome:
        """The scores and ranks as they stand. It is also asked between rounds, for charts."""

    def picture(self) -> AnyPicture | None:
        """The position as a spectator sees it, once the match is over. It must change nothing."""
        return None


class _TitleFromName:
    # Not a property: that could be neither read from the class nor set on an instance.
    def __get__(self, game: Any, kind: Any) -> str:
        return default_title((kind if game is None else game).name)


def default_title(name: str) -> str:
    return name.replace("-", " ").replace("_", " ").capitalize()


def _refusing_text_seeds(start: Callable[..., Any]) -> Callable[..., Any]:
    """`random.Random` takes a match's own seed too, and silently deals another match from it."""

    @wraps(start)
    def checked(*arguments: Any, **named: Any) -> Any:
        if any(isinstance(each, str) for each in (*arguments[2:3], named.get("seed"))):
            raise InputError(
                "start takes a whole number as its seed. A match's seed is text, and is not the "
                "one that its game had. For a stored match's positions, use botbout.load_states."
            )
        return start(*arguments, **named)

    return checked


class Game(ABC, Generic[Rules, Move]):
    """A game's fixed parts. A subclass takes no arguments and keeps no state."""

    name: ClassVar[str]

    title: ClassVar[str] = cast(str, _TitleFromName())
    """Shown on pages. By default it is made from `name`."""

    description: ClassVar[str | None] = None
    """The rules for entrants, in Markdown. Raw HTML stays text. `{rule}` is a number's value."""
    version: ClassVar[int] = 1
    """In an installed game, raise it when the same moves would give another result."""
    rules_type: type[Rules]
    """A msgspec Struct with a default for each field. `--rule` sets the fields."""
    move_type: ClassVar[Any]
    """Any type that msgspec decodes. A move of another type is an `invalid_move`."""
    wire: ClassVar[Literal["json", "text"]] = "json"
    """With "text", a view is a string that a bot is sent as it is, and a move is its line."""
    private_rules: ClassVar[tuple[str, ...]] = ()
    """The rules that bots are not told."""
    order: ClassVar[Order] = "points"
    """By "points", in which draws and second places count too, "wins", or mean "score"."""
    default_repeats: ClassVar[int | None] = None
    """`--repeats` where it is not given, for a game in which one deal says little about a bot."""
    shows_legal_moves: ClassVar[bool] = False
    """Each turn carries `legal`, the list from `legal_moves`, so that must hold no secret."""
    drawings: ClassVar[Mapping[str, str]] = {}
    """Outlines for tokens and glyphs, by their text: the points of an SVG path, from 0 to 100."""

    lower_wins: ClassVar[bool] = False
    dealt: ClassVar[bool] = False
    """The seed favours some seats, so a league plays each seed with every rotation of the seats."""
    perfect_information: ClassVar[bool] = False
    """Every seat may know every past move, and a view is enough to play from. Allows openings."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.wire == "text" and not hasattr(cls, "move_type"):
            cls.move_type = str
        if isinstance(start := getattr_static(cls, "start"), FunctionType):
            cls.start = _refusing_text_seeds(start)  # type: ignore[method-assign]

    def seats(self, rules: Rules) -> int:
        return 2

    @abstractmethod
    def max_turns(self, rules: Rules) -> int:
        """No match under these rules has more rounds."""

    @abstractmethod
    def start(self, rules: Rules, seed: int) -> State[Move]:
        """A new match. All its chance comes from the seed."""


AnyGame = Game[Any, Any]
