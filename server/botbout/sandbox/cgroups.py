"""A cgroup for each bot, on v1 or v2: a hard memory total, a task limit and exact CPU time."""

import errno
import os
import re
import secrets
import shlex
import signal
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from msgspec import Struct

from botbout.errors import HostError
from botbout.sandbox.meter import process_status

_V1_CONTROLLERS = ("memory", "pids", "cpuacct", "cpu")
_V2_NEEDED = {"memory", "pids"}
_OUR_NAME = re.compile(r"botbout-(\d+)-[0-9a-f]+")
_SYSTEMD = Path("/run/systemd/system")
_REFEREE_LEAF = "botbout-referee"


class CgroupHome(Struct, frozen=True):
    """The folders in which bots' cgroups are made, by controller. On v2 they are all one."""

    version: int
    folders: dict[str, str]


def find_home() -> CgroupHome:
    own = _own_cgroups(Path("/proc/self"))
    if all(controller in own for controller in _V1_CONTROLLERS):
        folders = {controller: str(own[controller][0]) for controller in _V1_CONTROLLERS}
        if all(os.access(folder, os.W_OK) for folder in folders.values()):
            return CgroupHome(1, folders)
    elif "" in own and (folder := _delegated_folder(*own[""])):
        return CgroupHome(2, dict.fromkeys(_V1_CONTROLLERS, str(folder)))
    raise HostError("no cgroup with the memory and pids controllers is delegated to botbout")


def sweep(home: CgroupHome) -> None:
    """Removes the cgroups of killed referees, if they hold nothing or only a stranded process."""
    for folder in set(home.folders.values()):
        for entry in Path(folder).iterdir():
            if (ours := _OUR_NAME.fullmatch(entry.name)) and not _is_running(ours[1]):
                with suppress(OSError):
                    if stranded := _stranded_process(entry):
                        os.kill(stranded, signal.SIGKILL)
                        _remove(str(entry))
                    else:
                        entry.rmdir()


class Cgroup:
    """One program's cgroup, which is removed when `stack` closes."""

    def __init__(self, home: CgroupHome, memory_bytes: int, tasks: int, stack: ExitStack) -> None:
        name = f"botbout-{os.getpid()}-{secrets.token_hex(4)}"
        folders = {controller: f"{parent}/{name}" for controller, parent in home.folders.items()}
        self._folders = sorted(set(folders.values()))
        self._v1 = home.version == 1
        self._memory, self._memory_bytes = Path(folders["memory"]), memory_bytes
        for folder in self._folders:
            os.mkdir(folder)
            stack.callback(_remove, folder)
        _write(f"{folders['pids']}/pids.max", tasks)
        limit, swap = (
            ("limit_in_bytes", "memsw.limit_in_bytes") if self._v1 else ("max", "swap.max")
        )
        _write(f"{self._memory}/memory.{limit}", memory_bytes)
        with suppress(FileNotFoundError):  # a kernel that does not count swap
            _write(f"{self._memory}/memory.{swap}", memory_bytes if self._v1 else 0)
        cpu, events = ("cpuacct.usage", "oom_control") if self._v1 else ("cpu.stat", "events")
        self._cpu = _keep_open(f"{folders['cpuacct']}/{cpu}", stack)
        self._events = _keep_open(f"{self._memory}/memory.{events}", stack)

    def join_script(self) -> str:
        """Shell commands with which a process moves itself in."""
        return "".join(f"echo 0 >{shlex.quote(each)} && " for each in self._member_lists())

    def open_to_join(self, stack: ExitStack) -> list[int]:
        """Descriptors with which a process moves itself in, by writing 0 to each."""
        return [_keep_open(each, stack, os.O_WRONLY) for each in self._member_lists()]

    def _member_lists(self) -> list[str]:
        # On v1, a thread that moves only itself skips a machine-wide lock that takes milliseconds.
        return [f"{each}/{'tasks' if self._v1 else 'cgroup.procs'}" for each in self._folders]

    def cpu_ns(self) -> int:
        text = os.pread(self._cpu, 4096, 0)
        return int(text) if self._v1 else 1000 * _counters(text)[b"usage_usec"]

    def out_of_memory(self) -> bool:
        events = _counters(os.pread(self._events, 4096, 0))
        if not events.get(b"oom_kill"):
            return False
        if self._v1:
            peak = int((self._memory / "memory.max_usage_in_bytes").read_text())
            own_doing = peak > 0.9 * self._memory_bytes
        else:
            own_doing = events[b"oom"] > 0
        if not own_doing:
            raise HostError("The machine ran out of memory and killed a bot that was in its limit.")
        return True


