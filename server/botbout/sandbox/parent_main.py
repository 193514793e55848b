"""The parent that waits in a kept sandbox, and forks a new pid 1 for each match.

It runs on botbout's Python or on a Python bot's own, 3.8 or newer, with nothing of botbout's at
hand. Descriptor 0 is a socket to the referee.

A fork can read all of its parent's memory. So the parent is told nothing about a match, and learns
nothing from it, not even an exit status. Only pid 1 talks about the match, on a socket of its own.
"""

import _signal  # type: ignore[import-not-found]  # `signal` and `socket` would import much more
import _socket
import ctypes
import gc
import marshal
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

_NEW_MOUNTS, _NEW_CGROUP, _NEW_PIDS = 0x20000, 0x2000000, 0x20000000
_READ_ONLY, _NO_SUID, _NO_DEVICES, _NO_EXEC = 1, 2, 4, 8
_REMOUNT, _BIND, _RECURSIVE, _DETACH = 32, 4096, 16384, 2
_SET_DUMPABLE, _SET_KEEPCAPS, _SET_SECCOMP, _DROP_BOUND, _SET_NO_NEW_PRIVS = 4, 8, 22, 24, 38
_SECCOMP_MODE_FILTER, _BPF_INSTRUCTION_BYTES = 2, 8
_CAPABILITIES_VERSION = 0x20080522
_ADMIN = 1 << 21  # CAP_SYS_ADMIN
_MOST_DESCRIPTORS, _LONGEST_ORDER = 8, 256 * 1024
_ALL_SIGNALS = _signal.valid_signals()

_libc = ctypes.CDLL(None, use_errno=True)
# Looked up once, and not in every fork.
_capset, _mount, _prctl, _unshare = _libc.capset, _libc.mount, _libc.prctl, _libc.unshare
_mount.argtypes = (*[ctypes.c_char_p] * 3, ctypes.c_ulong, ctypes.c_char_p)
_prctl.argtypes = (ctypes.c_int, *[ctypes.c_ulong] * 4)
_Header, _Sets = ctypes.c_uint32 * 2, ctypes.c_uint32 * 6


