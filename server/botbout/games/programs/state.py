"""A match of a game that is a program. Each change is a question, and its answer a position."""

from collections.abc import Callable, Collection, Sequence
from copy import copy
from textwrap import indent
from typing import Annotated, Any, Self, TypeVar

import msgspec
from msgspec import Meta, Raw, Struct

from botbout.errors import GameError
from botbout.games.api import Outcome, State, Violation
from botbout.games.pictures import AnyPicture
from botbout.games.programs.hosting import Dialogue, ProgramFailure
from botbout.games.programs.manifest import GameManifest
from botbout.support.text import one_line, printable, shorten, with_breaks_escaped

_Answer = TypeVar("_Answer")
_Score = Annotated[int, Meta(ge=-(2**53), le=2**53)] | Annotated[float, Meta(ge=-(2**53), le=2**53)]
_Past = tuple["_Past", bytes] | None  # the questions so far, last first, which copies share
_SHOWN_CHARS = 500
_NO_VIOLATION = b'{"violation":null}'


class Position(Struct, forbid_unknown_fields=True, gc=False):
    """A program's answer to `start`, `apply` and `forfeit`."""

    to_move: tuple[int, ...]
    scores: tuple[_Score, ...]
    views: Sequence[Any] = ()
    legal: list[list[Any]] | None = None
    ranks: tuple[int, ...] | None = None
    picture: Raw = Raw(b"null")  # most are never looked at


class _Verdict(Struct, forbid_unknown_fields=True):
    violation: str | None


class NoLegalMoves(GameError):
    """Random play was asked of a program that lists no moves."""


class ProgramError(GameError):
    """A program's failure. All but `summary` may hold secrets of the game."""

    def __init__(self, summary: str, evidence: str = "") -> None:
        super().__init__(summary, evidence)
        self.summary, self._evidence = summary, evidence

    def __str__(self) -> str:
        return f"{self.summary} {self._evidence}"


_encode = msgspec.json.Encoder().encode
_read_position = msgspec.json.Decoder(Position).decode
_read_verdict = msgspec.json.Decoder(_Verdict).decode
_read_picture = msgspec.json.Decoder(AnyPicture | None).decode


class Script:
    """All that one match has told its program, so that another process can be brought as far."""

    def __init__(self, manifest: GameManifest, open_dialogue: Callable[[], Dialogue]) -> None:
        self.manifest, self._open_dialogue = manifest, open_dialogue
        self._dialogue: Dialogue | None = None
        self._past: _Past = None
        self._position = b""

    def __copy__(self) -> "Script":
        twin = Script(self.manifest, self._open_dialogue)
        twin._past, twin._position = self._past, self._position
        return twin

    def ask(self, question: bytes, read: Callable[[bytes], _Answer], *, changes: bool) -> _Answer:
        """`read` raises ProgramFailure or a ValueError for an answer that makes no sense."""
        answer = None
        if not question.isascii():
            question = with_breaks_escaped(question)
        try:
            while not self._dialogue or (answer := self._dialogue.ask(question)) is None:
                self._catch_up()
            understood = read(answer)
        except ProgramFailure as failure:
            raise self._failed(str(failure), question, answer) from None
        except (ValueError, RecursionError) as error:
            raise self._failed(_nonsense(error, changes), question, answer) from None
        if changes:
            self._past, self._position = (self._past, question), answer
        return understood

    def rest(self) -> None:
        """Frees the program for another match."""
        self._dialogue = None

    def _catch_up(self) -> None:
        questions, past = [], self._past
        while past:
            past, question = past
            questions.append(question)
        self._dialogue = None
        dialogue = self._dialogue = self._open_dialogue()
        answer: bytes | None = b""
        for question in reversed(questions):
            if (answer := dialogue.ask(question)) is None:
                return
        if answer != self._position:
            raise ProgramFailure("gave two different positions for the same seed and moves")

    def _failed(self, cause: str, question: bytes, answer: bytes | None) -> ProgramError:
        lines = [f"Its program {one_line(cause)}.", f"  It was sent: {_shown(question)}"]
        if answer is not None:
            lines.append(f"  It answered: {_shown(answer)}")
        if stderr := self._dialogue and self._dialogue.abandon().strip():
            lines += ["  Its stderr:", indent(printable(stderr), "    | ", lambda _: True)]
        self.rest()
        return ProgramError(f"The game {self.manifest.name} failed.", "\n".join([*lines, ""]))


