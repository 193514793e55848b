"""The referee's end of a kept sandbox: its parent, and the box of a match that is forked there.

`parent_main.py` is the other end.
"""

import marshal
import os
import select
import signal
import socket
import struct
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from botbout.errors import HostError
from botbout.model.records import Program
from botbout.sandbox import bubblewrap
from botbout.sandbox.box import CHUNK_BYTES, Box, reap_group, tie_to_our_life, wait_for_start
from botbout.sandbox.cgroups import Cgroup
from botbout.sandbox.config import SandboxConfig
from botbout.sandbox.launch import GATE_READY, MIB, Launch, Quota, environment
from botbout.sandbox.memory import Census
from botbout.sandbox.meter import Meter, Usage
from botbout.sandbox.scratch import OwnMount
from botbout.sandbox.visible import DEVICES
from botbout.support.files import as_utf8

_MAIN = Path(__file__).with_name("parent_main.py")
_MARSHAL_VERSION = 4  # every Python that can run a parent reads it
_ENDING_MS = 30_000
_CREDENTIALS = struct.Struct("iII")


class Parent:
    """One bot's kept sandbox, which serves one match at a time. Closing `stack` ends it."""

    def __init__(
        self, config: SandboxConfig, program: Program, quota: Quota, stack: ExitStack
    ) -> None:
        self._config, self._program, self._quota = config, program, quota
        self._forking = program.forking if program.can_fork else None
        self._launch = self._recipe(stack)
        self._line, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        stack.enter_context(self._line)
        with theirs:
            self._process = subprocess.Popen(
                self._launch.argv,
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=theirs.fileno(),
                cwd="/",
                env=self._launch.env,
                start_new_session=True,
            )
        stack.callback(self.kill)
        tie_to_our_life(self._process.pid, stack)
        self._pid = self.size_bytes = 0
        self.preloading_ns = 0
        self._has_child = False

    async def warm_up(self) -> None:
        """Raises HostError if the sandbox can't be kept."""
        self._line.send(b"\n")
        await self._hear(GATE_READY)
        self._line.send(b"\n")
        paths = sorted(self._program.runtime_paths)
        settings = {
            "uid": self._launch.uid,
            "devices": [os.fsencode(device) for device in DEVICES],
            "scratch_bytes": self._quota.scratch_mb * MIB,
            "under_scratch": [os.fsencode(path) for path in paths if path.startswith("/tmp/")],
            "preload": self._forking.preload if self._forking else (),
        }
        self._line.send(marshal.dumps(settings, _MARSHAL_VERSION))
        cpu_ns = int(await self._hear(b"warm "))
        with ExitStack() as stack:
            (meter := Meter(self._process.pid, stack)).read()
        *_, self._pid = meter.processes
        self.size_bytes = Census(careful=True).whole_bytes(self._pid)
        if self._forking:
            self.preloading_ns = cpu_ns
            # A page that the bot then changes counts twice, so a close case is judged cold.
            if 2 * self.size_bytes > self._quota.memory_mb * MIB:
                raise HostError("What the bot imports takes over half of its memory.")

    async def start(self, program: Program, stack: ExitStack) -> Box:
        """Closing `stack` kills the match's processes, and removes all that it used."""
        quota, cgroup = self._quota, None
        if home := self._config.cgroups:
            memory = quota.memory_mb * MIB - (self.size_bytes if self._forking else 0)
            cgroup = Cgroup(home, memory, quota.processes + 1, stack)
        launch = Launch(
            [as_utf8(word) for word in program.command],
            environment(program, "/tmp"),
            uid=self._launch.uid,
            cgroup=cgroup,
            watchdog=None if cgroup else quota,
            scratch=None if cgroup else OwnMount(quota.files, stack),
            own_processes=1,
        )
        box = _ForkedBox(self, launch, stack, quota.log_kb)
        await box.wait_for_fork(self._pid if self._forking else None, stack)
        return box

    def fork(self, match: socket.socket) -> None:
        self._has_child = True
        socket.send_fds(self._line, [b"f"], [match.fileno()])

    def reap(self) -> None:
        """Returns once every process of the match is gone, if need be with the whole sandbox."""
        with suppress(OSError):
            self._line.send(b"r")
            (poll := select.poll()).register(self._line, select.POLLIN)
            if poll.poll(_ENDING_MS) and self._line.recv(CHUNK_BYTES) == b"gone":
                self._has_child = False
                return
        self.kill()

    @property
    def is_as_new(self) -> bool:
        """Whether the last match is shown to have left nothing."""
        with suppress(OSError):
            return not (self._has_child or self._has_sockets())
        return False

    def kill(self) -> None:
        if self._process.returncode is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            reap_group(self._process)

    def _recipe(self, stack: ExitStack) -> Launch:
        """The parent holds a capability, so nothing that the bot chose is in its environment."""
        files = {"main.py": str(_MAIN), "filter": str(self._config.filter_file(False))}
        if self._forking:
            python = self._forking.interpreter
            env = environment(self._program, "/tmp")
        else:
            files["python"] = sys.base_prefix
            name = f"python{sys.version_info.major}.{sys.version_info.minor}"
            python = (f"/parent/python/bin/{name}", "-I", "-S", "-B")
            env = {"LD_LIBRARY_PATH": "/parent/python/lib"}
        command = (*python, "/parent/main.py")
        return bubblewrap.launch_parent(
            self._config, self._program, self._quota, stack, command, env, files
        )

    async def _hear(self, expected: bytes) -> bytes:
        """The rest of a message that must begin so."""
        said = self._line.recv(CHUNK_BYTES) if await wait_for_start(self._line) else b""
        if not said.startswith(expected):
            raise HostError(f"A sandbox can't be kept: {said.decode(errors='replace')}")
        return said.removeprefix(expected)

    def _has_sockets(self) -> bool:
        """Those that were sent through each other outlive their processes for a while."""
        with open(f"/proc/{self._pid}/net/unix", "rb", buffering=0) as table:
            return table.read(CHUNK_BYTES).count(b"\n") != 1  # its heading


