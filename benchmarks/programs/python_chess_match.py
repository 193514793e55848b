"""Plays an engine against itself with python-chess alone: ENGINE NODES BOOK PAIRS JOBS PGN.

Each job keeps its two engines for all its games. A game ends by the rules that OpenSpiel has.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing.util import Finalize
from pathlib import Path

import chess
import chess.engine
import chess.pgn

ENGINE, NODES, BOOK, PAIRS, JOBS, PGN = sys.argv[1:]


@cache
def engines() -> list[chess.engine.SimpleEngine]:
    started = [chess.engine.SimpleEngine.popen_uci(ENGINE) for _ in range(2)]
    for engine, hash_mb in zip(started, (16, 32), strict=True):
        engine.configure({"Hash": hash_mb})
        Finalize(None, engine.quit, exitpriority=0)
    return started


def play(number: int) -> str:
    board = chess.Board(Path(BOOK).read_text().split("\n")[number // 2])
    while not (board.is_game_over() or board.is_fifty_moves() or board.is_repetition()):
        engine = engines()[(number + board.turn) % 2]
        move = engine.play(board, chess.engine.Limit(nodes=int(NODES)), game=number).move
        assert move
        board.push(move)
    return str(chess.pgn.Game.from_board(board))


if __name__ == "__main__":
    with ProcessPoolExecutor(int(JOBS)) as pool:
        Path(PGN).write_text("\n\n".join(pool.map(play, range(2 * int(PAIRS)))))
