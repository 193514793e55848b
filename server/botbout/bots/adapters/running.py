"""Runs a bot's file as Python would, or a notebook's code one statement at a time."""

import builtins
import sys

from .ipython import CALLS, Shell
from .loading import MODULE_NAME, Unavailable, tell_referee

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

CELL_MARK = "# %% code cell "  # and its number, in the file that is made of a notebook
SKIPPED = "botbout skipped: "  # begins a line of the log
FAILED_WITH = ", failed with "

_Module = type(sys)
_ONLY_PARSE, _LAZY_ANNOTATIONS = 0x400, 0x1000000  # compiler flags, without importing ast
_MAGIC = r"(?P<before>[ \t]*(?:\w+ *= *)?)(?:!|%(?P<name>\w+))(?P<rest>(?:\\\n|.)*)"
_PRINTED_WHILE_LOADING = 8000  # characters
_notebooks: "dict[str, str]" = {}  # the source of the entry, if it is one


def run_as_script(entry: str) -> None:
    source, namespace = _open_as("__main__", entry)
    exec(compile(source, entry, "exec", dont_inherit=True), namespace)


def run_as_module(entry: str, *, may_try_itself: bool = False) -> "dict[str, Any]":
    """Runs the file, but not its `if __name__ == "__main__"`, and gives what it defines."""
    source, namespace = _open_as(MODULE_NAME, entry)
    # As a package too, for `from .bot import Bot`.
    namespace.update(__package__=MODULE_NAME, __path__=[namespace["__file__"].rpartition("/")[0]])
    if _is_notebook(entry):
        with _Quota():
            _run_statements(source, entry, namespace)
    elif may_try_itself:
        _run_statements(source, entry, namespace)
    else:
        exec(compile(source, entry, "exec", dont_inherit=True), namespace)
    return namespace


def print_error(error: BaseException) -> None:
    """As Python would, but with each place in a notebook as its cell and the line in that."""
    if not _notebooks:
        sys.excepthook(type(error), error, error.__traceback__)
        return
    import re
    import traceback

    def in_its_cell(frame: "re.Match[str]") -> str:
        file, line = frame[1], int(frame[2])
        if file not in _notebooks:
            return frame[0]
        place, lines_before, _ = cell_at(_notebooks[file], file, line)
        return f'File "{place}", line {line - lines_before}'

    report = "".join(traceback.format_exception(type(error), error, error.__traceback__))
    sys.stderr.write(re.sub(r'File "(.+\.py)", line (\d+)', in_its_cell, report))


def cell_at(source: str, file: str, line: int) -> "tuple[str, int, str]":
    """The one of `_cells` that holds this line. Any file but a notebook is one cell."""
    earlier = [cell for cell in _cells(source, file) if cell[1] < line]
    return earlier[-1] if earlier else (file, 0, source)


def _is_notebook(entry: str) -> bool:
    return entry.lower().endswith(".ipynb.py")


def _open_as(name: str, entry: str) -> "tuple[str, dict[str, Any]]":
    """The file's source, and the namespace of a new module for it."""
    import posix  # not at the top, since packing imports this file on Windows too

    with open(entry, encoding="utf-8") as file:
        source = file.read()
    if _is_notebook(entry):
        _notebooks[entry] = source
    # A pickle that the file once saved looks for the file's classes in __main__.
    module = sys.modules[name] = sys.modules["__main__"] = _Module(name)
    vars(module).update(__file__=f"{posix.getcwd()}/{entry}", __builtins__=builtins)
    # Not for every file: a script may try the name to learn whether it is in a notebook.
    if _is_notebook(entry) or any(call in source for call in CALLS):
        Shell(vars(module))
    return source, vars(module)


