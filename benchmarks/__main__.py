"""Runs the benchmarks: `python -m benchmarks [NAME...]`. Let nothing else run beside them."""

import os
import subprocess
import sys

USUAL = (
    "long_match",
    "program_game",
    "short_matches",
    "numpy_bots",
    "ladder",
    "season",
    "league",
    "growth",
    "update",
    "environments",
    "packages",
    "grading",
    "adapter",
    "champion",
    "large_field",
    "engines",
)
ON_REQUEST = (
    "cluster",
    "site_load",
    "report_cost",
    "calibration",
    "uploading",
    "warm_starts",
    "overload",
)

if __name__ == "__main__":
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does
    names = sys.argv[1:] or USUAL
    if unknown := set(names) - {*USUAL, *ON_REQUEST}:
        sys.exit(f"No benchmark {unknown.pop()!r}. Choose from: {', '.join(USUAL + ON_REQUEST)}.")
    for name in names:
        print(f"\n== {name}", flush=True)
        # In a process of its own, since a command's peak memory begins at that of its parent.
        call = f"from benchmarks.{name} import main; main()"
        if status := subprocess.call([sys.executable, "-c", call]):
            sys.exit(status)
