"""Counts wrong forfeits at --move-ms 20 on an overloaded machine: `... overload [MOVES]`."""

import subprocess
import sys
from contextlib import ExitStack
from math import ceil

from benchmarks.measuring import compiled, on_cores, plain_python_bots, scratch, timed

ROUNDS, CORES, BUSY_PROCESSES = 1000, 2, 4


def main(moves: int = 1_000_000) -> None:
    with scratch() as folder, ExitStack() as stack:
        bots = [compiled("rock", folder), *plain_python_bots(folder / "bots", 1).iterdir()]
        for _ in range(BUSY_PROCESSES):
            # Each in a session of its own, or the kernel would share one turn among them all.
            spin = [*on_cores(CORES), "sh", "-c", "while kill -0 $PPID; do :; done"]
            busy = stack.enter_context(subprocess.Popen(spin, start_new_session=True))
            stack.callback(busy.kill)
        terms = "--game", "rps", "--rule", f"rounds={ROUNDS}", "--move-ms", 20
        repeats = ceil(moves / (2 * ROUNDS))
        seconds, _, result = timed(
            "run", *bots, *terms, "--repeats", repeats, cores=CORES, out=folder / "out"
        )
    played = sum(2 * match["rounds"] for match in result["matches"])
    faults = [seat for match in result["matches"] for seat in match["seats"] if seat["fault"]]
    slowest = max(bot["slowest_move_ms"] for bot in result["timing"]["bots"])
    print(f"{played:,} moves in {seconds:.0f} s, beside {BUSY_PROCESSES} busy processes")
    print(f"the slowest was charged {slowest:g} ms")
    for seat in faults:
        print(f"{seat['bot']}: {seat['fault']['message']}")
    print(f"forfeits: {len(faults)} (none: {'NOT MET' if faults else 'met'})")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
