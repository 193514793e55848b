"""The wire protocol, spoken for a bot that knows nothing of it."""

import posix
import sys

from .loading import AfterImport, flush_log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

_PLAIN_REPLIES = {move: b'{"move":"%s"}\n' % move.encode() for move in "RPSWDrpswd"}


class Session:
    """Takes stdin and stdout for itself, so that what the bot prints goes to its log."""

    def __init__(self) -> None:
        self._questions = open(posix.dup(0), encoding="utf-8")  # noqa: SIM115 (open until we exit)
        self._replies = posix.dup(1)
        posix.dup2(posix.open("/dev/null", posix.O_RDONLY), 0)
        posix.dup2(2, 1)
        sys.stdout = sys.stderr
        self._parse, self._encode = _json_parser(), _json_encoder()
        self.start: dict[str, Any] = self._parse(self._questions.readline(), 0)[0]
        _seed_on_import(int(self.start["entropy"], 16))

    def turns(self) -> "Iterator[dict[str, Any]]":
        """Says that the bot is ready, and then gives each turn."""
        self._send(b'{"ready":true}\n')
        for line in self._questions:
            message = self._parse(line, 0)[0]
            if message["type"] == "turn":
                yield message

    def reply(self, move: object) -> None:
        line = _PLAIN_REPLIES.get(move) if isinstance(move, str) else None
        if line is None and type(move) is int and 0 <= move < 10_000:
            line = b'{"move":%d}\n' % move
        if line is None:
            plain = move is None or isinstance(move, bool)
            shown = move if plain else (str(move) if isinstance(move, str) else repr(move))[:200]
            line = self._encode({"move": shown}).encode() + b"\n"
        self._send(line)

    def reply_as_data(self, move: object) -> None:
        """For a game whose moves may be any JSON. What JSON can't hold is spelled out."""
        is_plain = isinstance(move, str) and move in _PLAIN_REPLIES
        if line := None if is_plain else self._as_json({"move": move}):
            self._send(line.encode() + b"\n")
        else:
            self.reply(move)

    def _send(self, line: bytes) -> None:
        flush_log()
        posix.write(self._replies, line)

    def _as_json(self, value: object) -> "str | None":
        try:
            return self._encode(value)
        except (AttributeError, TypeError, ValueError):
            return None


def whole_number(value: "Any") -> "int | None":
    """The value as an int, if it is one in any of the forms that numpy and arithmetic give."""
    try:
        return int(value) if not isinstance(value, bool) and int(value) == value else None
    except (TypeError, ValueError, OverflowError):
        return None


class _JsonOptions:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def _json_parser() -> "Callable[[str, int], tuple[Any, int]]":
    """The parser behind the json module, which itself imports re, enum and more."""
    try:
        return __import__("_json").make_scanner(_JsonOptions)  # type: ignore[no-any-return]
    except (ImportError, AttributeError):
        return __import__("json").JSONDecoder().raw_decode  # type: ignore[no-any-return]


def _json_encoder() -> "Callable[[object], str]":
    """The encoder behind the json module, whose import would be charged to the bot's first move."""

    def plain(of_numpy: "Any") -> object:
        return of_numpy.tolist()

    try:
        from _json import encode_basestring_ascii, make_encoder
    except ImportError:
        import json

        return json.JSONEncoder(allow_nan=False, default=plain).encode
    # After the separators: keys are neither sorted nor skipped, and NaN is refused.
    options = (plain, encode_basestring_ascii, None, ": ", ", ", False, False, False)
    return lambda value: "".join(make_encoder({}, *options)(value, 0))


def _seed_on_import(entropy: int) -> None:
    words = [entropy >> shift & 0xFFFFFFFF for shift in (0, 32, 64, 96)]
    # The extra word keeps numpy, which has the same algorithm, from repeating random's numbers.
    seeds = {"random": entropy, "numpy.random": [*words, 1]}

    def seed(module: "Any") -> None:
        if hasattr(module, "seed"):  # not so if it is a sibling of the same name
            module.seed(seeds[module.__name__])

    AfterImport(dict.fromkeys(seeds, seed))
