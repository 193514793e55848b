"""One running program: its pipes, its process group and its meter."""

import fcntl
import io
import os
import select
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from time import monotonic, monotonic_ns
from typing import Literal

import trio
from msgspec import Struct

from botbout.errors import HostError
from botbout.sandbox.launch import GATE_READY, MIB, Launch
from botbout.sandbox.log import Log
from botbout.sandbox.meter import Meter, Usage, host_oom_kills
from botbout.sandbox.scratch import ScratchExcess
from botbout.sandbox.stopwatch import Stopwatch, share_of_a_core

Excess = Literal["memory", "processes", ScratchExcess]

CHUNK_BYTES = 64 * 1024
_START_TRIES, _START_TRY_SECONDS = 30, 1  # in steps, so that a stall of ours uses up only one
_POLL_SECONDS = 0.02
_LEAST_SHARE = 0.2  # of a core. With a tenth, a program within its limit meets the backstop


class Finished(Struct, frozen=True):
    """How a program that was run to its end, such as a build, came out."""

    status: int
    stdout: bytes
    log: str
    stopped: Literal["time", "output", Excess] | None = None
    seconds: float = 0  # that it was charged


class Box:
    """A started sandbox, whose program waits at the gate. Closing `stack` kills and reaps it."""

    def __init__(self, launch: Launch, stack: ExitStack, log_kb: int) -> None:
        self._launch = launch
        self._killed = self._reaped = False
        self._host_oom_kills = host_oom_kills() if launch.watchdog else None
        self._log = Log(log_kb)
        self.paused = False
        self.excess: Excess | None = None
        self.peak_bytes = 0
        self._credible = Usage()
        self._group: int | None = None
        with ExitStack() as their_ends:
            stdin, self.stdin = _pipe(launch.uid, their_ends, stack, we_write=True)
            stdout, self.stdout = _pipe(launch.uid, their_ends, stack)
            stderr, self._stderr = _pipe(launch.uid, their_ends, stack)
            if sys.platform == "linux":
                with suppress(OSError):  # room for what it writes between two drains
                    fcntl.fcntl(stderr, fcntl.F_SETPIPE_SZ, MIB)
            self._spawn((stdin, stdout, stderr), stack)

    async def wait_at_gate(self) -> None:
        said = self.stdout.read(CHUNK_BYTES)
        if said is None and await wait_for_start(self.stdout):
            said = self.stdout.read(CHUNK_BYTES)
        if said == GATE_READY:
            if self._launch.scratch:
                self._meter.read()
                self._launch.scratch.find(self._meter.processes)
            return
        cause = " ".join(self.log().split()) or "it gave no reason"
        raise HostError(f"A sandbox failed to start: {cause}")

    def open_gate(self) -> None:
        try:
            self.stdin.write(b"\n")
        except BrokenPipeError:
            raise HostError("A sandbox ended before its program began.") from None

    def pause(self) -> None:
        if not self.paused:
            self.paused = True
            self._signal(signal.SIGSTOP)

    def resume(self) -> None:
        if self.paused:
            self.paused = False
            self._signal(signal.SIGCONT)

    def nudge(self) -> None:
        """Sends SIGURG, which a process ignores unless it has asked for it."""
        self._signal(signal.SIGURG)

    def kill(self) -> None:
        self._signal(signal.SIGKILL)
        self._killed = True

    def stop(self) -> None:
        """Kills it and reaps it. Until then, its zombies count against its user's processes."""
        if not self._reaped:
            self.kill()
            self._reap()
            self._reaped = True

    def exit_status(self) -> int | None:
        """As a shell gives it: 128 and the signal's number if it was killed. None while it runs."""
        status = self._poll()
        if status is None:
            return None
        by_itself = not self._killed
        self.kill()  # now, before its group's number can pass to another process
        if by_itself and abs(status) % 128 == signal.SIGKILL and self._host_ran_out():
            raise HostError("The machine ran out of memory and killed a bot.")
        if status < 0 and self._launch.own_processes and not self._out_of_memory():
            # The bot can't reach the process that we started, so somebody else did this.
            raise HostError(f"A sandbox was killed from outside, by signal {-status}.")
        return status if status >= 0 else 128 - status

    def until_exit(self, seconds: float) -> Iterator[None]:
        """Yields while it runs, until it has had that much time. The caller sleeps in between."""
        stopwatch = Stopwatch(seconds, since=self.measure())
        while self.exit_status() is None and not stopwatch.is_late(monotonic(), self.measure()):
            yield

    def measure(self) -> Usage:
        """What it has used. This also drains its stderr and sets `excess`."""
        # When its first process ends, the rest must too: they would be out of the meter's sight.
        self.exit_status()
        self._drain()
        usage = self._meter.read()
        self.peak_bytes = max(self.peak_bytes, usage.resident_bytes)
        self.excess = self.excess or self._find_excess(usage)
        if cgroup := self._launch.cgroup:
            return usage._replace(cpu_ns=cgroup.cpu_ns())
        if self.loses_children:  # any wait may be for one of them, so none is counted from now on
            return self._credible._replace(cpu_ns=usage.cpu_ns, awake=False)
        self._credible = usage
        return usage

    @property
    def loses_children(self) -> bool:
        """Whether it uses CPU time that can't be measured."""
        return self._launch.cgroup is None and self._meter.loses_children

    def release_scratch(self) -> None:
        """After it has failed. Raises HostError if the cause may be a disk that others filled."""
        if (scratch := self._launch.scratch) is not None:
            if not self.excess and scratch.was_denied(self.log()):
                raise HostError("The disk of the temporary folder is full. Free it, or set TMPDIR.")
            scratch.empty()

    def rule_out_overload(self) -> None:
        """At a backstop. Raises HostError if other programs may have kept this one from the CPU."""
        self.pause()  # so that it can't be the load itself
        if (share := share_of_a_core()) < _LEAST_SHARE:
            raise HostError(
                f"The machine is overloaded: a bot gets {share:.0%} of a core. "
                "End other programs, or lower --jobs."
            )

    def block_until(self, deadline_ns: int, *, is_sending: bool) -> None:
        """Holds up this thread until then, or until it reads what `is_sending`, or else writes.

        Its stderr is emptied as it fills, so that a flood does not block it.
        """
        poll = select.poll()
        if is_sending:
            poll.register(self.stdin, select.POLLOUT)
        else:
            poll.register(self.stdout, select.POLLIN)
        if self._drain():
            poll.register(self._stderr, select.POLLIN)
        poll.poll(max(0, deadline_ns - monotonic_ns()) / 1e6)

    def add_to_log(self, text: bytes) -> None:
        self._log.add(text)

    def log(self) -> str:
        return self.drained_log().text()

    def drained_log(self) -> Log:
        self._drain()
        return self._log

    async def run_to_end(self, seconds: float, max_output: int) -> Finished:
        await self.wait_at_gate()
        self.open_gate()
        self.stdin.close()
        output = bytearray()
        stopped: Literal["time", "output"] | None = None
        stopwatch = Stopwatch(seconds)
        while True:
            status = self.exit_status()
            is_late = stopwatch.is_late(trio.current_time(), self.measure())
            while len(output) <= max_output and (chunk := self.stdout.read(CHUNK_BYTES)):
                output += chunk
            if len(output) > max_output:
                stopped = "output"
            elif status is None and is_late:
                stopped = "time"
                if stopwatch.is_at_backstop:
                    self.rule_out_overload()
            if status is not None or stopped or self.excess:
                if status:
                    self.release_scratch()
                status = 128 + signal.SIGKILL if status is None else status
                cause = self.excess or stopped
                return Finished(status, bytes(output), self.log(), cause, stopwatch.charged)
            if chunk is None:
                with trio.move_on_after(_POLL_SECONDS):
                    await trio.lowlevel.wait_readable(self.stdout)
            else:  # it has closed stdout and is about to exit, or pretends to be
                await trio.sleep(_POLL_SECONDS / 10)

    def _spawn(self, pipes: Sequence[int], stack: ExitStack) -> None:
        launch = self._launch
        # Not trio's open_process: it spawns from a worker thread, and --die-with-parent
        # fires when that thread retires.
        self._process = subprocess.Popen(
            launch.argv,
            stdin=pipes[0],
            stdout=pipes[1],
            stderr=pipes[2],
            cwd=launch.cwd,
            env=launch.env,
            preexec_fn=launch.before_exec,
            start_new_session=True,
        )
        self._group = self._process.pid
        stack.callback(self.stop)
        if sys.platform == "linux":
            tie_to_our_life(self._group, stack)
        if launch.waits_for_tie:
            self.stdin.write(b"\n")
        self._meter = Meter(self._group, stack)

    def _poll(self) -> int | None:
        return self._process.poll()

    def _reap(self) -> None:
        reap_group(self._process)

    def _find_excess(self, usage: Usage) -> Excess | None:
        if self._out_of_memory():
            return "memory"
        if quota := self._launch.watchdog:
            limit = quota.memory_mb * MIB
            if usage.resident_bytes > limit and self._meter.holds_more_than(limit):
                return "memory"
            # Where the kernel holds this limit, a count above it comes from tasks that just ended.
            shared_uid = self._launch.uid is None and not self._launch.own_processes
            if shared_uid and usage.tasks > quota.processes:
                return "processes"
        scratch = self._launch.scratch
        return scratch.excess(self._meter.processes) if scratch else None

    def _out_of_memory(self) -> bool:
        return self._launch.cgroup is not None and self._launch.cgroup.out_of_memory()

    def _host_ran_out(self) -> bool:
        return self._host_oom_kills is not None and host_oom_kills() > self._host_oom_kills

    def _drain(self) -> bool:
        """Gives False once its stderr is closed."""
        for _ in range(MIB // CHUNK_BYTES):
            if not (chunk := self._stderr.read(CHUNK_BYTES)):
                return chunk is None
            self._log.add(chunk)
        return True

    def _signal(self, number: int) -> None:
        if self._group and not self._killed:
            # macOS answers EPERM for a group that holds only zombies.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._group, number)


async def wait_for_start(source: io.FileIO | socket.socket) -> bool:
    """Waits until a sandbox that is starting has something to say. Gives False if it never has."""
    for _ in range(_START_TRIES):
        with trio.move_on_after(_START_TRY_SECONDS):
            await trio.lowlevel.wait_readable(source)
            return True
    return False


def reap_group(leader: subprocess.Popen[bytes]) -> None:
    leader.wait()
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-leader.pid, 0)


