"""The lines that begin and end a match, for the referee and for sending them again."""

import re
from typing import Any

import msgspec

from botbout.games.api import AnyGame, Outcome
from botbout.games.registry import public_rules
from botbout.model.records import Limits
from botbout.model.seeds import derive, derive_int
from botbout_protocol.messages import PROTOCOL_VERSION, BotLimits, End, Start

_TURN = re.compile(rb'\{"type":"turn","round":(\d+)')


def short_seed(match_seed: str, seat: int) -> int:
    return derive_int(match_seed, "seed", seat) % 2**32


def start_line(
    game: AnyGame,
    rules: Any,
    match_seed: str,
    limits: Limits,
    seat: int,
    seats: int,
    opening: list[Any],
    position: str = "",
) -> bytes:
    start = Start(
        protocol=PROTOCOL_VERSION,
        game=game.name,
        rules=public_rules(game, rules),
        players=seats,
        seat=seat,
        seed=short_seed(match_seed, seat),
        entropy=derive(match_seed, "entropy", seat),
        limits=BotLimits(*(getattr(limits, name) for name in BotLimits.__struct_fields__)),
        position=position,
    )
    # Some starters take the last "seed" in the line, and a move may have such a key too.
    first = {"type": "start", "opening": opening} if opening else {}
    return msgspec.json.encode(first | msgspec.to_builtins(start, str_keys=True)) + b"\n"


def end_line(outcome: Outcome) -> bytes:
    return msgspec.json.encode(End(list(outcome.scores), list(outcome.ranks))) + b"\n"


def round_of(question: bytes) -> int:
    """0 for `start`."""
    return int(found[1]) if (found := _TURN.match(question)) else 0
