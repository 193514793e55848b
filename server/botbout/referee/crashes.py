"""Reads why a bot ended out of its stderr. That is its own text, but it forfeits either way."""

import re
from functools import partial
from typing import NamedTuple

from botbout.games.players import Offence, StrayLine
from botbout.model.records import Advice
from botbout.sandbox import Quota
from botbout.support.error_places import place_of_error
from botbout.support.text import shorten

EVIDENCE_CHARS = 2000
_LINES_AT_EACH_END, _LINE_CHARS = 8, 200

_ADAPTERS_HINT = re.compile(
    r"^botbout hint: (.{1,400})\n?(?:botbout hint for the operator: (.{1,400})\n?)?", re.MULTILINE
)
_ADAPTERS_LAST_LINE = "botbout: nothing caught this error.\n"
_SYNTAX_ERROR = re.compile(r"(?:Syntax|Indentation|Tab)Error: (?!.*JSON)|[Ss]yntax error:? ?")
_STACK_OVERFLOW = re.compile(
    r"RecursionError|StackOverflowError|Maximum call stack|stack overflow|overflowed its stack"
)
_FULL_HEAP = re.compile(r"JavaScript heap out of memory|OutOfMemoryError: Java heap")
_MISSING_MODULE = re.compile(r"(No module named|Cannot find (?:module|package)) '?([\w./@-]{1,80})")
_HINTS_FROM_STDERR = {
    "Read-only file system": "Its own folder is read-only. Write files under $TMPDIR.",
    "No space left on device": f"$TMPDIR holds {Quota().scratch_mb} MiB.",
    "EOF when reading": "It read past the end of its input. Read one line for each question.",
    "attempted relative import": "A file that starts the bot can't begin an import with a dot. "
    'Drop the dot, or start its package from a bot.toml: run = "python -m PACKAGE".',
    "No such file or directory": "On Linux a path has / and no \\, and its letter case matters. "
    "To bring a data file, hand in the folder.",
    "UnboundLocalError": "To change a variable from outside a function, put `global` and its "
    "name at the top of the function. Otherwise give it a value first.",
    "name 'sys' is not defined": "Add `import sys` at the top.",
    "multiprocessing/forkserver": 'The sandbox allows no socket. Use the start method "fork".',
    "Operation not permitted": "The sandbox allows no network and no reach to other processes.",
}
_HINTS_FROM_THE_END = {
    "status 0": "A bot keeps running: it reads and answers line after line until stdin closes.",
    "signal SIGSEGV": "It touched memory that is not its own. Look for a bad pointer or index, "
    "or for a thread that ran out of stack.",
}


class _Error(NamedTuple):
    start: int  # of its report, in stderr
    text: str
    file: str
    line: int | None


def crash(ending: str | None, stderr: str, advice: Advice) -> Offence:
    if ending is None:
        return Offence("crash", "it closed stdout before its reply", "Keep stdout open.")
    is_of_an_error = ending != "status 0" and re.search(advice.uncaught, stderr, re.MULTILINE)
    error = _last_error(stderr, advice) if is_of_an_error else None
    report = stderr[error.start :] if error else stderr[-EVIDENCE_CHARS:]
    if _FULL_HEAP.search(report):
        hint = "The heap is most of the memory limit. Keep less, or ask the organiser for more."
        more = "The heap is most of --memory-mb. Keep less, or raise that."
        return Offence("memory", "its heap ran out of memory", hint, operator_hint=more)
    own_error = report if is_of_an_error or not advice.uncaught else ""
    if error and error.file:
        file, line, place = error.file, error.line, f" in {error.file}, line {error.line}"
    else:
        (file, line), place = place_of_error(own_error, [advice.entry]), ""
    offence = partial(Offence, "crash", file=file.partition(", code cell ")[0], line=line)
    if error and (kind := _SYNTAX_ERROR.match(error.text)):
        what, detail = "it has a syntax error", error.text[kind.end() :]
        hint = "Mend that line or the one before it, or look further up for a missing bracket."
        return offence(f"{what}{place}: {detail}", hint, cause=f"{what}: {detail}")
    if _STACK_OVERFLOW.search(error.text if error else own_error):
        cause = "it ended with a stack overflow"
        hint = "Look for a recursion that never ends, or a very large local array."
        return offence(cause + place, hint, cause=cause)
    if ending == "status 0" and (name := advice.missing_function) and not advice.guessed_runner:
        hint = (
            f"Write a function that is called exactly {name}, outside any class. "
            "Or else read and answer line after line until stdin closes."
        )
        return offence(f"it has no function {name}", hint)
    message = f"it ended with {ending} before its reply"
    if error:
        message += f", after an error{place}: {error.text}"
    hint, more = _missing_module(report) or (_hint(ending, report, is_explained=bool(error)), "")
    return offence(message, hint, operator_hint=more, cause=error.text if error else "")