class ProgramState(State[Any]):
    """The position that the program last gave. A copy plays on by itself."""

    def __init__(self, script: Script, start: dict[str, Any]) -> None:
        self._script, self._manifest = script, script.manifest
        self._seats = frozenset(range(self._manifest.seats))
        self._forfeited: frozenset[int] = frozenset()
        self._advance(_encode(start) + b"\n")

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _script=copy(self._script))
        return twin

    def __deepcopy__(self, memo: object) -> Self:
        return copy(self)  # a position is replaced, and never changed

    def view(self, seat: int) -> Any:
        try:
            return self._position.views[self.to_move.index(seat)]
        except ValueError:
            raise GameError(
                f"The game {self._manifest.name} is a program, which gives views only for the "
                f"seats of to_move. That is {self.to_move}, and has no seat {seat}."
            ) from None

    def legal_moves(self, seat: int) -> Sequence[Any]:
        if seat not in self.to_move:
            return ()
        if self._position.legal is None:
            raise NoLegalMoves(
                f"The game {self._manifest.name} can't be played at random, because its program "
                'lists no moves. Add "legal" to its positions.'
            )
        return self._position.legal[self.to_move.index(seat)]

    def check(self, seat: int, move: Any) -> Violation | None:
        """A move that the position lists is not asked about, which saves most of a round's time."""
        listed = self._position.legal is not None and self.legal_moves(seat)
        if listed and move in listed and _is_same_json(move, listed[listed.index(move)]):
            return None
        return self.ask_about(seat, move)

    def ask_about(self, seat: int, move: Any) -> Violation | None:
        question = b'{"type":"check","seat":%d,"move":%b}\n' % (seat, _encode(move))
        return self._script.ask(question, _violation_in, changes=False)

    def apply(self, moves: Sequence[Any]) -> None:
        self._advance(b'{"type":"apply","moves":%b}\n' % _encode(moves))

    def forfeit(self, seats: Collection[int]) -> None:
        self._forfeited = self._forfeited.union(seats)
        self._advance(b'{"type":"forfeit","seats":%b}\n' % _encode(sorted(seats)))

    def outcome(self) -> Outcome:
        scores, ranks = self._position.scores, self._position.ranks
        if ranks is not None:
            return Outcome(scores, ranks)
        lower_wins = self._manifest.lower_wins
        return Outcome.from_scores(scores, lower_wins=lower_wins, last=self._forfeited)

    def picture(self) -> AnyPicture | None:
        try:
            picture: AnyPicture | None = _read_picture(self._position.picture)
        except (ValueError, RecursionError) as error:
            cause = one_line(shorten(str(error).replace("`", ""), _SHOWN_CHARS))
            summary = f"The game {self._manifest.name} has a wrong picture."
            raise ProgramError(summary, f"{cause}.") from None
        return picture

    def _advance(self, question: bytes) -> None:
        self._position = self._script.ask(question, self._checked, changes=True)
        self.to_move = self._position.to_move
        if not self.to_move:
            self._script.rest()

    def _checked(self, answer: bytes) -> Position:
        position, manifest = _read_position(answer), self._manifest
        to_move, ranks, legal = position.to_move, position.ranks, position.legal
        if len(position.scores) != manifest.seats:
            raise ProgramFailure(f"must give {manifest.seats} scores, one for each seat")
        if ranks is not None and (
            len(ranks) != manifest.seats
            or Outcome.from_scores(ranks, lower_wins=True).ranks != ranks
        ):
            raise ProgramFailure(f"must give {manifest.seats} ranks, which go as in 1, 1, 3")
        if not to_move:
            return position
        if len(self._seats.intersection(to_move)) != len(to_move):
            raise ProgramFailure(f"must name different seats below {manifest.seats} in to_move")
        if self._forfeited and not self._forfeited.isdisjoint(to_move):
            raise ProgramFailure("must leave a seat that has forfeited out of to_move")
        if len(position.views) != len(to_move):
            raise ProgramFailure("must give one view for each seat of to_move")
        if manifest.wire == "text" and not all(type(each) is str for each in position.views):
            raise ProgramFailure('must give each view as a string, since wire = "text"')
        if len(legal) != len(to_move) if legal is not None else manifest.shows_legal_moves:
            raise ProgramFailure('must give "legal" with one list for each seat of to_move')
        if legal and not all(legal):
            raise ProgramFailure('asks a seat to move, but its list in "legal" is empty')
        return position


def is_open_position(answer: bytes) -> bool:
    """Whether it is a position in which a seat is to move."""
    try:
        return bool(_read_position(answer).to_move)
    except (ValueError, RecursionError):
        return False


def _is_same_json(move: Any, equal: Any) -> bool:
    """To Python, 1 is also 1.0 and true."""
    return type(move) is str or _encode(move) == _encode(equal)


def _violation_in(answer: bytes) -> Violation | None:
    if answer == _NO_VIOLATION or (sentence := _read_verdict(answer).violation) is None:
        return None
    if not sentence.strip():
        raise ProgramFailure("gave an empty violation. It must be null, or a sentence")
    return Violation(sentence.strip().removesuffix("."))


def _nonsense(error: Exception, is_position: bool) -> str:
    if isinstance(error, msgspec.ValidationError):
        wanted = "a position" if is_position else '{"violation": ...}'
        cause = shorten(str(error).replace("`", ""), _SHOWN_CHARS)
        return f"did not answer with {wanted} ({cause})"
    return "wrote a line that is not JSON. Stdout is for answers alone, so send all else to stderr"


def _shown(line: bytes) -> str:
    text = line[: 4 * _SHOWN_CHARS].decode(errors="backslashreplace").strip()
    return one_line(shorten(text, _SHOWN_CHARS))