def _run_statements(source: str, entry: str, namespace: "dict[str, Any]") -> None:
    """Skips what fails in a notebook, or in a script once it has called its old runner."""
    forgiving, flags = _is_notebook(entry), 0
    for place, lines_before, cell in _cells(source, entry):
        try:
            tree = parsed("\n" * lines_before + cell, entry)
        except SyntaxError as error:
            if not forgiving:
                raise
            _report(place, cell, (error.lineno or 1) - lines_before, error)
            continue
        for statement in tree.body:
            tree.body = [statement]
            try:
                code = compile(tree, entry, "exec", flags, True)
                flags |= code.co_flags & _LAZY_ANNOTATIONS
                exec(code, namespace)
            except (Exception, SystemExit) as error:
                forgiving = forgiving or isinstance(error, Unavailable)
                if not (forgiving or _is_unused_import(statement, source)):
                    raise
                own_frame = error.__traceback__ and error.__traceback__.tb_next
                line = own_frame.tb_lineno if own_frame else statement.lineno
                _report(place, cell, line - lines_before, error)


def parsed(source: str, entry: str) -> "Any":
    """Packing leaves the magics of a long cell as they are, so Python's errors point them out."""
    while True:
        try:
            return compile(source, entry, "exec", _ONLY_PARSE, True)
        except SyntaxError as error:
            import re

            start = sum(len(line) + 1 for line in source.split("\n")[: (error.lineno or 1) - 1])
            found = re.compile(_MAGIC).match(source, start)
            if not (found and _is_notebook(entry)):
                raise
        before, name, is_assigned = found["before"], found["name"], "=" in found["before"]
        rest = found["rest"].replace("\\\n", " ").strip()
        shell = f"{'getoutput' if is_assigned else 'system'}({rest!r})"
        call = f"run_line_magic({name!r}, {rest!r})" if name else shell
        line = f"{before}get_ipython().{call}" + "\n" * found[0].count("\n")
        source = source[:start] + line + source[found.end() :]


def _cells(source: str, entry: str) -> "Iterator[tuple[str, int, str]]":
    """Each one's name, how many lines of the file come before it, and its code."""
    if not _is_notebook(entry):
        yield entry, 0, source
        return
    lines_before = 1
    for part in f"\n{source}".split(f"\n{CELL_MARK}")[1:]:
        number, _, cell = part.partition("\n")
        yield f"{entry[:-3]}, code cell {number}", lines_before, cell
        lines_before += part.count("\n") + 1


def _report(place: str, cell: str, line: int, error: BaseException) -> None:
    is_syntax = isinstance(error, SyntaxError)
    code = "".join(cell.split("\n")[line - 1 : line]).strip()[:100]
    cause = " ".join(str(error.args[0] if is_syntax and error.args else error).split())[:150]
    text = f"{place}, line {line}, `{code}`{FAILED_WITH}{type(error).__name__}: {cause}"
    tell_referee(SKIPPED + text)


def _is_unused_import(statement: "Any", source: str) -> bool:
    """Kaggle and Colab have pandas and much else, which authors import out of habit."""
    import ast

    if not isinstance(statement, (ast.Import, ast.ImportFrom)):
        return False
    bound = {(each.asname or each.name).partition(".")[0] for each in statement.names}
    used = {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}
    return bound.isdisjoint({"*", *used})


class _Quota:
    """Cuts short what a notebook prints as it loads.

    Only the start and the end of a log are kept, and the start must have room for `_report`.
    """

    def __enter__(self) -> None:
        self._log, self._room = sys.stderr, float(_PRINTED_WHILE_LOADING)
        sys.stdout = sys.stderr = self

    def __exit__(self, *error: object) -> None:
        self._room = float("inf")  # a logger of the bot's may hold on to us
        sys.stdout = sys.stderr = self._log

    def __getattr__(self, name: str) -> "Any":
        return getattr(self._log, name)

    def write(self, text: str) -> int:
        if len(text) <= self._room:
            self._log.write(text)
        elif self._room >= 0:
            self._log.write(text[: int(self._room)] + "\n[... more was printed as it loaded ...]\n")
        self._room -= len(text)
        return len(text)
