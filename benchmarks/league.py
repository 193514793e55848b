"""A league of 1,000-round rps matches of plain Python bots, beside kaggle-environments."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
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
MATCHES = comb(BOTS, 2)
_KAGGLE, _ONE, _TWO = "kaggle-environments", "--jobs 1", "--jobs 2"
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


def _kaggle(folder: Path, parts: int) -> Callable[[], float]:
    """It is slow, so each call plays the next part of the league, and gives seconds for it all."""
    python, numbers = _kaggle_python(), iter(range(parts))
    agents = [folder / f"agent{number}.py" for number in range(BOTS)]
    for number, agent in enumerate(agents):
        agent.write_text(_AGENT.format(moves=move_mix(number)))

    def play_a_part() -> float:
        command = [*on_cores(1), str(python), str(PROGRAMS / "kaggle_league.py")]
        output = subprocess.check_output([*command, str(next(numbers)), str(parts), *agents])
        return MATCHES * float(output.split()[-1])

    return play_a_part


def _ours(folder: Path) -> list[Callable[[], float]]:
    """On one core, and on two."""
    bots = plain_python_bots(folder / "bots", BOTS)
    return [partial(_seconds, bots, cores) for cores in (1, 2)]


def _seconds(bots: Path, cores: int) -> float:
    return run(bots, "--game", "rps", cores=cores).seconds


def _compare(jobs: dict[str, Callable[[], float]], turns: int) -> None:
    seconds = dict(zip(jobs, map(median, in_turn(list(jobs.values()), turns)), strict=True))
    for name, each in seconds.items():
        rate = 1000 * MATCHES / each
        print(f"{name}: {MATCHES} matches in {each:.1f} s, {rate:,.0f} rounds a second")
    if _KAGGLE in seconds:
        verdict(f"one core to {_KAGGLE}", seconds[_KAGGLE] / seconds[_ONE], least=11)
    if _TWO in seconds:
        verdict("two cores to one", seconds[_ONE] / seconds[_TWO], least=1.9)


def beside_kaggle(folder: Path) -> None:
    """Half of `main`, with fewer turns, and a sample of the league for kaggle-environments."""
    _compare({_KAGGLE: _kaggle(folder, parts=BOTS - 1), _ONE: _ours(folder)[0]}, turns=2)


def on_two_cores(folder: Path) -> None:
    """The other half."""
    one, two = _ours(folder)
    _compare({_ONE: one, _TWO: two}, turns=2)


def main() -> None:
    with scratch() as folder:
        one, two = _ours(folder)
        _compare({_KAGGLE: _kaggle(folder, parts=TURNS), _ONE: one, _TWO: two}, TURNS)


if __name__ == "__main__":
    main()
