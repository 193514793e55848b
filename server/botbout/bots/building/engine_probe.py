"""Asks a program, in the sandbox, whether it is a UCI engine and which options it has."""

import re
from contextlib import ExitStack, suppress

import trio

from botbout.errors import HostError
from botbout.model.records import Program
from botbout.model.uci import EngineOption, read_options
from botbout.sandbox import Quota, Sandbox
from botbout.sandbox.box import CHUNK_BYTES, Box
from botbout.sandbox.stopwatch import Stopwatch

_DONE = re.compile(rb"^[ \t]*uciok\s", re.MULTILINE)
_MOST_BYTES = 4 * CHUNK_BYTES
_POLL_SECONDS = 0.02


async def engine_options(
    sandbox: Sandbox, program: Program, memory_mb: int, seconds: float = 30
) -> tuple[EngineOption, ...] | None:
    """None if it does not answer `uci` as an engine does."""
    try:
        with ExitStack() as stack:
            said = await _answer(sandbox.start(program, Quota(memory_mb), stack), seconds)
    except OSError as error:
        raise HostError(f"The machine failed to start a bot: {error}") from error
    return read_options(said.decode(errors="replace")) if _DONE.search(said) else None


async def _answer(box: Box, seconds: float) -> bytes:
    await box.wait_at_gate()
    box.open_gate()
    with suppress(BrokenPipeError):
        box.stdin.write(b"uci\n")
    said, stopwatch = b"", Stopwatch(seconds)
    while not (stopwatch.is_late(trio.current_time(), box.measure()) or box.excess):
        with trio.move_on_after(_POLL_SECONDS):
            await trio.lowlevel.wait_readable(box.stdout)
        chunk = box.stdout.read(CHUNK_BYTES)
        said += chunk or b""
        if chunk == b"" or len(said) > _MOST_BYTES or _DONE.search(said):
            break
    return said
