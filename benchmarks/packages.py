"""What a class's shared requirement costs: the disk for 60 bots, and the network a second time."""

import os
import time
from pathlib import Path

import trio

from benchmarks.measuring import scratch, verdict
from botbout.admission.settings import Settings, agree_terms
from botbout.bots import pack
from botbout.runners.machine import open_machine

_BOTS = 60
_BOT = """import numpy

def choose_move(view):  # student {}
    return "RPS"[numpy.random.randint(3)]
"""


def _disk_bytes(*folders: Path) -> int:
    """Each file once, however many names it has. uv's own copy is no bot's."""
    paths = (path for folder in folders for path in folder.rglob("*") if path.name != "uv")
    return sum({(each := path.lstat()).st_ino: each.st_blocks * 512 for path in paths}.values())


async def _admit(bots: list[Path], cache: Path) -> tuple[int, float]:
    """The disk that the cache and the workspace take, and the seconds."""
    terms, began = agree_terms(Settings(game="rps")), time.perf_counter()
    async with open_machine(None, {}, []) as machine:
        for bot in bots:
            (lock,) = (await machine.admit(pack(bot), terms)).environment.locks
            assert lock.packages and not lock.left_out
        seconds = time.perf_counter() - began
        return _disk_bytes(cache, Path(machine.sandbox.workspace)), seconds


def main() -> None:
    with scratch() as folder:
        bots = [folder / f"student{number}" for number in range(_BOTS)]
        for number, bot in enumerate(bots):
            bot.mkdir()
            (bot / "bot.py").write_text(_BOT.format(number))
            (bot / "requirements.txt").write_text("numpy==2.2.6\n")
        usual, figures = dict(os.environ), []
        try:
            for some in (bots[:1], bots):
                os.environ["XDG_CACHE_HOME"] = str(cache := folder / f"cache{len(some)}")
                figures.append(trio.run(_admit, some, cache))
            # No fetch could succeed now, and one would end the benchmark.
            os.environ["UV_DEFAULT_INDEX"] = "file:///nowhere"
            figures.append(trio.run(_admit, bots, cache))
        finally:
            os.environ.clear()
            os.environ.update(usual)
    for title, (size, seconds) in zip(
        ("One bot", "60 bots", "Again, with no registry"), figures, strict=True
    ):
        print(f"{title}: {size / 2**20:.1f} MiB, admitted in {seconds:.1f} s")
    verdict("the disk of 60, beside one", figures[1][0] / figures[0][0], most=1.5)


if __name__ == "__main__":
    main()
