"""The Linux calls that Python's standard library lacks."""

import ctypes
import os

_PR_SET_SECCOMP, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 22, 36, 38
_SECCOMP_MODE_FILTER = 2
_BPF_INSTRUCTION_BYTES = 8

_libc = ctypes.CDLL(None, use_errno=True)


class _FilterProgram(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def syscall(number: int, *arguments: int | bytes) -> int:
    words = (each if isinstance(each, bytes) else ctypes.c_long(each) for each in arguments)
    return _checked(_libc.syscall(ctypes.c_long(number), *words))


def adopt_orphans() -> None:
    """Descendants whose parent dies become our children, for us to find and reap."""
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def forbid_new_privileges() -> None:
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)


def load_filter(instructions: bytes) -> None:
    program = _FilterProgram(len(instructions) // _BPF_INSTRUCTION_BYTES, instructions)
    _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(program))


def _prctl(option: int, second: int, third: int = 0) -> None:
    _checked(_libc.prctl(option, *map(ctypes.c_ulong, (second, third, 0, 0))))


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
