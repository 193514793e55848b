"""The `full` and `namespaces` levels: bubblewrap and seccomp, with a cgroup or a watchdog."""

import os
import shlex
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from botbout.errors import HostError
from botbout.model.records import Program
from botbout.sandbox import linux
from botbout.sandbox.bwrap_version import limits_tmpfs
from botbout.sandbox.cgroups import Cgroup
from botbout.sandbox.claims import claim_uid
from botbout.sandbox.config import SandboxConfig
from botbout.sandbox.launch import MIB, Launch, Quota, environment, limited_gate
from botbout.sandbox.scratch import HostFolder, OwnMount, Scratch
from botbout.sandbox.visible import DEVICES
from botbout.sandbox.workspace import new_scratch

_OWN_PROCESSES = 2  # bubblewrap's monitor, and its pid 1
_ISOLATION = (
    "--die-with-parent",
    *("--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-cgroup-try"),
    *("--unshare-uts", "--hostname", "sandbox"),
)
_LINKS = {
    "/dev/fd": "/proc/self/fd",
    "/dev/stdin": "/proc/self/fd/0",
    "/dev/stdout": "/proc/self/fd/1",
    "/dev/stderr": "/proc/self/fd/2",
    "/dev/shm": "/tmp",  # one mount, so one size limit
}


def set_up(config: SandboxConfig) -> None:
    from botbout.sandbox.seccomp import write_filters  # workers never need libseccomp

    if not limits_tmpfs(_installed("bwrap")):
        _mount_point(config).mkdir(exist_ok=True)
    write_filters(config, host_files=False, signals=True)


def launch(config: SandboxConfig, program: Program, quota: Quota, stack: ExitStack) -> Launch:
    linux.adopt_orphans()  # bubblewrap's pid 1 outlives its parent
    uid = claim_uid(stack)
    cgroup = None
    if config.cgroups:
        tasks = quota.processes + _OWN_PROCESSES
        cgroup = Cgroup(config.cgroups, quota.memory_mb * MIB, tasks, stack)
    # If we died as bubblewrap started, its child would wait for ever. Hence the first `read`.
    # Bubblewrap's own processes hold on to descriptors 0 and 1, which would hide that a bot has
    # closed them. So the pipes travel as 3 and 4.
    outside = (
        "read -r _ || exit; "
        f'{cgroup.join_script() if cgroup else ""}exec "$@" 3<&0 4>&1 </dev/null >/dev/null '
        f"5<{shlex.quote(str(config.filter_file(quota.building, quota.sockets)))}"
    )
    # Setting the program's variables here keeps them from the steps that hold privileges.
    variables = (f"{name}={value}" for name, value in environment(program, "/tmp").items())
    # In a user namespace pid 1 has the bot's uid, and so counts against its RLIMIT_NPROC.
    gate = limited_gate(program, quota, quota.processes + (uid is None))
    inside = f"exec <&3 >&4 3<&- 4>&-; export {shlex.join(variables)}; {gate}"
    argv = [
        *("/bin/sh", "-c", outside, "sh", *_bwrap_with_scratch(config, quota, uid)),
        *("--seccomp", "5", *_ISOLATION),
        *_mounts(config, program),
        *_become(uid),
        *("/bin/sh", "-c", inside, "sh", *program.command),
    ]
    scratch: Scratch | None = None  # a cgroup counts files as memory
    if quota.scratch_folder:
        folder = new_scratch(config.workspace, uid, stack, quota.scratch_folder)
        scratch = HostFolder(folder, quota.scratch_mb * MIB, quota.files)
    elif not cgroup:
        scratch = OwnMount(quota.files, stack)
    return Launch(
        argv,
        {"PATH": "/usr/bin:/bin"},
        uid=uid,
        cgroup=cgroup,
        watchdog=None if cgroup else quota,
        scratch=scratch,
        waits_for_tie=True,
        own_processes=_OWN_PROCESSES,
    )


