"""The web process's side of the engine: it starts it, starts it again, and stops it."""

import subprocess
import sys
from contextlib import suppress

import msgspec
import trio
from msgspec import Struct

from botbout.errors import HostError, InputError
from botbout.records import Level
from botbout.runners.link import Receiver
from botbout.sandbox import cgroups
from botbout.text import printable
from botbout.web.options import Options

_CLEAN_UP_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 30


class Greeting(Struct):
    sandbox: Level | None = None  # set if it has started
    failure: str = ""
    by_host: bool = True


class Supervisor:
    def __init__(self, options: Options) -> None:
        self._options = options
        self.sandbox: Level | None = None
        """The level at which bots run, or None while the engine is down."""

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        """Raises if the engine can't start the first time. After that it never gives up."""
        if sys.platform == "linux" and self._options.sandbox in (None, "full"):
            # A delegated cgroup can be made ready only by a process that is still alone in it.
            with suppress(HostError, OSError):
                cgroups.find_home()
        ever_started, pause = False, 0.5
        while True:
            began = trio.current_time()
            try:
                engine = await _spawn()
                try:
                    heard = await self._introduce(engine)
                    if not ever_started:
                        ever_started = True
                        task_status.started()
                    last_words = await heard.receive()
                finally:
                    self.sandbox = None
                    await _stop(engine)
                cause = last_words.failure if last_words else f"Status {engine.returncode}."
            except (HostError, InputError) as error:
                if not ever_started:
                    raise
                cause = str(error)
            lasted = trio.current_time() - began > _LONGEST_PAUSE_SECONDS
            pause = 1 if lasted else min(2 * pause, _LONGEST_PAUSE_SECONDS)
            notice = f"The engine stopped. {cause} It starts again in {pause:.0f} s."
            print(printable(notice), file=sys.stderr)
            await trio.sleep(pause)

    async def _introduce(self, engine: trio.Process) -> Receiver[Greeting]:
        assert engine.stdin and engine.stdout
        with suppress(trio.BrokenResourceError):
            # Not as arguments, where anyone on the machine could read the database's password.
            await engine.stdin.send_all(msgspec.json.encode(self._options) + b"\n")
        heard = Receiver(engine.stdout, Greeting)
        greeting = await heard.receive() or Greeting(failure="The engine ended as it started.")
        if greeting.sandbox is None:
            raise (HostError if greeting.by_host else InputError)(greeting.failure)
        self.sandbox = greeting.sandbox
        return heard


async def _spawn() -> trio.Process:
    try:
        # Its own session keeps Ctrl-C from it: it is told to stop by the closing of its stdin.
        return await trio.lowlevel.open_process(
            [sys.executable, "-P", "-m", "botbout.web.engine"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
    except OSError as error:
        raise HostError(f"The engine failed to start: {error}.") from error


async def _stop(engine: trio.Process) -> None:
    assert engine.stdin and engine.stdout
    with trio.CancelScope(shield=True):
        await engine.stdin.aclose()
        with trio.move_on_after(_CLEAN_UP_SECONDS):
            await engine.wait()
        engine.kill()
        await engine.wait()
        await engine.stdout.aclose()
