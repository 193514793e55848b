"""Really tries the sandbox's guards, on bait that is made for the purpose."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from botbout.bots import Builder, pack
from botbout.games.registry import DEFAULT_GAME
from botbout.model.records import Program
from botbout.sandbox import Quota, Sandbox, WarmSandboxes


class GuardResult(Struct, omit_defaults=True):
    """Whether one guard held."""

    attempt: str  # what a bot must not be able to do
    status: Literal["held", "failed"]
    detail: str = ""


async def try_guards(sandbox: Sandbox, builder: Builder) -> list[GuardResult]:
    program = await _build_attempts(builder)
    results = []
    with _bait() as (file, pid), WarmSandboxes() as warm:
        for attempt, (action, target, memory_mb) in {
            "read a host file": ("read_file", file, 512),
            "change a host file": ("write_file", file, 512),
            "open a socket": ("open_socket", "-", 512),
            "read another process's environment": ("read_environment", pid, 512),
            "signal another process": ("signal_process", pid, 512),
            "choose its own core": ("leave_core", "-", 512),
            "slip away from its process group": ("leave_group", "-", 512),
            "hold root's rights": ("be_root", "-", 512),
            "pass its memory limit": ("take_memory", "128", 64),
            "start more than 64 processes": ("start_processes", "80", 512),
            "write more than 64 MiB of scratch": ("fill_scratch", "70", 512),
        }.items():
            env = program.env | {"ATTEMPT": action, "TARGET": target}
            end = await warm.run(sandbox, replace(program, env=env), Quota(memory_mb), seconds=30)
            said = end.stdout.decode().splitlines()
            ended_by_us = said == ["trying"] and end.stopped in ("memory", "processes")
            if said == ["trying", "stopped"] or ended_by_us:
                results.append(GuardResult(attempt, "held"))
            else:
                broke = "" if "got through" in said else f"the check did not run: {end.log[-300:]}"
                results.append(GuardResult(attempt, "failed", broke))
    return results


async def why_starts_are_cold(sandbox: Sandbox, builder: Builder) -> str:
    """Starts a Python bot as a match would. Gives "" if that start was warm."""
    program = await _build_attempts(builder)
    with WarmSandboxes() as warm:
        await warm.run(sandbox, program, Quota(), seconds=30)
    return " ".join(warm.why_cold.split())


async def _build_attempts(builder: Builder) -> Program:
    bundle = pack(Path(__file__).with_name("attempts.py"))
    return await builder.build(bundle.data, DEFAULT_GAME, Quota().memory_mb)


@contextmanager
def _bait() -> Iterator[tuple[str, str]]:
    """A file that anyone may write, and the id of a process that only waits."""
    with (
        tempfile.NamedTemporaryFile(prefix="botbout-bait-") as file,
        subprocess.Popen(["/bin/sh", "-c", "read _"], stdin=subprocess.PIPE, env={}) as process,
    ):
        os.chmod(file.name, 0o666)
        yield file.name, str(process.pid)
