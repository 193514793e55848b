"""The game of docs/game-programs.md, and programs that misbehave."""

import re
import shutil
import textwrap
from pathlib import Path

from tests.helpers import write
from tests.programs import need

MANUAL = (Path(__file__).parents[2] / "docs/game-programs.md").read_text()
TOML, ENGINE, PICTURE = (
    re.search(rf"```{language}\n(.*?)```", MANUAL, re.S)[1]
    for language in ("toml", "javascript", "json")
)

# One round, in which both seats move. `$line` is the question.
_SHELL = """\
while read -r line; do
  case $line in
    *'"start"'*) {start}
      echo '{{"to_move":[0,1],"views":[{{}},{{}}],"legal":[[1],[1]],"scores":[0,0]}}' ;;
    *'"check"'*) {check}
      echo '{{"violation":null}}' ;;
    *) {apply}
      echo '{{"to_move":[],"views":[],"scores":[1,0],"picture":"the end"}}' ;;
  esac
done
"""


def heaps(folder, keys="", engine=ENGINE):
    need("node")
    write(folder / "engine.js", engine)
    return write(folder / "game.toml", f"{keys}\n{TOML}").parent


def shell_game(folder, keys="", start="", check="", apply=""):
    """It runs this shell code before it answers such a question."""
    write(folder / "engine.sh", _SHELL.format(start=start, check=check, apply=apply))
    toml = f'name = "once"\nmain = "engine.sh"\nseats = 2\nmax_rounds = 1\n{textwrap.dedent(keys)}'
    return write(folder / "game.toml", toml).parent


def in_java(folder):
    need("javac")
    write(folder / "game.toml", TOML.replace("engine.js", "Heaps.java"))
    shutil.copy(Path(__file__).with_name("Heaps.java"), folder)
    return folder
