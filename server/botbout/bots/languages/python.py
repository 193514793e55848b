"""Python 3, in files or in a notebook, and Python 2."""

import importlib.util
import json
import marshal
import re
import sys
from contextlib import suppress
from functools import cache, partial

from botbout.bots.code import HASH_COMMENTS, UTF16_STARTS, interpreter_of, suffix_of
from botbout.bots.dialects import ADAPTERS, DIALECTS
from botbout.bots.language import Language, Layout, Project
from botbout.bots.languages.python_packages import PythonPackages
from botbout.bots.languages.python_preloads import preloads
from botbout.bots.packing.files import Files
from botbout.bots.packing.magics import WRITEFILE
from botbout.bots.packing.notebooks import notebook_code
from botbout.bots.python_outline import python_outline
from botbout.bots.runtime import (
    Command,
    Elsewhere,
    Locator,
    Runtime,
    RuntimeKind,
    last_line,
)
from botbout.model.records import Forking, Tips
from botbout.support.text import decode

_SHOW_PYTHON = (
    "import sys; sys.stdout.write('Python %d.%d.%d %s' % (sys.version_info[:3] + ("
    "getattr(getattr(sys, 'implementation', 0), 'cache_tag', ''),)))"
)
# A shim, a proxy or a venv may stand in front of the real program, which knows where it is.
_LOCATE_PYTHON = (
    "import json, sys; print(json.dumps([sys.executable, sys.prefix, sys.exec_prefix, "
    "getattr(sys, 'base_prefix', sys.prefix), getattr(sys, 'real_prefix', sys.prefix)]))"
)
_LIST_PACKAGES = (ADAPTERS / "list_packages.py").read_text("utf-8")
# The last frame that is not in a library or an adapter is the one that the author can mend.
_TRACEBACK = (
    r'^(?:Traceback \(most recent call last\):\n|(?=  File "))'
    r'(?:(?:  File "(?![^"]{0,300}(?:/lib/|botbout_adapters/))(?P<file>[^"<\n]{1,300})", '
    r"line (?P<line>\d{1,9})| ).*\n)*(?P<error>.*)"
)
_CODING_LINE = re.compile(r"\A((?:.*\n)??[ \t]*#.{0,80}?coding[:=][ \t]*)([-\w.]+)")
_PACKAGE = "botbout_adapters"
_UNCHECKED_BYTECODE = (1).to_bytes(4, "little") + bytes(8)  # PEP 552

_PYTHON = RuntimeKind(
    "python",
    "Python 3.8 or newer",
    ("python3", "python"),
    ("-S", "-c", _SHOW_PYTHON),
    r"Python (3\.(?:[89]|\d\d)\.\d+)",
    "apt install python3",
    locator=Locator(("-I", "-c", _LOCATE_PYTHON), lambda said: json.loads(last_line(said))),
    # Ours needs no search. Its venv stays out: those packages are botbout's, not the bots'.
    known_install=(
        f"{sys.base_exec_prefix}/bin/python{sys.version_info[0]}.{sys.version_info[1]}",
        sys.base_prefix,
        sys.base_exec_prefix,
    ),
    serves_any_name=True,
    # On one core more threads only cost memory, and count against the limit.
    environment={
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
        "PYTHONUTF8": "1",
        "PYTHONBREAKPOINT": "0",  # one that was left in would read the match as its commands
        "PYTHONHASHSEED": "0",  # a fork can't have another than its parent's
    },
    list_packages=("-S", "-B", "-c", _LIST_PACKAGES),
)
_PYTHON_2 = _PYTHON._replace(
    name="python2",
    title="Python 2.7",
    commands=("python2.7", "python2"),
    version_pattern=r"Python (2\.7\.\d+)",
    how_to_get="micromamba create -n python2 -c conda-forge python=2.7, or pyenv install 2.7",
    locator=Locator(("-E", "-s", "-c", _LOCATE_PYTHON), lambda said: json.loads(last_line(said))),
    elsewhere=Elsewhere("~/.pyenv", "versions/2.7*/bin/python2", "PYENV_ROOT"),
    known_install=(),
)