class _ForkedBox(Box):
    """Its first process is the pid 1 of a new namespace, and a child of the parent."""

    def __init__(self, parent: Parent, launch: Launch, stack: ExitStack, log_kb: int) -> None:
        self._parent, self._preloading_ns = parent, 0
        self._status: int | None = None
        super().__init__(launch, stack, log_kb)

    async def wait_for_fork(self, shares_memory_with: int | None, stack: ExitStack) -> None:
        said, extras = b"", {}
        if await wait_for_start(self._line):
            room = socket.CMSG_SPACE(_CREDENTIALS.size) + socket.CMSG_SPACE(4)
            said, given, _, _ = self._line.recvmsg(CHUNK_BYTES, room, socket.MSG_CMSG_CLOEXEC)
            extras = {kind: data for _, kind, data in given}
        if said != b"forked" or not extras.get(socket.SCM_RIGHTS):
            raise HostError(f"A kept sandbox failed to fork: {self.log()}")
        scratch = int.from_bytes(extras[socket.SCM_RIGHTS], sys.byteorder)
        if isinstance(self._launch.scratch, OwnMount):
            self._launch.scratch.hold(scratch)
        else:
            os.close(scratch)
        self._group = _CREDENTIALS.unpack(extras[socket.SCM_CREDENTIALS])[0]
        self._meter = Meter(self._group, stack, is_forked=True, parent=shares_memory_with)
        self._line.setblocking(False)

    def open_gate(self) -> None:
        self._preloading_ns = self._parent.preloading_ns  # it is charged as if it had done that
        super().open_gate()

    def measure(self) -> Usage:
        usage = super().measure()
        return usage._replace(cpu_ns=usage.cpu_ns + self._preloading_ns)

    def _spawn(self, pipes: Sequence[int], stack: ExitStack) -> None:
        launch = self._launch
        self._line, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        stack.enter_context(self._line)
        self._line.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)  # to learn its pid
        command = [os.fsencode(word) for word in launch.argv]
        env = {os.fsencode(name): os.fsencode(value) for name, value in launch.env.items()}
        order = marshal.dumps((os.sched_getaffinity(0), command, env), _MARSHAL_VERSION)
        with theirs, ExitStack() as opened:
            cgroups = launch.cgroup.open_to_join(opened) if launch.cgroup else []
            socket.send_fds(self._line, [order], [*pipes, *cgroups])
            self._parent.fork(theirs)
        stack.callback(self.stop)

    def _poll(self) -> int | None:
        if self._status is None:
            with suppress(BlockingIOError):
                said = self._line.recv(1)
                self._status = said[0] if said else -signal.SIGKILL
        return self._status

    def _reap(self) -> None:
        if self._group is None:
            self._parent.kill()
        else:
            self._parent.reap()
