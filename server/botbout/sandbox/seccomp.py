"""The system calls that a bot may not make, compiled to a filter by libseccomp."""

import errno
import os
import signal
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

import pyseccomp

from botbout.sandbox.config import SandboxConfig

_Condition = tuple[int, int, int, int]  # argument, comparison, and its two operands
_Rule = tuple[str, tuple[_Condition, ...]]

_NETWORK = "socket bind connect listen"
_OTHER_PROCESSES = """ptrace process_vm_readv process_vm_writev process_madvise process_mrelease
    pidfd_getfd kcmp migrate_pages move_pages get_robust_list"""
_NAMESPACES = """mount umount2 pivot_root chroot unshare setns open_tree move_mount fsopen fsconfig
    fsmount fspick mount_setattr name_to_handle_at open_by_handle_at"""
_KERNEL = """bpf perf_event_open userfaultfd add_key keyctl request_key syslog acct quotactl
    quotactl_fd swapon swapoff reboot kexec_load kexec_file_load init_module finit_module
    delete_module modify_ldt sync syncfs"""
# Memory that no process is charged for, or state that another sandbox could watch or inherit.
_SHARED_STATE = """memfd_create memfd_secret shmget shmat shmctl msgget msgsnd msgrcv msgctl semget
    semop semtimedop semctl mq_open mq_unlink mq_notify inotify_init inotify_init1 fanotify_init"""
# A bot stays in one process group, on one core, at one priority.
_SCHEDULING = """setsid setpgid sched_setscheduler sched_setparam sched_setattr
    setpriority ioprio_set"""
# Landlock does not guard a file's metadata.
_METADATA = """chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr getxattr lgetxattr
    listxattr llistxattr truncate"""
_MODE_CHANGES = ("chmod", "fchmod", "fchmodat")

# Programs take ENOSYS as an old kernel and fall back. A filter can't read the arguments of clone3,
# openat2 or timer_create, and a timer could wake a paused bot.
_ABSENT = "clone3 openat2 timer_create io_setup io_uring_setup io_uring_enter io_uring_register"
# Everything after Linux 5.17, whether or not libseccomp knows it. All our CPUs share these numbers.
_NEWER_CALLS = range(451, 512)

_SIGNAL_ARGUMENT = {
    "kill": 1,
    "tkill": 1,
    "tgkill": 2,
    "rt_sigqueueinfo": 1,
    "rt_tgsigqueueinfo": 2,
    "pidfd_send_signal": 1,
}
_BINARY_TREE = 2
_CLONE_PARENT = 0x8000
_CLONE_NAMESPACES = (0x20000, *(0x2000000 << shift for shift in range(6)))
_FCNTL_LOCKS = (5, 6, 7, 36, 37, 38)  # F_GETLK, F_SETLK, F_SETLKW and their F_OFD_ forms
# F_SETOWN, F_SETSIG, F_SETOWN_EX, F_SETLEASE, F_NOTIFY, F_SETPIPE_SZ, F_SET_RW_HINT
_FCNTL_OTHERS = (8, 10, 15, 1024, 1026, 1031, 1036)
_IOCTLS = (0x5412, 0x541C, 0x8901, 0x8902)  # TIOCSTI, TIOCLINUX, FIOSETOWN, SIOCSPGRP
_FILESYSTEM_IOCTL_GROUPS = (ord("f"), ord("v"), ord("X"), 0x94)
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_AF_UNIX, _SOCK_DGRAM, _SOCK_RAW = 1, 2, 3
_O_ACCMODE, _O_TRUNC = 3, 0o1000


def write_filters(config: SandboxConfig, *, host_files: bool, signals: bool) -> None:
    """`host_files`: the bot shares the host's mounts. `signals`: it may send them."""
    for building, sockets in ((False, False), (True, False), (True, True)):
        instructions = _compiled(building, sockets, host_files, signals)
        config.filter_file(building, sockets).write_bytes(instructions)


