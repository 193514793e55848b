"""Reads JavaScript source into an outline, token by token.

Not with tree-sitter: entries are read outside the sandbox, and 256 KB of `{a:` crash its process.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from botbout.bots.code import MOVE_KEY, SLASH_COMMENTS, WRITTEN_MOVE, code_of, has
from botbout.bots.outline import Outline

_TOKEN = re.compile(rf"{SLASH_COMMENTS.pattern} | [\w$]+ | =[=>]+ | \S", re.S | re.X)
_REGULAR_EXPRESSION = re.compile(r"/(?:\\.|\[(?:\\.|[^]\\\n])*+]?|[^/\\\n])*+/?")
_BEFORE_A_VALUE = {*"(,=:[!&|?{;", "=>", "return"}  # where a slash is no division
_LOOPS = {"for", "while", "on", "once", "addListener"}  # as in .on("line", ...)
_REPLIES = {"parse", "stringify", "move"}  # its loop may be a function that calls itself
_NO_METHODS = {"if", "for", "await", "while", "switch", "catch", "with", "function"}
_READS_STDIN = r"\b(readSync|readFileSync)\s*\(\s*0\b|\bfd:\s*0\b|(?<![.\w$])readline\(\)"


@dataclass
class _Bracket:
    """One that is open."""

    before: str = ""  # the token
    function: str = ""  # the one that it lies in
    defining: str = ""  # the function whose definition has begun inside it, and not ended
    is_class: bool = False


def javascript_outline(source: str) -> Outline:
    outline, tokens = Outline(), ["", *_tokens(source), "", "", ""]
    brackets, class_begins = [_Bracket()], False

    def define(name: str, is_function: bool) -> None:
        outline.functions.setdefault(name, set())
        outline.globals += [] if brackets[-1].is_class else [name]
        brackets[-1].defining = name if is_function else brackets[-1].defining

    for place in range(1, len(tokens) - 3):
        before, token, after, *value = tokens[place - 1 : place + 4]
        function = brackets[-1].defining or brackets[-1].function
        if token in "([{":
            brackets.append(_Bracket(before, function, is_class=class_begins and token == "{"))
            class_begins &= token != "{"
        elif token in ")]};" and (token == ";" or len(brackets) > 1):
            name = "" if token == ";" else brackets.pop().before
            if token in "};":
                brackets[-1].defining = ""
            elif after == "{" and name.isidentifier() and name not in _NO_METHODS:
                define(name, is_function=True)
        else:
            outline.names.add(name := token.strip("\"'`"))
            outline.functions.setdefault(function, set()).add(name)
            class_begins |= token == "class"
            if after in ("=", ":") or before in ("as", "function"):
                define(name, value[0] in ("function", "async", "(") or value[1] == "=>")
            elif name != token:  # Babel writes a method as { key: "name", value: ... }
                outline.functions.setdefault(name, set())
            if name.startswith(("./", "../")):
                outline.imports.update(re.findall(r"[\w-]+", name.lower()))
    return _with_its_reading(outline, source)


def rough_javascript_outline(source: str) -> Outline:
    """From its words alone, which is many times as quick. A call passes for a definition."""
    code = code_of(source, SLASH_COMMENTS)
    defined = dict.fromkeys(re.findall(r"(?<![\w$])([\w$]++) ?[(=:]", code))
    paths = " ".join(re.findall(r"""["'`]\.\.?/([\w./-]++)""", code))
    outline = Outline(
        names=set(re.findall(r"[\w$]+", code)),
        globals=list(defined),
        functions={name: set() for name in defined},
        imports=set(re.findall(r"[\w-]+", paths.lower())),
    )
    return _with_its_reading(outline, source)


def _with_its_reading(outline: Outline, source: str) -> Outline:
    outline.reads_stdin = bool(outline.names & {"stdin", "/dev/stdin"}) or has(_READS_STDIN, source)
    goes_on = bool(outline.names & _LOOPS) or outline.names >= _REPLIES
    outline.loops_over_stdin = outline.reads_stdin and goes_on
    outline.returns_a_value = bool(outline.names & {"return", "=>"})
    if "chooseMove" in outline.globals:  # whose trial may well print JSON, but has none to read
        outline.uses_json = "parse" in outline.names or has(WRITTEN_MOVE, source)
    else:
        outline.uses_json = "JSON" in outline.names or has(MOVE_KEY, source)
    return outline


def _tokens(source: str) -> Iterator[str]:
    """All but comments and regular expressions."""
    end, last = 0, ";"
    while found := _TOKEN.search(source, end):
        if found[0] == "/" and last in _BEFORE_A_VALUE:
            found = _REGULAR_EXPRESSION.match(source, found.start()) or found
            last = ""
        elif not found[0].startswith(("//", "/*")):
            yield (last := found[0])
        end = found.end()
