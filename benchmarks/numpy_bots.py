"""The one row of `warm_starts` that no other benchmark has."""

from benchmarks import warm_starts


def main() -> None:
    warm_starts.main(["numpy"])
