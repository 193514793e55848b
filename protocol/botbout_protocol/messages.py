"""The messages of wire protocol 1. `python -m botbout_protocol.messages` prints their schema."""

from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

PROTOCOL_VERSION = 1

Move = TypeVar("Move")


class BotLimits(Struct, omit_defaults=True):
    """What one bot may use: time for a move, time for the match, memory, and any overage."""

    move_ms: int
    match_ms: int
    memory_mb: int
    overage_ms: int = 0
    increment_ms: int = 0


class Start(Struct, tag="start", omit_defaults=True):
    """The first line of a match. Any JSON object answers it."""

    protocol: int
    game: str
    rules: dict[str, Any]
    players: int
    seat: int
    seed: int
    entropy: str
    limits: BotLimits
    opening: list[Any] = []  # the moves that the referee has played, in order
    position: str = ""  # in chess, the FEN that the match starts from, if an opening has one


class Turn(Struct, tag="turn", gc=False, omit_defaults=True):
    """A question. A Reply answers it."""

    round: int
    time_left_ms: int
    view: Any
    overage_left_ms: int = 0
    clocks_ms: list[int] | None = None  # each seat's time left, in a match on the clock
    legal: list[Any] | None = None  # last, so that a bot with no JSON parser can find it


class End(Struct, tag="end"):
    """The last line of a match. It gets no answer."""

    scores: list[int | float]
    ranks: list[int]


class Reply(Struct, Generic[Move], gc=False):
    """A bot's move. If it gives a round, that must be the round of the question."""

    move: Move
    round: int | float | None = None


def json_schema() -> dict[str, Any]:
    """A JSON Schema that accepts any referee line. A bot's line is `#/$defs/Reply`."""
    (question, _), definitions = msgspec.json.schema_components([Start | Turn | End, Reply])
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"botbout wire protocol {PROTOCOL_VERSION}",
        "anyOf": question["anyOf"],
        "$defs": definitions,
    }


if __name__ == "__main__":
    print(msgspec.json.format(msgspec.json.encode(json_schema())).decode())