class Python(Language):
    """Started through `adapters/launch.py`, or for Python 2 through a script of its own."""

    name, title = "python", "Python"
    suffixes = (".py", ".pyw", ".py3", ".py2", ".ipynb")
    interpreters = ("python",)
    runtimes = (_PYTHON, _PYTHON_2)
    ecosystems = (PythonPackages(),)
    comments = HASH_COMMENTS
    outline = staticmethod(python_outline)
    rough_outline = staticmethod(partial(python_outline, room=0))
    log_line = "print(..., file=sys.stderr)"
    tips = Tips(
        flush="Write print(..., flush=True).",
        json="json.dumps(reply) writes it so, with double quotes.",
        prompt="Call input() with no prompt.",
    )
    error_patterns = (_TRACEBACK,)
    uncaught = "^botbout: nothing caught"

    def text(self, path: str, data: bytes) -> str:
        if suffix_of(path) == ".ipynb":
            return notebook_code(path, data)
        text = decode(data)
        if declared := _CODING_LINE.match(text[:400]):
            if not data.startswith(UTF16_STARTS) and not _is_utf8(data):
                with suppress(LookupError, ValueError):
                    text = decode(data.decode(declared[2]).encode())
            text = _CODING_LINE.sub(r"\1utf-8", text[:400]) + text[400:]
        return WRITEFILE.sub(r"\1# ", text)

    def runtime_for(self, entry: bytes) -> str:
        return "python2" if (interpreter_of(entry) or "").startswith("python2") else "python"

    def lay_out(self, project: Project) -> Layout:
        entry, files, dialect = project.bot.entry, project.files, DIALECTS[project.bot.dialect]
        if suffix_of(entry) == ".ipynb":
            code = notebook_code(entry, files[entry], to_run=True, bot=project.bot.written_file)
            entry += ".py"
            files = files | {entry: code.encode(errors="replace")}
        if edit := dialect.edit:
            files = files | {path: edit(files[path]) for path in files if suffix_of(path) == ".py"}
        if project.runtime.name == _PYTHON.name:
            adapter = (dialect.adapter or "wire").removesuffix(".py")
            imports = preloads(files[entry])
            return launched(project.runtime, adapter, (entry,), files, imports)
        script = dialect.adapter or "python2.py"
        command = (project.runtime.path, "-B", f"../{script}", project.bot.dialect, entry)
        return Layout(command, files, {script: (ADAPTERS / script).read_bytes()})


def launched(
    runtime: Runtime, adapter: str, arguments: Command, files: Files, imports: Command = ()
) -> Layout:
    """Starts `main` of a module in `adapters/`. For "wire", the bot's own file is the program."""
    beside = {
        script: f"from {_PACKAGE}.{module} import main\nmain()\n".encode()
        for script, module in (("start.py", "launch"), ("retrace.py", "retrace"))
    }
    modules = {"__init__", *_with_imports("retrace"), *_with_imports("preloading")}
    for module in modules if adapter == "wire" else modules | _with_imports(adapter):
        beside[f"{_PACKAGE}/{module}.py"] = (ADAPTERS / f"{module}.py").read_bytes()
        if runtime.reads_our_bytecode:
            name = f"{module}.{sys.implementation.cache_tag}.pyc"
            beside[f"{_PACKAGE}/__pycache__/{name}"] = _bytecode(module)
    python = runtime.path, "-S", "-B"
    command, retrace = (
        (*python, script, adapter, *arguments) for script in ("../start.py", "../retrace.py")
    )
    preload = f"{_PACKAGE}.preloading", " ".join(imports), adapter, *arguments
    forking = Forking(command, dict(_PYTHON.environment), python, preload)
    return Layout(command, files, beside, retrace_command=retrace, forking=forking)


@cache
def _with_imports(module: str) -> frozenset[str]:
    source = (ADAPTERS / f"{module}.py").read_text("utf-8")
    imported = re.findall(r"^from \.(?: import )?(\w+)", source, re.MULTILINE)
    return frozenset({module}).union(*map(_with_imports, imported))


@cache
def _bytecode(module: str) -> bytes:
    code = compile((ADAPTERS / f"{module}.py").read_bytes(), f"{module}.py", "exec")
    return importlib.util.MAGIC_NUMBER + _UNCHECKED_BYTECODE + marshal.dumps(code)


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data
