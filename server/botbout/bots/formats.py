"""Tells from a bot's source, without running it, which runner it was written for."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class Format(NamedTuple):
    title: str
    language: str | None = None
    game: str | None = None


FORMATS = {
    "wire": Format("wire protocol"),
    "dynamitejs": Format("DynamiteJS", "javascript", "dynamite"),
    "softwire-js": Format("Softwire JavaScript", "javascript", "dynamite"),
    "softwire-python": Format("Softwire Python", "python", "dynamite"),
    "kaggle": Format("Kaggle", "python", "rps"),
    "rpscontest": Format("rpscontest.com", "python", "rps"),
    "iarena": Format("IArena", "python", "highest-card"),
}

# Strangers write what these patterns read, so each must take linear time: a string or comment
# that never closes still matches, and other repeats are bounded.
_QUOTED = r""" "(?:\\.|[^"\\\n])*+"? | '(?:\\.|[^'\\\n])*+'? """
_PYTHON_TEXT = re.compile(
    rf""" \#[^\n]* | \"\"\".*?(?:\"\"\"|\Z) | '''.*?(?:'''|\Z) | {_QUOTED} """, re.S | re.X
)
_C_LIKE_TEXT = re.compile(rf" //[^\n]* | /\*.*?(?:\*/|\Z) | {_QUOTED} ", re.S | re.X)

_PYTHON_READS = r"\bstdin\b|(?<![.\w])(raw_)?input ?\(|\bfileinput\b|\b(fdopen|open|read)\(0\b"
_PYTHON_SIGNS = {
    "iarena": r"\bIArena\b|\bIPlayer\b|\bHighestCardMovement\b",
    "kaggle": r"\blastOpponentAction\b|\bkaggle_environments\b",
    "softwire-python": r"\bdef make_move ?\(",
}
_KAGGLE_PARAMETERS = r"(\bdef \w{1,80} ?\(|\blambda) ?_?obs\w{0,20} ?(:[^,\n]{1,40})?, ?_?c(on)?f"
_SETS_OUTPUT = r"(?<![.\w])output ?(,[\w, ]{0,80})?=(?!=)"
_JAVASCRIPT_READS = r"\bstdin\b|\b(readSync|readFileSync) ?\( ?0\b|\bfd: ?0\b"
_JAVASCRIPT_EXPORTS = r"\bexports\b|\bexport\b"
_ES_MODULE = r"""(^|[;}]) ?(export( ?[{*]| (default|class|function|const|let|var|async)\b)"""
_ES_MODULE += r"""|import( ?[{*"']| [\w$]))|\bimport\.meta\b"""


def _has(pattern: str, code: str) -> bool:
    return re.search(pattern, code, re.MULTILINE) is not None


def code_of(source: str, language: str, *, strings: bool = True) -> str:
    """The source with no comments or docstrings, and each run of blanks as one space."""

    def kept(found: re.Match[str]) -> str:
        if found[0].startswith(("#", "/", '"""', "'''")):
            return ""
        return found[0] if strings else '""'

    pattern = _PYTHON_TEXT if language == "python" else _C_LIKE_TEXT
    return re.sub(r"[ \t]+", " ", pattern.sub(kept, source))


def is_es_module(source: str) -> bool:
    return _has(_ES_MODULE, code_of(source, "javascript", strings=False))


def guess_format(source: str, language: str, game: str, siblings: Sequence[str] = ()) -> str | None:
    """The format that the file, or else the modules beside it, show signs of."""
    if language not in ("python", "javascript"):
        return None
    signs = _python_format if language == "python" else _javascript_format
    own = signs(source, game)
    if own is not None:
        return own
    around = {signs(sibling, game) for sibling in siblings} - {None, "rpscontest"}
    if "wire" in around:
        return "wire"
    if len(around) == 1:
        return around.pop()
    if language == "python" and game == "rps" and _only_defines_functions(source):
        return "kaggle"
    return None


def _python_format(source: str, game: str) -> str | None:
    code, bare = code_of(source, "python"), code_of(source, "python", strings=False)
    reads = _has(_PYTHON_READS, bare)
    if _has(r"""["']move\\?["']|\bmove=""", code) and (reads or _has(r"flush\b", bare)):
        return "wire"
    found = [name for name, sign in _PYTHON_SIGNS.items() if _has(sign, code)]
    if _has(_KAGGLE_PARAMETERS, bare):
        found.append("kaggle")
    if not reads and _has(_SETS_OUTPUT, bare):
        if _has(r"^(if|while) [^\n]{0,40}\binput\b", bare):
            found.insert(0, "rpscontest")
        elif not found and not _has(r"^def \w{1,80} ?\([^\n]{0,200}(\n( [^\n]*+)?)*+\Z", bare):
            found.append("rpscontest")
    if reads and _has(r"\bjson\b", bare):
        return "wire"
    fitting = [name for name in found if FORMATS[name].game == game]
    return next(iter(fitting + found), "wire" if reads else None)


def _only_defines_functions(source: str) -> bool:
    code = code_of(source, "python")
    return _has(r"^(def|class) |^\w{1,80} ?= ?lambda\b", code) and not _has(r"\bmove\\?[\"']", code)


def _javascript_format(source: str, game: str) -> str | None:
    code = code_of(source, "javascript")
    reads = _has(_JAVASCRIPT_READS, code)
    answers = _has(r"""\bJSON\.(parse|stringify)\b|["']move\\?["']""", code)
    if _has(r"\bmakeMove\b", code) and (
        not reads or (_has(_JAVASCRIPT_EXPORTS, code) and not answers)
    ):
        return "dynamitejs" if _has(r"\b(myMove|opponentMove)\b", code) else "softwire-js"
    return "wire" if reads else None
