"""Reads a move out of a line, or says what is wrong with the line."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec

from botbout.games.players import Offence, StrayLine
from botbout.support.parsing import OutOfBounds, check_bounds
from botbout.support.text import shorten
from botbout_protocol.messages import Reply

# ValueError covers msgspec's errors and bad UTF-8. Deep nesting gives RecursionError.
_UNREADABLE = (ValueError, RecursionError)
_decode_object = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_SURELY_IN_BOUNDS = 100  # bytes: too few for a move that is too deep, or a number that is too long
_MOST_KNOWN = 256
_FORM = 'Reply with one JSON object a line, such as {"move": ...}.'
_WRONG_TYPE = (
    "A move has the type and form that the rules show. "
    'A function such as choose_move returns the move alone, with no {"move": ...} around it.'
)
_NO_RETURN = (
    "Is a `return` missing, or did it give nothing? "
    "The function that chooses the move must return it every time."
)
_MEANT_AS_A_REPLY = re.compile(r"""\{\s*\\?["']?(move|ready|round\W.*\bmove)\b""")
_FIELDS_OF_A_VIEW = 3  # or more. A reply with a misspelled key has fewer


class MoveReader:
    """Reads the replies of one game."""

    def __init__(self, move_type: Any) -> None:
        self._move_type = move_type
        self._decode = msgspec.json.Decoder(Reply[move_type]).decode
        self.known_moves: dict[bytes, Any] = {}

    def read(self, line: bytes, round_number: int) -> Any:
        try:
            line.decode()  # msgspec does not look at the bytes of the fields that it skips
            reply = self._decode(line)
            if reply.move is not None and (reply.round is None or reply.round == round_number):
                if len(line) > _SURELY_IN_BOUNDS:
                    check_bounds(msgspec.to_builtins(reply.move, str_keys=True))
                elif reply.round is None and self._has_room_for(reply.move):
                    self.known_moves[line] = reply.move
                return reply.move
        except OutOfBounds as error:
            raise Offence("invalid_move", f"its move is refused: {error}", _FORM) from None
        except _UNREADABLE:
            pass
        raise self._diagnose(line, round_number)

    def _has_room_for(self, move: Any) -> bool:
        """Only for a move that no game can change."""
        return type(move) in (str, int) and len(self.known_moves) < _MOST_KNOWN

    def _diagnose(self, line: bytes, round_number: int) -> Offence:
        fields = read_object(line)
        if "move" not in fields and len(fields) >= _FIELDS_OF_A_VIEW:
            kind = (
                "invalid_move" if _is_round(fields.get("round"), round_number) else "protocol_error"
            )
            return StrayLine(kind, 'its reply has no "move"')
        if not _is_round(fields.get("round"), round_number):
            message = f"it answered round {_show(fields['round'])}, not round {round_number}"
            return Offence("protocol_error", message, "Write exactly one line for each question.")
        if "move" not in fields:
            hint = _FORM if fields else f"{_FORM} {_NO_RETURN}"  # JSON.stringify drops undefined
            return Offence("invalid_move", 'its reply has no "move"', hint)
        if bytes(fields["move"]) in (b"null", b'"None"', b'"undefined"'):
            return Offence("invalid_move", f"its move is {_show(fields['move'])}", _NO_RETURN)
        cause = "it is null"
        try:
            msgspec.json.decode(fields["move"], type=self._move_type)
        except _UNREADABLE as error:
            cause = str(error).replace("`", "").replace("Expected", "expected")
        message = f"{_show(fields['move'])} is not a move ({cause})"
        return Offence("invalid_move", message, _WRONG_TYPE)

    def reconsider(self, stray: StrayLine, line: bytes, is_legal: Callable[[Any], bool]) -> Offence:
        """A line that is a legal move and nothing more may have been meant as the reply."""
        text = line.decode().strip()
        if len(text) <= _SURELY_IN_BOUNDS:
            for move in (text, msgspec.json.encode(text).decode()):
                with suppress(*_UNREADABLE):
                    if is_legal(msgspec.json.decode(move, type=self._move_type)):
                        otherwise = f'If that is its move, write {{"move": {move}}}. If not: '
                        return StrayLine(stray.kind, stray.message, otherwise)
        return stray


def read_object(line: bytes) -> dict[str, msgspec.Raw]:
    try:
        text = line.decode().strip()
    except UnicodeDecodeError:
        raise Offence("protocol_error", "its reply is not UTF-8", _FORM) from None
    with suppress(*_UNREADABLE):
        return _decode_object(line)
    message = f"its reply is not a JSON object: {shorten(text, 60)}"
    if not _MEANT_AS_A_REPLY.match(text):
        if _MEANT_AS_A_REPLY.search(text) and text.endswith("}"):
            otherwise = "Something comes before the JSON. If it is a prompt, leave it out. If not: "
            raise StrayLine("protocol_error", message, otherwise, topic="prompt")
        raise StrayLine("protocol_error", message)
    raise Offence("protocol_error", message, _FORM, topic="json")


def _is_round(echo: msgspec.Raw | None, round_number: int) -> bool:
    if echo is None:
        return True
    with suppress(*_UNREADABLE):
        return msgspec.json.decode(echo, type=int | float | None) in (None, round_number)
    return False


def _show(value: msgspec.Raw) -> str:
    return shorten(bytes(value).decode(), 40)
