"""Which of a Python bot's imports are done once, before the fork that starts each match."""

import re
import sys
from collections.abc import Iterator

# A list, since a bot must not choose what runs in the parent. `adapters/preloading.py` reseeds
# every generator that these seed as they are imported.
_STANDARD = """__future__ abc argparse array bisect collections contextlib copy csv dataclasses
    datetime decimal enum fractions functools hashlib heapq itertools json logging math operator
    pathlib pickle random re secrets statistics string traceback typing warnings"""
_INSTALLED = """numpy numpy.random pandas torch
    scipy scipy.linalg scipy.optimize scipy.signal scipy.sparse scipy.special scipy.stats
    sklearn sklearn.ensemble sklearn.linear_model sklearn.neighbors sklearn.neural_network
    sklearn.tree"""
_PRELOADABLE = {*_STANDARD.split(), *_INSTALLED.split()}
_MOST_READ = 32 * 1024
_END = r"[ \t]*+(?:#.*+)?\n"
_OPENING = re.compile(
    rf"""(?:
        import[ ]++(?P<modules>[\w., ]++)
        | from[ ]++(?P<package>[\w.]++)[ ]++import[ ]*+
          (?P<names>[\w,* ]++|\((?:[\w,\s]++|\#.*+)*+\))
        | \"\"\"(?s:.*?)\"\"\" | '''(?s:.*?)'''
    )?+(?-x:{_END})""",
    re.VERBOSE,
)


def preloads(source: bytes) -> tuple[str, ...]:
    """Of the imports that the file opens with, before any code that could change what they do."""
    found: list[str] = []
    for module in _opening_imports(source[:_MOST_READ].decode(errors="replace")):
        parts = module.split(".")
        if parts[0] not in _PRELOADABLE and parts[0] not in sys.stdlib_module_names:
            break
        found += (".".join(parts[:length]) for length in (1, 2))
    return tuple(name for name in dict.fromkeys(found) if name in _PRELOADABLE)


def _opening_imports(source: str) -> Iterator[str]:
    source, place = source.replace("\r\n", "\n"), 0
    while statement := _OPENING.match(source, place):
        place = statement.end()
        if package := statement["package"]:
            names = re.sub(r"#.*", "", statement["names"]).strip("()")
            yield from (f"{package}.{name}" for name in _first_words(names))
        elif statement["modules"]:
            yield from _first_words(statement["modules"])


def _first_words(listed: str) -> list[str]:
    return [words[0] for each in listed.split(",") if (words := each.split())]
