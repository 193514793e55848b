"""Runs a game's program where no match is being played: for a replay, a starter or a check."""

import atexit
import os
import threading
from collections import defaultdict
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from botbout.bots import Builder
from botbout.errors import HostError
from botbout.games.loading import trust
from botbout.games.loading.copies import hidden_from_bots
from botbout.games.programs.hosting import Dialogue, Hosting, remember_hosting
from botbout.model.records import GameRef, Level, Program
from botbout.referee.game_pool import Lease, end_game_processes
from botbout.runners.game_programs import build_game
from botbout.sandbox import Sandbox
from botbout.sandbox.levels import SandboxUnavailable, enter_sandbox
from botbout.support.threads import run_in_own_thread

_Key = tuple[str, Hosting]  # the first is a digest

_built: dict[_Key, tuple[Sandbox, Program]] = {}
_locks: dict[_Key, threading.Lock] = defaultdict(threading.Lock)


def open_dialogue(game: GameRef, hosting: Hosting) -> Dialogue:
    if hosting.sandbox == "none" and not trust.was_run(game):
        hosting = hosting._replace(sandbox=None)
    with _locks[key := (game.digest, hosting)]:
        if key not in _built:
            _built[key] = run_in_own_thread(partial(_build, game, hosting))
            remember_hosting(game)
    return Lease(*_built[key])


def workspaces() -> list[Path]:
    """They hold the games' private files."""
    return [Path(sandbox.workspace) for sandbox, _ in list(_built.values())]


async def _build(game: GameRef, hosting: Hosting) -> tuple[Sandbox, Program]:
    with ExitStack() as stack:
        sandbox = await _sandbox_for(game, hosting.sandbox, stack)
        builder = Builder(sandbox, dict(hosting.runtimes), hosting.packages)
        program = await build_game(builder, game, hosting.entry_point)
        stack.callback(end_game_processes, sandbox.workspace)
        atexit.register(_close_unless_forked, stack.pop_all(), os.getpid())
    return sandbox, program


async def _sandbox_for(game: GameRef, level: Level | None, stack: ExitStack) -> Sandbox:
    # Containers keep an application and its data in /usr/src.
    private = [Path("/usr/src"), *hidden_from_bots(game)]
    try:
        return await enter_sandbox(stack, level, private)
    except SandboxUnavailable as error:
        if level is None and trust.was_run(game):
            return await enter_sandbox(stack, "none", private)
        raise HostError(
            f"The game is a program, and the sandbox does not work here ({error.reason}). "
            "`botbout doctor` gives the fix. If you trust the game, allow it to run without one: "
            "give botbout check-game its folder and --sandbox none, or add --trust-game."
        ) from None


def _close_unless_forked(stack: ExitStack, owner: int) -> None:
    if os.getpid() == owner:
        stack.close()
