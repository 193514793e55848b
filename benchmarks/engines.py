"""Stockfish against itself at a fixed number of nodes, beside a bare python-chess loop.

`python -m benchmarks.engines NODES GAMES` measures one other size.
"""

import io
import random
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import chess
import chess.pgn

from benchmarks.measuring import PROGRAMS, on_cores, run, scratch, verdict
from botbout.tournament.results import open_results

STOCKFISH = "/usr/games/stockfish"
NODES, GAMES, CORES = 25_000, 100, 2
OTHER_SIZES = ((5_000, 100), (100_000, 20))
_BOOK_PLIES = 4


class _Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


def _book(path: Path, positions: int) -> Path:
    chance, lines = random.Random(1), list[str]()
    while len(lines) < positions:
        board = chess.Board()
        for _ in range(_BOOK_PLIES):
            board.push(chance.choice(list(board.legal_moves)))
        lines += [board.fen()] * (not board.is_game_over())
    path.write_text("\n".join(lines))
    return path


def _cost(job: Callable[[], object]) -> _Cost:
    """Its CPU time leaves out sandboxed engines, which are killed with their namespace."""

    def cpu_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    began, used = time.perf_counter(), cpu_seconds()
    job()
    return _Cost(time.perf_counter() - began, cpu_seconds() - used)


def _games(pgn: str) -> list[list[chess.Move]]:
    file = io.StringIO(pgn)
    games = iter(lambda: chess.pgn.read_game(file), None)
    return sorted((list(game.mainline_moves()) for game in games), key=str)


def compare(nodes: int, games: int) -> float:
    """Gives botbout's games a second, divided by the loop's."""
    with scratch() as folder:
        book, pgn, out = _book(folder / "book.epd", games // 2), folder / "loop.pgn", folder / "out"
        loop = [*on_cores(CORES), sys.executable, PROGRAMS / "python_chess_match.py", STOCKFISH]
        loop += map(str, (nodes, book, games // 2, CORES, pgn))
        bots = [f"uci:{STOCKFISH}@nodes={nodes},Hash={hash_mb}" for hash_mb in (16, 32)]
        flags = ["--game", "openspiel:chess", "--openings", book, "--repeats", games // 2]
        flags += ["--move-ms", 60_000, "--match-ms", 600_000]
        theirs = _cost(lambda: subprocess.run(list(map(str, loop)), check=True))
        ours = _cost(lambda: run(*bots, *flags, cores=CORES, out=out))
        export = [sys.executable, "-m", "botbout", "export", "pgn", "--out", str(out)]
        played = _games(subprocess.check_output(export, text=True))
        if played != _games(pgn.read_text()):
            sys.exit("The two did not play the same games, so their times do not compare.")
        with open_results(out, None, None) as results:
            matches = list(results.stored_matches())
    start_up_ms = sum(seat.startup_ms for each in matches for seat in each.seats) / games
    moves_ms = sum(seat.time_ms for each in matches for seat in each.seats) / games
    print(f"{nodes:,} nodes, {games} games of {sum(map(len, played)) / games:.0f} plies on average")
    their_ms, own_ms = (1000 * each.cpu_seconds / games for each in (theirs, ours))
    print(f"  python-chess: {games / theirs.seconds:.3f} games a second, {their_ms:,.0f} ms of CPU")
    print(
        f"  botbout, {matches[0].sandbox}: {games / ours.seconds:.3f} games a second, and for each "
        f"{moves_ms:,.0f} ms of search, {start_up_ms:,.0f} of start-up and {own_ms:,.0f} of its own"
    )
    print(f"  ratio: {theirs.seconds / ours.seconds:.2f}", flush=True)
    return theirs.seconds / ours.seconds


def main() -> None:
    verdict(
        f"games a second at {NODES:,} nodes, to python-chess's", compare(NODES, GAMES), least=0.9
    )
    for nodes, games in OTHER_SIZES:
        compare(nodes, games)


if __name__ == "__main__":
    compare(*map(int, sys.argv[1:]))
