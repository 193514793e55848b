"""The ways in which a seat talks: what its bot is sent, and how its lines are read. No I/O."""

from collections.abc import Callable
from typing import Any

import msgspec

from botbout.errors import GameError
from botbout.games.api import Outcome
from botbout.games.lines import end_line, round_of, start_line
from botbout.games.players import Offence, Seating, StrayLine, Wire
from botbout.games.replies import MoveReader, read_object
from botbout.games.uci import UciWire
from botbout.model.parameters import Parameters
from botbout.model.records import Fault
from botbout.model.uci import UCI
from botbout.support.text import shorten, with_breaks_escaped
from botbout_protocol.messages import Turn

WRITTEN_FOR_JSON = (
    "It seems to be written for JSON, but this game's bots speak plain text: "
    "they read the lines that its rules describe, and print the move alone."
)
_NOT_ALLOWED = (
    "The game's rules say which moves are allowed. "
    "If that line was not meant as its move, send it to stderr."
)
_WAITS_FOR_MORE = "It may be waiting for more lines than a view has. A blank line is no move."


class JsonWire(Wire):
    """Wire protocol 1."""

    reply_starts = b"{"

    def __init__(self, move_type: Any, greeting: bytes = b"") -> None:
        self.greetings = (greeting,)
        self._encode, self._reader = msgspec.json.Encoder().encode, MoveReader(move_type)
        self.known_moves = self._reader.known_moves
        self._echo: bytes | None = None

    def question(self, turn: Turn) -> bytes:
        line = self._encode(turn) + b"\n"
        return line if line.isascii() else with_breaks_escaped(line)

    def move(self, line: bytes, round_number: int) -> Any:
        return self._reader.read(line, round_number)

    def greeted(self, reply: bytes) -> None:
        if "entropy" in read_object(reply):
            self._echo = reply  # any object answers `start`, so its fault shows only later

    def farewell(self, outcome: Outcome) -> bytes:
        return end_line(outcome)

    def reconsider(self, stray: StrayLine, line: bytes, is_legal: Callable[[Any], bool]) -> Offence:
        return self._reader.reconsider(stray, line, is_legal)

    def explained(self, offence: Offence, reply: bytes, *, is_first: bool) -> tuple[Offence, bytes]:
        if self._echo and is_first and offence.kind in ("invalid_move", "protocol_error"):
            late = "it printed the line that it was sent, so its replies came one line late"
            return StrayLine(offence.kind, late), self._echo
        return offence, reply

    def last_round_asked(self, fault: Fault) -> int:
        return round_of(fault.sent.encode()) if fault.sent else fault.round


class TextWire(Wire):
    """The game's own lines out, and one line back."""

    reply_starts = bytes(range(ord("!"), ord("~") + 1))

    def __init__(self, game_name: str) -> None:
        self._game_name = game_name

    def question(self, turn: Turn) -> bytes:
        if not isinstance(view := turn.view, str):
            raise GameError(
                f'The game {self._game_name} has wire = "text", so a view must be a string, '
                f"but in round {turn.round} it is a {type(view).__name__}."
            )
        return (view if view.endswith("\n") else view + "\n").encode()

    def move(self, line: bytes, round_number: int) -> str:
        try:
            return _as_one_line(line.decode())
        except UnicodeDecodeError:
            hint = "Print the move as plain text, in UTF-8."
            raise Offence("protocol_error", "its reply is not UTF-8", hint) from None

    def explained(self, offence: Offence, reply: bytes, *, is_first: bool) -> tuple[Offence, bytes]:
        if offence.kind == "timeout" and is_first:
            offence.message += ", after its start-up time"
        if offence.topic == "flush":
            offence.hint = f"{_WAITS_FOR_MORE} {offence.hint}"
        if is_first and reply.startswith(b'{"'):
            offence.hint = WRITTEN_FOR_JSON
        if offence.kind == "invalid_move" and not offence.hint:
            offence.hint = _NOT_ALLOWED
        return offence, reply


class FunctionWire(JsonWire):
    """The adapter of a one-function bot in a text game. What that returns counts as printed."""

    def __init__(self, greeting: bytes) -> None:
        super().__init__(str | int, greeting)
        self.known_moves = {}  # those of the reader are not yet text

    def move(self, line: bytes, round_number: int) -> str:
        return _as_one_line(str(super().move(line, round_number)))


def is_one_line(move: str) -> bool:
    return move.splitlines() == [move.strip(" \t")]


def _as_one_line(text: str) -> str:
    """A game may show a move in a view, where a line break would put the next bot out of step."""
    move = text.strip(" \t\r\n")
    if not is_one_line(move):
        message = f"its move {shorten(repr(move), 40)} is not one line of text"
        raise Offence("invalid_move", message, "A move is exactly one line, and not a blank one.")
    return move


def wire_of(seating: Seating, name: str, parameters: Parameters) -> Wire:
    """`name` is the wire of a bot that has its own, whatever the game's is."""
    game = seating.game
    if name == UCI:
        return UciWire(seating, parameters)
    if (name or game.wire) == "text":
        return TextWire(game.name)
    if game.wire == "text":
        return FunctionWire(start_line(*seating))
    return JsonWire(game.move_type, start_line(*seating))
