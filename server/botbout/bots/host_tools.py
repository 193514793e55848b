"""Asks the organiser's own tools, outside the sandbox, about themselves and their settings."""

import os
import subprocess
from collections.abc import Mapping

from botbout.errors import HostError

ASKING_SECONDS = 30


def run_on_host(
    *command: str, env: Mapping[str, str | None] | None = None
) -> subprocess.CompletedProcess[bytes]:
    """`env` changes variables, and None unsets one."""
    from botbout.support.children import child_environment  # `botbout new` must not load trio

    variables = {**child_environment(), **(env or {})}
    # Not in the present folder: it may be a bot's, with a rust-toolchain.toml that names a program
    # to run, or an .npmrc that names a registry.
    return subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        cwd="/",
        env={name: value for name, value in variables.items() if value is not None},
        timeout=ASKING_SECONDS,
    )


def setting_of(*command: str, env: Mapping[str, str | None] | None = None) -> str:
    """What it prints. Raises HostError, without its words, which may hold credentials."""
    try:
        done = run_on_host(*command, env=env)
        done.check_returncode()
    except (OSError, subprocess.SubprocessError):
        shown = " ".join([os.path.basename(command[0]), *command[1:3]])
        raise HostError(f"`{shown}` fails on this machine") from None
    return os.fsdecode(done.stdout)
