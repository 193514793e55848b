"""Times the real command, from its start to its exit."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from subprocess import DEVNULL
from typing import Any, NamedTuple, TypeVar

PROGRAMS = Path(__file__).with_name("programs")

Figure = TypeVar("Figure")

_PLAIN_BOT = """\
import json, random, sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        random.seed(message["entropy"])
        print(json.dumps({{"ready": True}}), flush=True)
    elif message["type"] == "turn":
        print(json.dumps({{"move": random.choice({moves!r})}}), flush=True)
"""


class Timed(NamedTuple):
    seconds: float
    peak_mib: float  # of the largest single process
    result: dict[str, Any]


class Run(NamedTuple):
    seconds: float
    peak_mib: float
    stored_bytes: int  # everything in --out
    matches: int
    sandbox: str
    standings: list[dict[str, Any]]
    reused: int


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def compiled(name: str, folder: Path) -> Path:
    subprocess.run(["cc", "-O2", "-o", folder / name, PROGRAMS / f"{name}.c"], check=True)
    return folder / name


def move_mix(number: int) -> str:
    """Each bot leans its own way, so that no two are the same file."""
    return "R" * (4 + number % 4) + "P" * (4 + number // 4 % 4) + "S" * (4 + number // 16)


def plain_python_bots(folder: Path, count: int) -> Path:
    folder.mkdir()
    for number in range(count):
        (folder / f"bot{number:02}.py").write_text(_PLAIN_BOT.format(moves=move_mix(number)))
    return folder


def on_cores(count: int) -> list[str]:
    """The start of a command line that confines it."""
    return ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:count]))]


def timed(*arguments: object, cores: int = 2, out: Path, checkout: Path | None = None) -> Timed:
    """One command, with one job for each core. `checkout` is another version of botbout."""
    env = os.environ | (
        {"PYTHONPATH": f"{checkout}/server:{checkout}/protocol"} if checkout else {}
    )
    command = [*on_cores(cores), sys.executable, "-m", "botbout", *map(str, arguments)]
    command += ["--jobs", str(cores), "--out", str(out), "--json"]
    with tempfile.TemporaryFile("w+") as output:
        began = time.perf_counter()
        with subprocess.Popen(command, stdout=output, stderr=DEVNULL, env=env) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        if status:
            sys.exit(f"This failed: {' '.join(command)}")
        output.seek(0)
        return Timed(seconds, usage.ru_maxrss / 1024, json.load(output))


def run(
    *arguments: object, cores: int = 2, out: Path | None = None, checkout: Path | None = None
) -> Run:
    """One `botbout run`. Any forfeit spoils the measurement."""
    with scratch() as folder:
        out = out or folder / "out"
        seconds, peak_mib, result = timed(
            "run", *arguments, cores=cores, out=out, checkout=checkout
        )
        stored = sum(path.stat().st_size for path in out.rglob("*") if path.is_file())
    matches, standings = result["matches"], result["standings"]
    if result["rejected"] or any(row["forfeits"] for row in standings):
        sys.exit(f"A bot was rejected or forfeited in: run {' '.join(map(str, arguments))}")
    sandbox = matches[0]["sandbox"]
    return Run(seconds, peak_mib, stored, len(matches), sandbox, standings, result.get("reused", 0))


def in_turn(jobs: Sequence[Callable[[], Figure]], times: int) -> list[list[Figure]]:
    """Each job's figures. They take turns, so a drift in the machine's speed hits all alike."""
    rounds = [[job() for job in jobs] for _ in range(times)]
    return [list(figures) for figures in zip(*rounds, strict=True)]


def median_seconds(runs: Sequence[Run]) -> float:
    return median(each.seconds for each in runs)


def verdict(what: str, value: float, *, least: float = 0, most: float = float("inf")) -> None:
    target = f"at least {least:g}" if least else f"at most {most:g}"
    print(f"{what}: {value:.2f} ({target}: {'met' if least <= value <= most else 'NOT MET'})")