def advised(offence: Offence, stderr: str, advice: Advice) -> Offence:
    """Puts the offence's hint in the terms of the bot's adapter, or else of its language."""
    if hints := _ADAPTERS_HINT.findall(stderr):
        offence.hint, more = hints[-1]
        offence.operator_hint = more and f"{offence.hint} {more}"
    else:
        if isinstance(offence, StrayLine):
            offence.hint += f": {advice.log_line}." if advice.log_line else "."
        if offence.topic and (tip := getattr(advice.tips, offence.topic)):
            offence.hint += f" {tip}"
    if runner := advice.guessed_runner:
        name = advice.missing_function
        guess = f"it has no function {name}, so it was taken for a {runner} bot"
        offence.cause = f"{guess}; {offence.cause or offence.message}"
        offence.message = f"{guess}; {offence.message}"
        cure = f"If it is not for {runner}, call its function exactly {name}. If it is: "
        offence.hint = cure + offence.hint
        offence.operator_hint = offence.operator_hint and cure + offence.operator_hint
    return offence


def excerpt(stderr: str, advice: Advice) -> str:
    """The end of stderr. Of a long report of an error, its start too."""
    is_of_an_error = re.search(advice.uncaught, stderr, re.MULTILINE)
    stderr = _ADAPTERS_HINT.sub("", stderr).replace(_ADAPTERS_LAST_LINE, "").lstrip("\n")
    if not is_of_an_error or (error := _last_error(stderr, advice)) is None:
        return stderr[-EVIDENCE_CHARS:]
    report = stderr[error.start :]
    lines = [shorten(line, _LINE_CHARS) for line in report.strip("\n").split("\n")]
    if len(lines) > 2 * _LINES_AT_EACH_END:
        lines[_LINES_AT_EACH_END:-_LINES_AT_EACH_END] = ["[...]"]
    room = 2 * _LINES_AT_EACH_END - len(lines)
    before = stderr[: error.start][-EVIDENCE_CHARS // 4 :].splitlines()[-room:] if room > 0 else []
    return "\n".join([*before, *lines]) + "\n"


def _last_error(stderr: str, advice: Advice) -> _Error | None:
    reports = [
        found
        for pattern in advice.error_patterns
        for found in re.finditer(pattern, stderr, re.MULTILINE)
        if found["error"]
    ]
    if not reports:
        return None
    last = max(reports, key=lambda found: found.start("error"))
    parts = last.groupdict()
    text = " ".join(parts["error"].split()).rstrip(".")
    if not parts.get("file"):
        return _Error(last.start(), text, "", None)
    return _Error(last.start(), text, parts["file"].rpartition("/")[2], int(parts["line"]))


def _missing_module(report: str) -> tuple[str, str] | None:
    """The hints for the author and for the operator, if that is what the report is about."""
    if not (missing := _MISSING_MODULE.search(report)):
        return None
    hint = f"The module {missing[2]} is missing. Hand in a folder with it beside the bot's file."
    if missing[2].startswith((".", "/")):
        return hint, ""
    is_python = missing[1] == "No module named"
    where = "in a requirements.txt" if is_python else "in package.json's dependencies"
    hint += f" If it comes from a package, list that {where}, and see what its check says of it."
    for_all = " Every bot gets those that `botbout doctor` lists, which --runtime python=VENV sets."
    return hint, hint + for_all if is_python else ""


def _hint(ending: str, report: str, *, is_explained: bool) -> str:
    known = (hint for sign, hint in _HINTS_FROM_STDERR.items() if sign in report)
    usual = (
        "The full error shows how it got there."
        if is_explained
        else "The end of its stderr may say why."
    )
    return next(known, _HINTS_FROM_THE_END.get(ending, usual))
