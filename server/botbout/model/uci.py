"""What a chess engine that speaks UCI says of itself."""

import re

from msgspec import Struct

UCI = "uci"  # the dialect, and the wire
UCI_PREFIX = "uci:"
SEARCH_LIMITS = ("nodes", "depth")  # parameters that go in `go`, and are no options
CHESS960 = "UCI_Chess960"

_OPTION = re.compile(r"option name (.{1,200}?) type (\w+)(.*)")
_UNBOUNDED = 10**18


class EngineOption(Struct, frozen=True):
    """One that `setoption` can set."""

    name: str
    kind: str
    least: int = -_UNBOUNDED
    most: int = _UNBOUNDED
    choices: tuple[str, ...] = ()


def read_options(said: str) -> tuple[EngineOption, ...]:
    """Those in an engine's answer to `uci`."""
    options = []
    for line in said.split("\n"):
        if found := _OPTION.match(" ".join(line.split())):
            name, kind, rest = found.groups()
            bounds = dict(re.findall(r" (min|max) (-?[0-9]{1,18})\b", rest))
            least, most = int(bounds.get("min", -_UNBOUNDED)), int(bounds.get("max", _UNBOUNDED))
            choices = {"check": ["true", "false"], "combo": rest.split(" var ")[1:]}.get(kind, [])
            options.append(EngineOption(name, kind, least, most, tuple(choices)))
    return tuple(options)