def _bwrap_with_scratch(config: SandboxConfig, quota: Quota, uid: int | None) -> Iterator[str]:
    """Bubblewrap, and the flags that give it a /tmp of limited size."""
    bwrap, size, point = _installed("bwrap"), quota.scratch_mb * MIB, _mount_point(config)
    if quota.scratch_folder:
        yield from (bwrap, "--bind", quota.scratch_folder, "/tmp")
        return
    if not point.exists():
        yield from (bwrap, "--perms", "1777", "--size", str(size), "--tmpfs", "/tmp")
        return
    # An old one has no --size, so we mount the tmpfs, in a namespace that ends with the sandbox.
    # Each step execs the next, which leaves the same processes as above.
    options = f"size={size},mode=1777,nosuid,nodev"
    mount = [_installed("mount"), "--no-mtab", "-t", "tmpfs", "-o", options, "tmpfs", str(point)]
    yield from (_installed("unshare"), "--mount", "--propagation", "slave")
    if uid is None:
        yield "--map-root-user"  # only a namespace's root may mount
    yield from ("/bin/sh", "-c", f'{shlex.join(mount)} && exec "$@"', "sh")
    yield from (bwrap, "--bind", str(point), "/tmp")
    if uid is None:
        # Bubblewrap now takes us for root, and would pass that on, with every capability.
        yield from ("--uid", str(os.geteuid()), "--gid", str(os.getegid()), "--cap-drop", "ALL")


def launch_parent(
    config: SandboxConfig,
    program: Program,
    quota: Quota,
    stack: ExitStack,
    command: Sequence[str],
    env: Mapping[str, str],
    files: Mapping[str, str],
) -> Launch:
    """The program's sandbox, with no scratch or filter yet, and `command` running in its place.

    That finds `files` in /parent. It has the capabilities to finish the sandbox for each match.
    """
    linux.adopt_orphans()
    uid, join = claim_uid(stack), ""
    if config.cgroups:
        tasks = quota.processes + _OWN_PROCESSES
        join = Cgroup(config.cgroups, quota.memory_mb * MIB, tasks, stack).join_script()
    # The parent and the match's pid 1 have the bot's uid, as has bubblewrap's in a user namespace.
    gate = limited_gate(program, quota, quota.processes + 2 + (uid is None))
    variables = shlex.join(f"{name}={value}" for name, value in env.items())
    needed = ("SYS_ADMIN", "SETPCAP", *(() if uid is None else ("SETUID", "SETGID")))
    argv = [
        *("/bin/sh", "-c", f'read -r _ || exit; {join}exec "$@"', "sh", _installed("bwrap")),
        *(*_ISOLATION, "--dir", "/tmp", "--tmpfs", "/parent"),
        *(word for name in files for word in ("--ro-bind", files[name], f"/parent/{name}")),
        *_mounts(config, program, folder="/"),
        *(("--unshare-user",) if uid is None else ()),
        *("--cap-drop", "ALL", *(word for name in needed for word in ("--cap-add", f"CAP_{name}"))),
        *("--", "/bin/sh", "-c", f"export {variables}; {gate}", "sh", *command),
    ]
    return Launch(argv, {"PATH": "/usr/bin:/bin"}, uid=uid)


def _mount_point(config: SandboxConfig) -> Path:
    """It is made only for an old bubblewrap, so workers need not ask for the version again."""
    return Path(config.workspace, "scratch-mount")


def _mounts(config: SandboxConfig, program: Program, folder: str = "/box/bot") -> Iterator[str]:
    for path in config.system_paths:
        if os.path.islink(path):
            yield from (*_parent(path), "--symlink", os.readlink(path), path)
        else:
            yield from (*_parent(path), "--ro-bind", path, path)
    for path in program.runtime_paths:
        yield from (*_parent(path), "--ro-bind", path, path)
    yield from ("--dir", "/dev")
    for device in DEVICES:
        yield from ("--dev-bind", device, device)
    for link, target in _LINKS.items():
        yield from ("--symlink", target, link)
    yield from ("--proc", "/proc", "--ro-bind", program.root, "/box")
    yield from ("--remount-ro", "/", "--chdir", folder)


def _parent(path: str) -> tuple[str, ...]:
    # The parents that bubblewrap makes by itself are closed to a bot with another uid.
    parent = os.path.dirname(path)
    return () if parent == "/" else ("--dir", parent)


def _become(uid: int | None) -> tuple[str, ...]:
    if uid is None:
        return ("--unshare-user", "--")
    # In a user namespace that root makes, any uid is still the host's root. So we really drop.
    return (
        *("--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--"),
        *("setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups", "--inh-caps=-all"),
    )


@cache
def _installed(program: str) -> str:
    if found := shutil.which(program):
        return found
    title = "bubblewrap (bwrap)" if program == "bwrap" else program
    raise HostError(f"{title} is not installed")