class _Filter(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def main() -> "Callable[[], None]":
    """Returns only in the process of a Python bot, with the function that runs it."""
    referee = _socket.socket(fileno=os.dup(0))
    settings = marshal.loads(referee.recv(_LONGEST_ORDER))
    with open("/parent/filter", "rb") as file:
        instructions = file.read()
    calls = _Filter(len(instructions) // _BPF_INSTRUCTION_BYTES, instructions)
    _settle_in(settings)
    resume = _preload(settings) if settings["preload"] else None
    _check_that_forks_share_nothing(referee.fileno())
    gc.freeze()  # or a collection in a fork would copy every page
    _hold(_ADMIN, _ADMIN)
    _rewind_pids()  # a kernel that can't is found out here
    referee.send(b"warm %d" % time.process_time_ns())
    match = _fork_for_each_match(referee)
    referee.close()
    _be_pid_1(match, settings, calls, forks=resume is not None)
    assert resume
    return resume


def _settle_in(settings: "dict[str, Any]") -> None:
    """Takes the bot's uid, and keeps just one capability, switched off."""
    _check(_libc.umount2(b"/parent", _DETACH))
    for device in settings["devices"]:  # it can still be written to, but its times can't be set
        kept = os.statvfs(device).f_flag & _NO_EXEC
        _check(_mount(None, device, None, _REMOUNT | _BIND | _READ_ONLY | _NO_SUID | kept, None))
    for capability in range(64):  # it fails for those that the kernel lacks
        _prctl(_DROP_BOUND, capability, 0, 0, 0)
    if (uid := settings["uid"]) is not None:
        _check(_prctl(_SET_KEEPCAPS, 1, 0, 0, 0))
        os.setgroups([])
        os.setresgid(uid, uid, uid)
        os.setresuid(uid, uid, uid)
        _check(_prctl(_SET_KEEPCAPS, 0, 0, 0, 0))
    _hold(0, _ADMIN)
    _check(_prctl(_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
    _check(_prctl(_SET_DUMPABLE, 0, 0, 0, 0))


def _preload(settings: "dict[str, Any]") -> "Callable[[], None]":
    """With a scratch folder for the while, since an import may try whether it can write."""
    module, *arguments = settings["preload"]
    sys.path[0] = "/box"
    _hold(_ADMIN, _ADMIN)
    _mount_scratch(settings)
    _hold(0, _ADMIN)
    free_files = os.statvfs("/tmp").f_ffree
    resume: Callable[[], None] = __import__(module, fromlist=["preload"]).preload(*arguments)
    sys.stdout.flush()  # the referee takes any output for a failure
    sys.stderr.flush()
    if os.statvfs("/tmp").f_ffree != free_files:
        sys.exit("A file was left in scratch.")
    _hold(_ADMIN, _ADMIN)
    _check(_libc.umount2(b"/tmp", _DETACH))
    return resume


def _check_that_forks_share_nothing(referee: int) -> None:
    if len(os.listdir("/proc/self/task")) > 1:
        sys.exit("A thread was started.")
    with open("/proc/thread-self/children", "rb") as children:
        if children.read():
            sys.exit("A process was started.")
    if len(set(map(int, os.listdir("/proc/self/fd"))) - {0, 1, 2, referee}) > 1:  # the listing's
        sys.exit("A file was left open.")
    with open("/proc/self/maps", "rb") as regions:
        for region in regions:
            rights = region.split()[1]
            if rights.endswith(b"s") and (b"w" in rights or b"(deleted)" in region):
                sys.exit("Memory is shared.")


def _fork_for_each_match(referee: _socket.socket) -> _socket.socket:
    """Returns only in a fork, with its match's socket."""
    own_pids = os.open("/proc/self/ns/pid", os.O_RDONLY)
    while True:
        _, descriptors = _receive(referee, 1)
        if not descriptors:
            os._exit(0)
        _rewind_pids()
        _check(_unshare(_NEW_PIDS))
        if (child := os.fork()) == 0:
            os.close(own_pids)
            return _socket.socket(fileno=descriptors[0])
        _check(_libc.setns(own_pids, _NEW_PIDS))
        os.close(descriptors[0])
        # Until the referee is done with it, its number must not pass to another process.
        if not referee.recv(1):
            os._exit(0)
        # A pid 1 can be reaped only once all the other processes of its namespace are gone.
        _check(_libc.waitpid(child, None, 0))
        referee.send(b"gone")


def _rewind_pids() -> None:
    """A match's processes take pids of ours too, so the next pid would tell how many it had."""
    counter = os.open("/proc/sys/kernel/ns_last_pid", os.O_WRONLY)
    os.write(counter, b"1")
    os.close(counter)


def _be_pid_1(
    match: _socket.socket, settings: "dict[str, Any]", calls: _Filter, *, forks: bool
) -> None:
    """Starts the bot, and reports its end. Returns only in a bot that is a fork."""
    order, (stdin, stdout, stderr, *cgroups) = _receive(match, _LONGEST_ORDER)
    cores, command, environment = marshal.loads(order)
    for number, pipe in enumerate((stdin, stdout, stderr)):
        os.dup2(pipe, number)
        os.close(pipe)
    os.sched_setaffinity(0, cores)
    for cgroup in cgroups:
        os.write(cgroup, b"0")
        os.close(cgroup)
    os.setsid()
    _check(_unshare(_NEW_MOUNTS | _NEW_CGROUP))
    _check(_mount(b"proc", b"/proc", b"proc", _NO_SUID | _NO_DEVICES | _NO_EXEC, None))
    _mount_scratch(settings)
    os.chdir("/box/bot")
    _hold(0, 0)
    # From inside its namespace, a pid 1 gets only the signals that it handles, as Python does some.
    _signal.pthread_sigmask(_signal.SIG_SETMASK, _ALL_SIGNALS)
    scratch = os.open("/tmp", os.O_PATH)
    rights = _socket.SOL_SOCKET, _socket.SCM_RIGHTS, scratch.to_bytes(4, sys.byteorder)
    match.sendmsg([b"forked"], [rights])
    os.close(scratch)
    _check(_prctl(_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(calls), 0, 0))
    os.write(1, b"ready\n")
    if not os.read(0, 1):
        os._exit(1)
    bot = os.fork() if forks else _spawn(command, environment)
    if bot:
        _reap_until(bot, match)
    match.close()
    _signal.pthread_sigmask(_signal.SIG_SETMASK, ())
    _check(_prctl(_SET_DUMPABLE, 1, 0, 0, 0))


def _mount_scratch(settings: "dict[str, Any]") -> None:
    """A runtime that lies in /tmp is mounted again on top."""
    covered = {path: os.open(path, os.O_PATH) for path in settings["under_scratch"]}
    options = b"mode=1777,size=%d" % settings["scratch_bytes"]
    _check(_mount(b"tmpfs", b"/tmp", b"tmpfs", _NO_SUID | _NO_DEVICES, options))
    for path, folder in covered.items():
        os.makedirs(path, exist_ok=True)
        _check(_mount(b"/proc/self/fd/%d" % folder, path, None, _BIND | _RECURSIVE, None))
        os.close(folder)


def _spawn(command: "list[bytes]", environment: "dict[bytes, bytes]") -> int:
    # Python ignores these two.
    signals: dict[str, Any] = {"setsigmask": (), "setsigdef": (_signal.SIGPIPE, _signal.SIGXFSZ)}
    if b"/" in command[0]:
        try:
            return os.posix_spawn(command[0], command, environment, **signals)
        except OSError:
            pass
    # The shell searches PATH, runs a script that has no #! line, and says why a start failed.
    command = [b"/bin/sh", b"-c", b'unset PWD OLDPWD; exec "$@"', b"sh", *command]
    return os.posix_spawn(command[0], command, environment, **signals)


def _reap_until(bot: int, match: _socket.socket) -> "NoReturn":
    os.closerange(0, 3)  # or nobody would see that the bot has closed them
    while (ended := os.wait())[0] != bot:
        pass
    status = ended[1]
    code = 128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
    match.send(bytes([code]))
    os._exit(0)


def _receive(source: _socket.socket, most_bytes: int) -> "tuple[bytes, list[int]]":
    room = _socket.CMSG_SPACE(4 * _MOST_DESCRIPTORS)
    message, extras, _, _ = source.recvmsg(most_bytes, room, _socket.MSG_CMSG_CLOEXEC)
    return message, [each for _, _, data in extras for each in memoryview(data).cast("i")]


def _hold(effective: int, permitted: int) -> None:
    """Sets our capabilities. None is inheritable, which clears the ambient ones too."""
    _check(_capset(_Header(_CAPABILITIES_VERSION, 0), _Sets(effective, permitted)))


def _check(result: int) -> None:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


if __name__ == "__main__":
    main()()
