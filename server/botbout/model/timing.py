"""How long a command took, and what each bot was charged. It differs from run to run."""

from collections.abc import Iterable

from msgspec import Struct

from botbout.model.records import SeatResult


class BotTime(Struct, kw_only=True):
    """One bot's charges over all its matches."""

    bot: str
    matches: int = 0
    time_ms: float = 0  # for its moves
    slowest_move_ms: float = 0
    startup_ms: float = 0


class Timing(Struct, frozen=True, kw_only=True):
    """The `timing` of a command's JSON."""

    seconds: float
    bots: list[BotTime]


def timing_of(seconds: float, names: list[str], seats: Iterable[tuple[int, SeatResult]]) -> Timing:
    """Each seat comes with its bot's place in `names`."""
    bots = [BotTime(bot=name) for name in names]
    for place, seat in seats:
        bot = bots[place]
        bot.matches += 1
        bot.time_ms = round(bot.time_ms + seat.time_ms, 1)
        bot.slowest_move_ms = max(bot.slowest_move_ms, seat.slowest_move_ms)
        bot.startup_ms = round(bot.startup_ms + seat.startup_ms, 1)
    return Timing(seconds=round(seconds, 2), bots=bots)
