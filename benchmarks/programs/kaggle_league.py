"""Plays part of a round robin in kaggle-environments, and prints its seconds for each match.

`kaggle_league.py PART PARTS AGENT...`
"""

import itertools
import sys
import time

from kaggle_environments import make  # type: ignore[import-not-found]

part, parts, *agents = sys.argv[1:]
pairs = list(itertools.combinations(agents, 2))[int(part) :: int(parts)]
began = time.perf_counter()
for pair in pairs:
    match = make("rps", configuration={"episodeSteps": 1001})
    match.run(list(pair))
    if len(match.steps) != 1001:
        sys.exit(f"{pair} did not play 1,000 rounds")
print((time.perf_counter() - began) / len(pairs))
