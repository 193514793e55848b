"""What one more match adds to a run on one core, beside the least that it could cost."""

import io
import os
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

from benchmarks.measuring import (
    PROGRAMS,
    compiled,
    in_turn,
    on_cores,
    plain_python_bots,
    run,
    scratch,
    verdict,
)
from botbout.bots import starter
from botbout.games.registry import load_game

RELEASE = "4a2e9fc"
_TURNS, _FEW = 5, 4
_NAMESPACES = [f"--unshare-{each}" for each in ("pid", "net", "ipc", "cgroup-try", "uts")]


def ms_of_a_match(bots: Sequence[Path], rounds: int, matches: int, checkout: Path | None) -> float:
    """From two runs, so that the command's own start cancels out. Storing the match counts."""
    arguments = [*bots, "--game", "rps", "--rule", f"rounds={rounds}", "--repeats"]
    few, many = (
        run(*arguments, count, cores=1, checkout=checkout) for count in (_FEW, _FEW + matches)
    )
    return 1000 * (many.seconds - few.seconds) / (many.matches - few.matches)


def ms_of_a_command(command: Sequence[object], times: int) -> float:
    loop = f'for _ in $(seq {times}); do "$@" </dev/null >/dev/null || exit; done'
    began = time.perf_counter()
    subprocess.run([*on_cores(1), "sh", "-c", loop, "sh", *map(str, command)], check=True)
    return 1000 * (time.perf_counter() - began) / times


def medians(*jobs: Callable[[], float]) -> list[float]:
    return [median(figures) for figures in in_turn(jobs, _TURNS)]


def c_bots(folder: Path) -> None:
    rock = compiled("rock", folder)
    user = [] if os.geteuid() == 0 else ["--unshare-user"]
    bubblewrap = ["bwrap", *_NAMESPACES, *user, "--ro-bind", "/", "/", "--proc", "/proc", rock]
    floor, ours = medians(
        lambda: 2 * ms_of_a_command(bubblewrap, 200),
        lambda: ms_of_a_match([rock, rock], 1, 200, None),
    )
    print(f"one round of two C bots: {ours:.1f} ms; bubblewrap alone, twice: {floor:.1f} ms")
    verdict("to the floor", ours / floor, most=1.0)


def python_bots(folder: Path) -> None:
    (bot,) = plain_python_bots(folder / "bots", 1).iterdir()
    python = Path(sys.executable).resolve()
    bare = [compiled("bare_referee", folder), 1000, python, "-S", bot]
    floor, ours = medians(
        lambda: ms_of_a_command(bare, 30), lambda: ms_of_a_match([bot, bot], 1000, 30, None)
    )
    print(f"1,000 rounds of two Python bots: {ours:.0f} ms; the bare C referee: {floor:.0f} ms")
    verdict("speed to the floor's", floor / ours, least=0.85)


def java_starters(folder: Path) -> None:
    bot = folder / "Bot.java"
    bot.write_text(starter("Bot", "java", load_game("rps"))[1])
    if not (release := code_at(RELEASE, folder / "release")):
        print(f"Java is not measured: it needs a git clone that has the release, {RELEASE}.")
        return
    (folder / "Empty.java").write_text("class Empty { public static void main(String[] a) {} }")
    subprocess.run(["javac", folder / "Empty.java"], check=True)
    java = ["java", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-cp", folder, "Empty"]
    floor, before, ours = medians(
        lambda: 2 * ms_of_a_command(java, 30),
        lambda: ms_of_a_match([bot, bot], 1, 30, release),
        lambda: ms_of_a_match([bot, bot], 1, 30, None),
    )
    print(f"one round of two Java starters: {ours:.0f} ms; in the release: {before:.0f} ms")
    print(f"an empty Java program, twice, with no sandbox: {floor:.0f} ms")
    verdict("to the release", ours / before, most=0.5)


def code_at(revision: str, folder: Path) -> Path | None:
    command = ["git", "archive", revision]
    archive = subprocess.run(command, cwd=PROGRAMS.parents[1], capture_output=True, check=False)
    if archive.returncode:
        return None
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


def main() -> None:
    for measure in (c_bots, python_bots, java_starters):
        with scratch() as folder:
            measure(folder)


if __name__ == "__main__":
    main()
