"""The `landlock` level: Landlock, seccomp and a watchdog. It needs no program installed."""

import os
import resource
import struct
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

from botbout.errors import HostError
from botbout.model.records import Program
from botbout.sandbox import linux
from botbout.sandbox.claims import claim_uid
from botbout.sandbox.config import SandboxConfig
from botbout.sandbox.launch import MIB, Launch, Quota, environment, limited_gate
from botbout.sandbox.scratch import HostFolder
from botbout.sandbox.visible import DEVICES
from botbout.sandbox.workspace import new_scratch

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH = 1, 1

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_MAKE_DEVICES = 1 << 6 | 1 << 11
_READ = _EXECUTE | _READ_FILE | _READ_DIR
_RIGHTS_BY_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}  # how many bits; 16 from then on
_SCOPES = 0b11  # abstract sockets and signals
_FIRST_WITH_SCOPES = 6

# All of /proc would show other processes' command lines, and a seed may be on one.
_MACHINE_FACTS = ("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu")
# Node runs without these, but not when they exist and are closed to it.
_MUST_OPEN = ("/etc/ssl/openssl.cnf", "/etc/pki/tls/openssl.cnf")


def set_up(config: SandboxConfig) -> None:
    from botbout.sandbox.seccomp import write_filters  # workers never need libseccomp

    if os.geteuid() == 0:
        os.chmod(
            config.workspace, 0o711
        )  # bots have other uids; they may pass through, but not list
    signals = _version() >= _FIRST_WITH_SCOPES or os.geteuid() == 0
    write_filters(config, host_files=True, signals=signals)


def launch(config: SandboxConfig, program: Program, quota: Quota, stack: ExitStack) -> Launch:
    linux.adopt_orphans()
    uid = claim_uid(stack)
    scratch = new_scratch(config.workspace, uid, stack, quota.scratch_folder)
    ruleset = _ruleset(config, program, scratch, stack)
    instructions = config.filter_file(quota.building, quota.sockets).read_bytes()

    def confine() -> None:
        _allow(ruleset, "/proc/self", _READ)
        linux.adopt_orphans()  # all its processes stay below it, where the meter looks
        with suppress(ValueError):  # a lower limit is in force
            resource.setrlimit(resource.RLIMIT_FSIZE, (quota.scratch_mb * MIB,) * 2)
        if uid is not None:
            os.setgroups([])
            os.setresgid(uid, uid, uid)
            os.setresuid(uid, uid, uid)
        linux.forbid_new_privileges()
        linux.syscall(_RESTRICT_SELF, ruleset, 0)
        linux.load_filter(instructions)

    # Without a uid of its own, RLIMIT_NPROC counts all the user's tasks. It is then only a
    # ceiling, and the watchdog holds the real limit.
    processes = quota.processes if uid is not None else _machine_tasks() + 4 * quota.processes
    return Launch(
        ["/bin/sh", "-c", limited_gate(program, quota, processes), "sh", *program.command],
        environment(program, scratch),
        cwd=f"{program.root}/bot",
        uid=uid,
        before_exec=confine,
        watchdog=quota,
        scratch=HostFolder(scratch, quota.scratch_mb * MIB, quota.files),
    )


def _ruleset(config: SandboxConfig, program: Program, scratch: str, stack: ExitStack) -> int:
    everything = (1 << _RIGHTS_BY_VERSION.get(_version(), 16)) - 1
    scopes = _SCOPES if _version() >= _FIRST_WITH_SCOPES else 0
    handled = struct.pack("=QQQ", everything, 0, scopes)
    ruleset = linux.syscall(_CREATE_RULESET, handled, len(handled), 0)
    stack.callback(os.close, ruleset)
    # A link needs no rule, and one would open its target, which may hold a private folder.
    system = [path for path in config.system_paths if not os.path.islink(path)]
    for path in (*system, *_MACHINE_FACTS, *_MUST_OPEN, *program.runtime_paths, program.root):
        with suppress(FileNotFoundError):
            _allow(ruleset, path, _READ)
    for device in DEVICES:
        _allow(ruleset, device, _READ_FILE | _WRITE_FILE)
    _allow(ruleset, scratch, everything & ~_MAKE_DEVICES)
    return ruleset


def _allow(ruleset: int, path: str, rights: int) -> None:
    if not os.path.isdir(path):
        rights &= ~_READ_DIR
    descriptor = os.open(path, os.O_PATH)
    try:
        linux.syscall(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, descriptor), 0)
    finally:
        os.close(descriptor)


def _machine_tasks() -> int:
    return int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])


@cache
def _version() -> int:
    try:
        return linux.syscall(_CREATE_RULESET, 0, 0, _ASK_VERSION)
    except OSError as error:
        raise HostError(f"this kernel offers no Landlock ({error.strerror})") from None
