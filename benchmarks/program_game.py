"""One 100,000-round match of two C bots: a trivial game as a C program, and the same in Python."""

import sys
import time
from functools import partial
from pathlib import Path
from statistics import median

import botbout
from benchmarks.measuring import PROGRAMS, compiled, in_turn, scratch, verdict

ROUNDS = 100_000

_MANIFEST = f"""\
name = "parity"
main = "parity.c"
seats = 2
max_rounds = {ROUNDS}
move_type = "string"

[rules]
rounds = 10
"""


def rounds_a_second(game: Path, bot: Path, rounds: int) -> float:
    began = time.perf_counter()
    played = botbout.play_match([bot, bot], game=game, rules={"rounds": rounds})
    seconds = time.perf_counter() - began
    if [seat.score for seat in played.seats] != [rounds, 0]:
        sys.exit(f"The match of {game} was not played out.")
    return rounds / seconds


def main(times: int = 7) -> None:
    with scratch() as folder:
        rock, games = compiled("rock", folder), [PROGRAMS / "parity.py"]
        for name in ("LISTED", "UNLISTED"):
            games.append(program := folder / name)
            program.mkdir()
            source = (PROGRAMS / "parity.c").read_text()
            (program / "parity.c").write_text(f"#define {name}\n{source}")
            (program / "game.toml").write_text(_MANIFEST)
            rounds_a_second(program, rock, 1)  # it is compiled once, as a bot is
        jobs = [partial(rounds_a_second, game, rock, ROUNDS) for game in games]
        python, c, unlisted = map(median, in_turn(jobs, times))
    print(f"the game in Python: {python:,.0f} rounds a second, sandboxes' start included")
    print(f"the game as a C program: {c:,.0f}")
    print(
        f'with no "legal", so that each move is checked: {unlisted:,.0f} ({unlisted / python:.2f})'
    )
    verdict("program to Python", c / python, least=0.5)


if __name__ == "__main__":
    main()
