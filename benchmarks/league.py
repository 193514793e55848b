"""A league of 1,000-round rps matches of plain Python bots, beside kaggle-environments."""

import subprocess
import sys
from math import comb
from pathlib import Path
from statistics import median

from benchmarks.measuring import (
    PROGRAMS,
    in_turn,
    move_mix,
    on_cores,
    plain_python_bots,
    run,
    scratch,
    verdict,
)

BOTS, TURNS = 24, 3
_VENV = Path(__file__).with_name(".venv-kaggle")
_AGENT = """\
import random

def agent(observation, configuration):
    return "RPS".index(random.choice({moves!r}))
"""


def _kaggle_python() -> Path:
    python = _VENV / "bin/python"
    if not (_VENV / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", _VENV], check=True)
        # Only what its rps needs: the rest of its dependencies are gigabytes.
        pins = PROGRAMS / "kaggle-requirements.txt"
        subprocess.run([python, "-m", "pip", "install", "-q", "--no-deps", "-r", pins], check=True)
        (_VENV / "ready").touch()
    return python


def main() -> None:
    python, matches = _kaggle_python(), comb(BOTS, 2)
    with scratch() as folder:
        bots = plain_python_bots(folder / "bots", BOTS)
        agents = [folder / f"agent{number}.py" for number in range(BOTS)]
        for number, agent in enumerate(agents):
            agent.write_text(_AGENT.format(moves=move_mix(number)))

        parts = iter(range(TURNS))

        def kaggle() -> float:
            """It is slow, so it plays the league once, a part in each turn."""
            command = [*on_cores(1), str(python), str(PROGRAMS / "kaggle_league.py")]
            output = subprocess.check_output([*command, str(next(parts)), str(TURNS), *agents])
            return matches * float(output.split()[-1])

        def ours(cores: int) -> float:
            return run(bots, "--game", "rps", cores=cores).seconds

        jobs = [kaggle, lambda: ours(1), lambda: ours(2)]
        theirs, one, two = map(median, in_turn(jobs, TURNS))
    for name, seconds in (("kaggle-environments", theirs), ("--jobs 1", one), ("--jobs 2", two)):
        rate = 1000 * matches / seconds
        print(f"{name}: {matches} matches in {seconds:.1f} s, {rate:,.0f} rounds a second")
    verdict("one core to kaggle-environments", theirs / one, least=6)
    verdict("two cores to one", one / two, least=1.7)


if __name__ == "__main__":
    main()
