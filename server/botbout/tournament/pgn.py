"""A chess tournament's games in PGN."""

import textwrap
from typing import TextIO

from botbout.errors import InputError
from botbout.games.api import AnyGame
from botbout.games.library_state import LibraryState
from botbout.games.openspiel import CHESS
from botbout.games.registry import load_game
from botbout.games.replays import Replayer
from botbout.model.records import Limits, Replay, SeatResult
from botbout.support.text import one_line
from botbout.tournament.results import Results
from botbout.tournament.stored_match import OpenedMatch

_TERMINATIONS = {"timeout": "time forfeit", "crash": "abandoned", "resigned": "normal"}
_WIDTH = 79


def write_pgn(results: Results, file: TextIO) -> None:
    terms, tournament = results.plan.terms, results.tournament
    if terms.game != CHESS:
        raise InputError(
            f"PGN is for {CHESS}, and tournament {tournament.id} played "
            f"{one_line(terms.game_name)}. Use export replays."
        )
    game = load_game(CHESS)
    for match in results.stored_matches():
        detail = results.store.match(tournament.id, match.number)[1]
        OpenedMatch(results.plan, match, detail, game)  # raises if the result is not its moves'
        black, white = match.seats
        start, words = _moves(game, detail.replay)
        tags = {
            "Event": f"botbout tournament {tournament.id}",
            "Site": "?",
            "Date": f"{tournament.created_at:%Y.%m.%d}",
            "Round": str(match.number),
            "White": white.bot,
            "Black": black.bot,
            "Result": _result(white, black),
        }
        if is_chess960 := detail.replay.rules.get("chess960"):
            tags["Variant"] = "Chess960"
        if is_chess960 or detail.replay.position:
            tags |= {"SetUp": "1", "FEN": start}
        tags |= {"TimeControl": _time_control(terms.limits), "Termination": "normal"}
        for side, seat in (("White", white), ("Black", black)):
            if fault := seat.fault:  # its message may hold the bot's own text
                tags["Termination"] = _TERMINATIONS.get(fault.kind, "rules infraction")
                end = "resigns" if fault.kind == "resigned" else f"forfeits: {fault.kind}"
                words.append(f"{{{side} {end}}}")
        file.writelines(f'[{name} "{_escaped(value)}"]\n' for name, value in tags.items())
        moves = textwrap.fill(" ".join([*words, tags["Result"]]), _WIDTH, break_on_hyphens=False)
        file.write(f"\n{moves}\n\n")


def _moves(game: AnyGame, replay: Replay) -> tuple[str, list[str]]:
    """The first position's FEN, and the numbered moves."""
    replayer = Replayer(game, replay)
    state = replayer.state
    assert isinstance(state, LibraryState)
    start: str = state.view(state.to_move[0]).observation  # type: ignore[union-attr]
    _, side, *_, first_number = start.split()
    words, follows_a_move = [], False
    for step in replayer.steps():
        moves_made, is_black = divmod(step.round - 1 + (side == "b"), 2)
        if not (is_black and follows_a_move):
            words.append(f"{int(first_number) + moves_made}{'...' if is_black else '.'}")
        words += state.last_moves.values()
        if not (follows_a_move := step.round != replay.opening_rounds):
            words.append("{end of the opening}")
    return start, words


def _result(white: SeatResult, black: SeatResult) -> str:
    if white.rank == black.rank:
        return "1/2-1/2"
    return "1-0" if white.rank < black.rank else "0-1"


def _time_control(limits: Limits) -> str:
    def seconds(ms: int) -> str:
        return f"{ms / 1000:.3f}".rstrip("0").rstrip(".")

    return seconds(limits.match_ms) + f"+{seconds(limits.increment_ms)}" * bool(limits.increment_ms)


def _escaped(text: str) -> str:
    return one_line(text).replace("\\", "\\\\").replace('"', '\\"')