@cache
def _compiled(building: bool, sockets: bool, host_files: bool, signals: bool) -> bytes:
    program = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    program.set_attr(pyseccomp.Attr.ACT_BADARCH, pyseccomp.KILL_PROCESS)
    with suppress(OSError):  # libseccomp before 2.5
        program.set_attr(pyseccomp.Attr.CTL_OPTIMIZE, _BINARY_TREE)  # the kernel loads it faster
    for call in (*_ABSENT.split(), *_NEWER_CALLS):
        program.add_rule(pyseccomp.ERRNO(errno.ENOSYS), call)
    # It does nothing, and says that all is well: .NET pins its threads, and dies if it can't.
    program.add_rule(pyseccomp.ERRNO(0), "sched_setaffinity")
    rules = [*_always(), *_signal_rules(signals), *_socket_rules(sockets)]
    if not building:  # two sandboxes could talk through a lock on a file that both can read
        rules += [("flock", ()), *(("fcntl", (_is(1, command),)) for command in _FCNTL_LOCKS)]
        # Sockets that were sent through each other would outlive the match.
        rules += [("sendmsg", ()), ("sendmmsg", ())]
    if not (building or host_files):
        _keep_file_times(program)
    if host_files:
        # CMake stops if it can't set a mode. For a build, that does nothing and reports success.
        ignored = _MODE_CHANGES if building else ()
        rules += [rule for rule in _host_file_rules() if rule[0] not in ignored]
        for name in filter(_exists, ignored):
            program.add_rule(pyseccomp.ERRNO(0), name)
        # It could fill a disk between two samples. The C library falls back to writing.
        program.add_rule(pyseccomp.ERRNO(errno.EOPNOTSUPP), "fallocate")
    for name, conditions in rules:
        if _exists(name):
            arguments = [pyseccomp.Arg(*condition) for condition in conditions]
            program.add_rule(pyseccomp.ERRNO(errno.EPERM), name, *arguments)
    with open(os.memfd_create("filter"), "rb") as file:
        program.export_bpf(file)
        file.seek(0)
        return file.read()


def _keep_file_times(program: pyseccomp.SyscallFilter) -> None:
    """Whoever may write to /dev/zero may set its times, and bubblewrap can't make it read-only."""
    path, times = (pyseccomp.Arg(number, pyseccomp.NE, 0) for number in (1, 2))
    no_path, no_times = (pyseccomp.Arg(number, pyseccomp.EQ, 0) for number in (1, 2))
    # These report success, so that `touch` and `cp -p` work.
    program.add_rule(pyseccomp.ERRNO(0), "utimensat", no_path)
    program.add_rule(pyseccomp.ERRNO(0), "utimensat", path, times)
    # Python's `Path.touch` creates its file only if this fails.
    program.add_rule(pyseccomp.ERRNO(errno.EPERM), "utimensat", path, no_times)
    for name in filter(_exists, ("utime", "utimes", "futimesat")):
        program.add_rule(pyseccomp.ERRNO(errno.EPERM), name)


def _exists(call: str) -> bool:
    return bool(pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, call) >= 0)


def _always() -> Iterator[_Rule]:
    for group in (_OTHER_PROCESSES, _NAMESPACES, _KERNEL, _SHARED_STATE, _SCHEDULING):
        yield from ((name, ()) for name in group.split())
    yield from (("clone", (_is(0, bit, bit),)) for bit in (_CLONE_PARENT, *_CLONE_NAMESPACES))
    yield from (("fcntl", (_is(1, command),)) for command in _FCNTL_OTHERS)
    yield from (("ioctl", (_is(1, request),)) for request in _IOCTLS)
    yield "prctl", (_is(0, _PR_SET_CHILD_SUBREAPER),)
    yield "prlimit64", ((0, pyseccomp.NE, 0, 0),)
    # A connected stream pair reaches nobody else, and event loops need one. A datagram could.
    yield "socketpair", ((0, pyseccomp.NE, _AF_UNIX, 0),)
    yield from (("socketpair", (_is(1, kind, 0xF),)) for kind in (_SOCK_DGRAM, _SOCK_RAW))


def _socket_rules(allowed: bool) -> Iterator[_Rule]:
    """Streams at most, so that not even a name is looked up."""
    if allowed:
        yield from (("socket", (_is(1, kind, 0xF),)) for kind in (_SOCK_DGRAM, _SOCK_RAW))
    else:
        yield from ((name, ()) for name in _NETWORK.split())


def _signal_rules(allowed: bool) -> Iterator[_Rule]:
    """SIGCONT is always denied: it would end a pause."""
    for name, argument in _SIGNAL_ARGUMENT.items():
        yield name, (_is(argument, signal.SIGCONT),) if allowed else ()
    if allowed:
        yield "kill", (_is(0, 0),)  # its process group holds the sandbox's own processes too
    yield "clone", (_is(0, signal.SIGCONT, 0xFF),)
    yield "prctl", (_is(0, _PR_SET_PDEATHSIG), _is(1, signal.SIGCONT))


def _host_file_rules() -> Iterator[_Rule]:
    yield from ((name, ()) for name in _METADATA.split())
    yield from (("ioctl", (_is(1, group << 8, 0xFF00),)) for group in _FILESYSTEM_IOCTL_GROUPS)
    # Before its third version, Landlock lets O_TRUNC empty a file that is not opened for writing.
    for name, flags in (("open", 1), ("openat", 2)):
        for mode in (0, _O_ACCMODE):
            yield name, (_is(flags, _O_TRUNC | mode, _O_TRUNC | _O_ACCMODE),)


def _is(argument: int, value: int, mask: int = 0xFFFFFFFF) -> _Condition:
    # Masked, because the kernel drops the upper half of an int, where a bot could put anything.
    return argument, pyseccomp.MASKED_EQ, mask, value
