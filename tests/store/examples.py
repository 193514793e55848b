"""Things to store."""

from botbout.records import BotRef, MatchResult, Pairing, Replay, SeatResult
from botbout.settings import Settings, agree_terms
from botbout.store import Entrant, Plan

PLAN = Plan(
    terms=agree_terms(Settings(seed="1")),
    entrants=[Entrant(BotRef(name, name * 64)) for name in "aé"],
)


def finished_match(number, score=1):
    seats = [
        SeatResult("a", score, 1, None, score, log="a log with a \0 in it"),
        SeatResult("é\0", 0, 2, None, -score),
    ]
    replay = Replay("dynamite", 1, {}, "seed", [["R", "S"]], [])
    return (
        number,
        Pairing((0, 1), number),
        MatchResult("dynamite", "seed", 1, "full", seats, replay),
    )
