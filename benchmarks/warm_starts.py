"""The targets for a match's cost, a row at a time: `python -m benchmarks.warm_starts [ROW...]`.

Each row takes under two minutes on an idle machine.
"""

import argparse
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from benchmarks import league, long_match
from benchmarks.measuring import scratch, verdict
from benchmarks.short_matches import c_bots, code_at, medians, ms_of_a_match, python_bots

COLD = "97acd60"  # the last version that started every match from nothing

_NUMPY_BOT = """\
import json, sys
import numpy as np

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        generator = np.random.default_rng(int(message["entropy"], 16))
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        print(json.dumps({"move": "RPS"[generator.integers(3)]}), flush=True)
"""


def numpy_bots(folder: Path, before: str) -> None:
    (bot := folder / "bot.py").write_text(_NUMPY_BOT)
    checkout = Path(before).resolve() if Path(before).is_dir() else code_at(before, folder / "old")
    if checkout is None:
        sys.exit(f"{before} is neither a folder nor a revision of this clone.")
    cold, ours = medians(
        lambda: ms_of_a_match([bot, bot], 100, 20, checkout),
        lambda: ms_of_a_match([bot, bot], 100, 100, None),
    )
    print(f"100 rounds of two bots that import numpy: {ours:.0f} ms; in {before}: {cold:.0f} ms")
    verdict("times as fast", cold / ours, least=5)


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help="python, kaggle, c, numpy, long or cores")
    parser.add_argument("--before", default=COLD, help="a checkout or a git revision, for numpy")
    given = parser.parse_args(arguments)
    rows: dict[str, Callable[[Path], None]] = {
        "python": python_bots,
        "kaggle": league.beside_kaggle,
        "c": c_bots,
        "numpy": partial(numpy_bots, before=given.before),
        "long": lambda _: long_match.main(),
        "cores": league.on_two_cores,
    }
    if unknown := set(given.rows) - set(rows):
        parser.error(f"there is no row {unknown.pop()!r}")
    for name in given.rows or rows:
        with scratch() as folder:
            rows[name](folder)


if __name__ == "__main__":
    main(sys.argv[1:])