def _own_cgroups(proc: Path) -> dict[str, tuple[Path, Path]]:
    """This process's cgroup folder and its mount point, by v1 controller, or under "" for v2."""
    paths = {}
    for line in (proc / "cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        paths.update(dict.fromkeys(controllers.split(","), Path(path)))
    found = {}
    for line in (proc / "mountinfo").read_text(errors="replace").splitlines():
        mount, _, filesystem = line.partition(" - ")
        kind, *_, options = filesystem.split()
        root, point = mount.split()[3:5]
        for controller in {"cgroup": options.split(","), "cgroup2": [""]}.get(kind, []):
            if controller in paths and paths[controller].is_relative_to(root):
                found[controller] = (point / paths[controller].relative_to(root), Path(point))
    return found


def _delegated_folder(own: Path, mount: Path) -> Path | None:
    """Our own v2 cgroup, if it is ours to manage and can pass on the controllers that we need."""
    home = own.parent if own.name == _REFEREE_LEAF else own
    if not os.access(home / "cgroup.procs", os.W_OK) or not _is_ours(home.relative_to(mount)):
        return None
    with suppress(OSError):
        # Our ancestors, such as make, may be moved with us, but no stranger.
        if (members := _words(home / "cgroup.procs")) <= _our_line():
            _make_room(home, members)
    return home if _words(home / "cgroup.subtree_control") >= _V2_NEEDED else None


def _is_ours(cgroup: Path) -> bool:
    """Under systemd, only a unit with Delegate=yes may write in its cgroup, even as root."""
    if not _SYSTEMD.exists():
        return True
    units = [part for part in cgroup.parts if part.endswith((".service", ".scope"))]
    if not units or units[-1].startswith("user@"):  # that one is delegated to the user's systemd
        return False
    manager = "--user" if units[0].startswith("user@") else "--system"
    command = ["systemctl", manager, "show", "--property=Delegate", "--value", "--", units[-1]]
    with suppress(OSError, subprocess.SubprocessError):
        return subprocess.run(command, capture_output=True, timeout=10).stdout.strip() == b"yes"
    return False


def _make_room(own: Path, members: set[str]) -> None:
    """A v2 cgroup can't both hold a process and pass controllers on, so we move into a leaf."""
    offered = _words(own / "cgroup.controllers")
    if offered >= _V2_NEEDED:
        (own / _REFEREE_LEAF).mkdir(exist_ok=True)
        for pid in members:
            _write(f"{own}/{_REFEREE_LEAF}/cgroup.procs", pid)
        wanted = sorted(offered & {*_V2_NEEDED, "cpu"})
        _write(f"{own}/cgroup.subtree_control", " ".join(f"+{name}" for name in wanted))


def _our_line() -> set[str]:
    """This process and its ancestors."""
    line = [str(os.getpid())]
    while (parent := process_status(f"/proc/{line[-1]}")[1].decode()) != "0":
        line.append(parent)
    return set(line)


def _stranded_process(cgroup: Path) -> int | None:
    """Bubblewrap's pid 1, if it is alone. It waits for ever if its monitor died as it started.

    Anything else may be the live sandbox of a referee in another pid namespace.
    """
    members = _words(cgroup / "cgroup.procs")
    if len(members) != 1:
        return None
    (pid,) = members
    status = Path(f"/proc/{pid}/status").read_bytes()
    return int(pid) if re.search(rb"^NSpid:(\t\d+)+\t1$", status, re.MULTILINE) else None


def _is_running(pid: str) -> bool:
    try:
        return process_status(f"/proc/{pid}")[0] != b"Z"
    except OSError:
        return False


def _words(path: Path) -> set[str]:
    return set(path.read_text().split())


def _counters(text: bytes) -> dict[bytes, int]:
    words = text.split()
    return dict(zip(words[::2], map(int, words[1::2]), strict=True))


def _write(path: str, value: int | str) -> None:
    descriptor = os.open(path, os.O_WRONLY)
    try:
        os.write(descriptor, str(value).encode())
    finally:
        os.close(descriptor)


def _keep_open(path: str, stack: ExitStack, mode: int = os.O_RDONLY) -> int:
    descriptor = os.open(path, mode)
    stack.callback(os.close, descriptor)
    return descriptor


def _remove(folder: str) -> None:
    # The kernel lets go of a reaped process a moment later. After that it is left to `sweep`.
    for _ in range(200):
        try:
            return os.rmdir(folder)
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
            time.sleep(0.005)
    return None
