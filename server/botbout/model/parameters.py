"""A bot's parameters, as in `ada.py@depth=3,greed=0.5`. They are its environment variables."""

import re
from pathlib import Path
from typing import NamedTuple

from botbout.errors import InputError
from botbout.support.text import shorten

Parameters = tuple[tuple[str, str], ...]

_ASSIGNMENT = r"[A-Za-z_]\w*="
_MOST_CHARS = 10_000
# The sandbox, a runtime or an adapter sets these, or starts otherwise with them.
_RESERVED = re.compile(
    r"PATH|HOME|TMPDIR|LANG|USER|LOGNAME|PWD|OLDPWD|IFS|ENV|CLASSPATH|GO(MEMLIMIT|DEBUG|GC|MAXPROCS)"
    r"|(LD|DYLD|LC|GLIBC|MALLOC|BASH|NODE|_?JAVA|JDK|OMP|OPENBLAS|BOTBOUT)_\w*|PYTHON\w*"
)

HUMAN = "human"  # in place of a bot, the person at the terminal


class Source(NamedTuple):
    """A bot as a user names it."""

    path: Path
    parameters: Parameters = ()
    is_uci: bool = False


def read_parameters(text: str) -> Parameters:
    """A comma that no NAME= follows is part of a value."""
    if len(text) > _MOST_CHARS or not text.isprintable():
        raise InputError(f"A bot's parameters must be one line of {_MOST_CHARS:,} letters at most.")
    found: dict[str, str] = {}
    for pair in re.split(rf",\s*(?={_ASSIGNMENT})", text, flags=re.ASCII):
        if not re.match(_ASSIGNMENT, pair, re.ASCII):
            raise InputError(
                f"{shorten(pair, 60)!r} is no parameter. After the bot, write @NAME=VALUE, where "
                "NAME has letters from a to z, digits and _."
            )
        name, _, value = pair.partition("=")
        if _RESERVED.fullmatch(name):
            raise InputError(f"The sandbox or a runtime needs the variable {name}. Rename it.")
        if name in found:
            raise InputError(f"The parameter {name} is given twice. Keep one of them.")
        found[name] = value
    return tuple(found.items())


def as_parameter(option: str) -> str:
    """The name of an engine's option may hold spaces, and more."""
    return re.sub(r"\W", "_", option, flags=re.ASCII)


def with_parameters(bot: str, parameters: Parameters) -> str:
    assignments = ",".join(f"{as_parameter(name)}={value}" for name, value in parameters)
    return f"{bot}@{assignments}" if parameters else bot
