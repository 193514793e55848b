"""Reads why a bot ended out of its stderr. That is its own text, but it forfeits either way."""

import re
from typing import NamedTuple

from botbout.games.players import Offence
from botbout.model.records import Advice
from botbout.sandbox import Quota
from botbout.support.text import shorten

EVIDENCE_CHARS = 2000
_LINES_AT_EACH_END, _LINE_CHARS = 8, 200

_ADAPTERS_HINT = re.compile(r"^botbout hint: (.{1,400})\n?", re.MULTILINE)
_ADAPTERS_WARNING = re.compile(r"^botbout warning: (.{1,400})", re.MULTILINE)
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
    place: str  # such as " in bot.py, line 3", or nothing


def crash(ending: str | None, stderr: str, advice: Advice) -> Offence:
    if ending is None:
        return Offence("crash", "it closed stdout before its reply", "Keep stdout open.")
    error = _last_error(stderr, advice) if ending != "status 0" else None
    report = stderr[error.start :] if error else stderr[-EVIDENCE_CHARS:]
    if _FULL_HEAP.search(report):
        hint = "The heap is most of --memory-mb. Keep less, or ask the organiser for more."
        return Offence("memory", "its heap ran out of memory", hint)
    place = error.place if error else ""
    if error and (kind := _SYNTAX_ERROR.match(error.text)):
        message = f"it has a syntax error{place}: {error.text[kind.end() :]}"
        return Offence("crash", message, "Mend that line, or the one before it.")
    if _STACK_OVERFLOW.search(error.text if error else report):
        hint = "Look for a recursion that never ends, or a very large local array."
        return Offence("crash", f"it ended with a stack overflow{place}", hint)
    message = f"it ended with {ending} before its reply"
    if ending == "status 0" and (name := advice.missing_function):
        hint = (
            f"Write a function that is called exactly {name}, and leave it to botbout to call it. "
            "Or else read and answer line after line until stdin closes."
        )
        return Offence("crash", f"it has no function {name}, or calls that itself", hint)
    if error:
        message += f", after an error{place}: {error.text}"
    return Offence("crash", message, _hint(ending, report, is_explained=error is not None))


def adapters_hint(stderr: str) -> str | None:
    """An adapter knows its runner's ways, and may have left better advice than ours."""
    hints: list[str] = _ADAPTERS_HINT.findall(stderr)
    return hints[-1] if hints else None


def adapters_warning(stderr: str) -> str | None:
    return found[1] if (found := _ADAPTERS_WARNING.search(stderr)) else None


def excerpt(stderr: str, advice: Advice) -> str:
    """The end of stderr. Of a long report of an error, its start too."""
    stderr = _ADAPTERS_HINT.sub("", stderr)
    if (error := _last_error(stderr, advice)) is None:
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
    place = (
        f" in {parts['file'].rpartition('/')[2]}, line {parts['line']}" if parts.get("file") else ""
    )
    return _Error(last.start(), " ".join(parts["error"].split()).rstrip("."), place)


def _hint(ending: str, report: str, *, is_explained: bool) -> str:
    if missing := _MISSING_MODULE.search(report):
        advice = "Hand in a folder that holds it with the bot"
        if missing[1] == "No module named":
            advice += (
                ". Besides its own files and the standard library, a bot gets only the packages "
                "that `botbout doctor` lists. An organiser offers others with --runtime python=VENV"
            )
        elif not missing[2].startswith((".", "/")):
            advice += ", in node_modules"
        return f"The module {missing[2]} is missing. {advice}."
    known = (hint for sign, hint in _HINTS_FROM_STDERR.items() if sign in report)
    usual = (
        "Its stderr shows how it got there."
        if is_explained
        else "The end of its stderr may say why."
    )
    return next(known, _HINTS_FROM_THE_END.get(ending, usual))
