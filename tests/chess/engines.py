"""UCI engines for tests."""

import os
import shutil

from tests.programs import missing

_TOY = """\
#!/bin/sh
echo 'Toy 1.0'
while read -r command rest; do
    case $command in
    uci) echo 'option name Skill Level type spin default 9 min 0 max 9'; echo uciok ;;
    setoption) echo "info string $rest" ;;
    isready) echo readyok ;;
    position)
        case $rest in
        *g2g4) move=d8h4 ;; *e7e5) move=g2g4 ;; *f2f3) move=e7e5 ;; *) move=f2f3 ;;
        esac ;;
    go) echo "info string $rest"; {thinking}; echo "bestmove $move"; echo 'info late' ;;
    esac
done
"""


def toy(thinking=":"):
    """The source of an engine that plays the fool's mate, from either side."""
    return _TOY.format(thinking=thinking)


def stockfish():
    found = shutil.which("stockfish", path=f"{os.environ['PATH']}:/usr/games")
    return found or missing("stockfish is not installed")