def _pipe(
    uid: int | None, theirs: ExitStack, ours: ExitStack, *, we_write: bool = False
) -> tuple[int, io.FileIO]:
    """The program's end, and our end, which never blocks."""
    read_end, write_end = os.pipe()
    their_end, our_end = (read_end, write_end) if we_write else (write_end, read_end)
    theirs.callback(os.close, their_end)
    file = ours.enter_context(io.FileIO(our_end, "w" if we_write else "r"))
    os.set_blocking(our_end, False)
    if uid is not None:
        os.fchown(their_end, uid, uid)  # or it could not open /dev/stdin and /dev/stderr
    return their_end, file


def tie_to_our_life(group: int, stack: ExitStack) -> None:
    """Has the kernel kill the process group when this process dies, even by `kill -9`.

    When one end of a pipe closes, the other end's owner gets the signal that was set for it. We
    hold both ends, and arm both, since either may be closed first. A namespace's pid 1 ignores a
    signal that is sent this way, so bubblewrap's needs --die-with-parent too.
    """
    for end in os.pipe():
        stack.callback(os.close, end)
        fcntl.fcntl(end, fcntl.F_SETPIPE_SZ, 1)  # a user's pipes have one allowance between them
        fcntl.fcntl(end, fcntl.F_SETOWN, -group)
        fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)
