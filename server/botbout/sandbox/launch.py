"""What the back ends share: the limits they are given, and the recipe they give back."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec import Struct

from botbout.model.records import Program
from botbout.sandbox.cgroups import Cgroup
from botbout.sandbox.scratch import Scratch

MIB = 1024 * 1024

# The last step before the bot's own code. Its line shows that the sandbox works, so a later exit
# is the bot's. Waiting for a line means that a bot can't run before its clock does.
_GATE = 'echo ready; read -r _ || exit; unset PWD OLDPWD; exec "$@"'
GATE_READY = b"ready\n"


class Quota(Struct, frozen=True):
    """The limits on all the processes of one program together."""

    memory_mb: int = 512
    processes: int = 64
    scratch_mb: int = 64
    files: int = 10_000  # in its scratch folder
    building: bool = False  # compilers need file locks
    sockets: bool = False  # only for a tool that fetches packages, and runs none of their code
    scratch_folder: str = ""  # an empty one of the caller's, which outlasts the program
    log_kb: int = 64  # of its stderr that are kept


@dataclass(frozen=True)
class Launch:
    """How to start one program in its sandbox, and which limits the kernel does not hold."""

    argv: list[str]
    env: dict[str, str]
    cwd: str = "/"
    uid: int | None = None  # the uid that the program ends up with, if it is not ours
    before_exec: Callable[[], None] | None = None
    cgroup: Cgroup | None = None
    watchdog: Quota | None = None  # limits that the kernel does not hold for us
    scratch: Scratch | None = None
    waits_for_tie: bool = False  # it reads a line first, which says that it will die with us
    own_processes: int = 0  # the sandbox's, which don't count against the program


def environment(program: Program, scratch: str) -> dict[str, str]:
    return {
        "PATH": "/usr/local/bin:/usr/bin:/bin",
        "HOME": scratch,
        "TMPDIR": scratch,
        "LANG": "C.UTF-8",
        "USER": "bot",  # its uid has no account that a library could ask for a name
        "LOGNAME": "bot",
        **program.env,
    }


def gate(program: Program) -> str:
    stack = f"ulimit -s {program.stack_mb * 1024} 2>/dev/null; " if program.stack_mb else ""
    return stack + _GATE


def limited_gate(program: Program, quota: Quota, processes: int) -> str:
    """The gate behind resource limits. `ulimit` fails only where a lower one is in force."""
    # A program that hits RLIMIT_DATA just exits, so it lies far above the real memory limit.
    data_kib = (4 * quota.memory_mb + 8192) * 1024
    return (
        f"{{ ulimit -c 0; ulimit -n 1024; ulimit -d {data_kib}; "
        f"ulimit -u {processes} || ulimit -p {processes}; }} 2>/dev/null; {gate(program)}"
    )
