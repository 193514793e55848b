"""A round robin in kaggle-environments: `kaggle_league.py AGENT...` prints its seconds last."""

import itertools
import sys
import time

from kaggle_environments import make  # type: ignore[import-not-found]

began = time.perf_counter()
for pair in itertools.combinations(sys.argv[1:], 2):
    match = make("rps", configuration={"episodeSteps": 1001})
    match.run(list(pair))
    if len(match.steps) != 1001:
        sys.exit(f"{pair} did not play 1,000 rounds")
print(time.perf_counter() - began)
