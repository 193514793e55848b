"""One 100,000-round rps match of two C bots, beside a bare C referee."""

import json
import subprocess
import sys
import time
from statistics import median

import botbout
from benchmarks.measuring import compiled, in_turn, scratch, verdict

ROUNDS = 100_000


def main() -> None:
    with scratch() as folder:
        rock, referee = str(compiled("rock", folder)), compiled("bare_referee", folder)

        def bare() -> float:
            return float(subprocess.check_output([referee, str(ROUNDS), rock]))

        def match() -> float:
            began = time.perf_counter()
            played = botbout.play_match([rock, rock], game="rps", rules={"rounds": ROUNDS})
            return played.rounds / (time.perf_counter() - began)

        def command() -> float:
            words = ["match", rock, rock, "--game", "rps", "--rule", f"rounds={ROUNDS}", "--json"]
            began = time.perf_counter()
            played = json.loads(subprocess.check_output([sys.executable, "-m", "botbout", *words]))
            return int(played["rounds"]) / (time.perf_counter() - began)

        limit, ours, whole = map(median, in_turn([bare, match, command], 7))
    print(f"bare C referee: {limit:,.0f} rounds a second")
    print(f"botbout.play_match, sandboxes' start included: {ours:,.0f}")
    print(f"botbout match, Python's start included too: {whole:,.0f} ({whole / limit:.2f})")
    verdict("play_match to bare", ours / limit, least=0.8)


if __name__ == "__main__":
    main()
