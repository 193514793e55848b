"""All that the viewer shows of one match."""

from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct

from botbout.errors import BotboutError
from botbout.games.api import AnyGame
from botbout.games.programs.state import ProgramError
from botbout.model.notes import bytes_left_out
from botbout.model.records import Limits, MatchRecord, Replay, Score
from botbout.report.forfeits import Explanation, explain_forfeit
from botbout.report.plays import Play, play_of
from botbout.support.text import one_line, printable


class SeatData(Struct, omit_defaults=True):
    bot: str
    score: Score
    rank: int
    time_ms: float
    slowest_move_ms: float
    forfeit: Explanation | None
    log: str | dict[int, str]  # by round, where that is known
    link: str | None
    log_cut: int = 0  # so many bytes are left out of its middle


class MatchData(Struct, omit_defaults=True):
    """One match, as the viewer's script reads it."""

    game: str
    seed: str
    rounds: int
    lower_wins: bool
    seats: list[SeatData]
    play: Play | None  # None without the game or the replay, or if the game's code fails
    problem: str  # why it fails, for a reader who may see every seat's evidence
    play_in: tuple[int, int] | None = None  # the earlier tournament and match that have its `play`


def match_data(
    record: MatchRecord,
    replay: Replay | None,
    game: AnyGame | None,
    limits: Limits,
    *,
    evidence: Collection[int] = (),
    logs: Sequence[str] = (),
    logs_by_round: Sequence[Mapping[int, str] | None] = (),
    links: Sequence[str | None] = (),
    finished: bool = False,
) -> MatchData:
    """`evidence` holds the seats whose log, raw reply and fault's message the reader may see.

    `logs`, `logs_by_round` and `links`, to the bots' pages, are by seat. Until the tournament is
    `finished`, hands and views that could give away a private rule stay out.
    """
    play, problem = None, ""
    if game is not None and replay is not None:
        secret = not finished and any(replay.rules.get(k) is not None for k in game.private_rules)
        try:
            play = play_of(game, replay, [seat.score for seat in record.seats], secret=secret)
        except ProgramError as error:  # the rest may tell of the game's private files
            problem = f"{one_line(error.summary)} botbout replay says why."
        except BotboutError as error:
            if not secret and all(seat in evidence for seat in range(len(record.seats))):
                problem = one_line(str(error))

    def whole_log(seat: int) -> str:
        return logs[seat] if logs else record.seats[seat].log

    def log_of(seat: int) -> str | dict[int, str]:
        if logs_by_round and (parts := logs_by_round[seat]):
            return {number: printable(text) for number, text in parts.items()}
        return printable(whole_log(seat))

    seats = [
        SeatData(
            bot=one_line(seat.bot),
            score=seat.score,
            rank=seat.rank,
            time_ms=seat.time_ms,
            slowest_move_ms=seat.slowest_move_ms,
            forfeit=explain_forfeit(seat, limits, evidence=index in evidence),
            log=log_of(index) if index in evidence else "",
            link=links[index] if links else None,
            log_cut=bytes_left_out(whole_log(index)) if index in evidence else 0,
        )
        for index, seat in enumerate(record.seats)
    ]
    lower_wins = game is not None and game.lower_wins
    return MatchData(
        one_line(record.game),
        one_line(record.seed),
        record.rounds,
        lower_wins,
        seats,
        play,
        problem,
    )
