"""Lays out what a bot needs in its sandbox, and says how it starts."""

import importlib.util
import json
import marshal
import posixpath
import re
import shutil
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from botbout.bots.detect import Description
from botbout.bots.entry import own_sources
from botbout.bots.errors import BotError, MissingRuntime
from botbout.bots.files import Files, quoted
from botbout.bots.formats import is_es_module
from botbout.bots.recipes import java_command, java_libraries, java_main_class, with_runtime
from botbout.bots.runtimes import SYSTEM_PATH, Runtime, runtimes_named_in
from botbout.bots.sources import (
    check_binary_runs_here,
    interpreter_of,
    language_of,
    opening,
    source_text,
    suffix_of,
)
from botbout.bots.toolbox import search_path
from botbout.text import decode

_ADAPTERS = Path(__file__).with_name("adapters")
_PACKAGE = "botbout_adapters"
_MODULES_BY_FORMAT = {
    "wire": [],
    "mix": ["session", "mix"],
    "softwire-python": ["session", "stand_ins", "softwire"],
    "kaggle": ["session", "stand_ins", "kaggle"],
    "iarena": ["session", "stand_ins", "iarena", "iarena_classes"],
}
_UNCHECKED_BYTECODE = (1).to_bytes(4, "little") + bytes(8)  # PEP 552
_BARE_IMPORT = re.compile(r"""(\b(?:from|import) ?["'])(\.\.?/[^"'\n]{1,200})(["'])""")


class Layout(NamedTuple):
    command: tuple[str, ...]
    bot: Files  # its own folder
    beside: Files = {}  # noqa: RUF012 (never changed)


def lay_out(
    bot: Description, files: Files, built: Files, runtimes: Mapping[str, Runtime], memory_mb: int
) -> Layout:
    entry = f"./{bot.entry}"
    beside = {f"built/{path}": data for path, data in built.items()}
    match bot.language:
        case "mix":
            return _python(runtimes["python"], "mix", bot.run, {})
        case "python":
            return _python_bot(bot, files, runtimes[bot.runtime or "python"])
        case "javascript":
            return _javascript(bot, files, runtimes["node"])
        case "sh":
            return Layout((runtimes[bot.runtime or "sh"].path, entry), files)
        case "java":
            classes = ":".join(["../built", ".", *java_libraries(files)])
            start = ("-cp", classes, java_main_class(bot.entry, files))
            return Layout(java_command(runtimes["java"], memory_mb, *start), files, beside)
        case "jar":
            return Layout(java_command(runtimes["java"], memory_mb, "-jar", entry), files)
        case "command":
            return Layout(_own_command(bot.run, files, runtimes, memory_mb), files)
        case "script":
            return Layout(_script_command(entry, files[bot.entry]), files)
        case "binary":
            return Layout((entry,), files)
    return Layout(("../built/bot",), files, beside)


def _own_command(
    command: tuple[str, ...], files: Files, runtimes: Mapping[str, Runtime], memory_mb: int
) -> tuple[str, ...]:
    check_command_exists(command, files, runtimes, "run")
    program, *arguments = command
    if program == "java":
        return java_command(runtimes["java"], memory_mb, *arguments)
    if program in files and "/" not in program and not runtimes_named_in(program):
        return (f"./{program}", *arguments)
    return with_runtime(command, runtimes)


def check_command_exists(
    command: tuple[str, ...], files: Files, runtimes: Mapping[str, Runtime], key: str
) -> None:
    """Or the bot would crash in every match, with a message from a shell."""
    program = command[0]
    if (path := posixpath.normpath(program)) in files:
        if language_of(path, files[path]) == "binary":
            check_binary_runs_here(path, files[path])
    elif "/" in program and not program.startswith("/"):
        raise BotError(f"In bot.toml, {key} starts {quoted(program)}, but there is no such file.")
    elif not runtimes_named_in(program) and not shutil.which(
        program, path=search_path(runtimes.values())
    ):
        raise MissingRuntime(
            f"In bot.toml, {key} starts {quoted(program)}, which this machine does not have. "
            "Check its spelling, or install it in /usr/bin or /usr/local/bin.",
            program,
        )


def _script_command(entry: str, data: bytes) -> tuple[str, ...]:
    """By name, since the path on the #! line is that of the author's machine."""
    name = interpreter_of(data) or ""
    path = shutil.which(name, path=SYSTEM_PATH)
    if path is None:
        raise MissingRuntime(
            f"Its #! line asks for {name!r}, which this machine does not have. "
            "Install it in /usr/bin or /usr/local/bin.",
            name,
        )
    words = decode(data[:256]).partition("\n")[0][2:].split()
    place = [posixpath.basename(word) for word in words].index(name)
    return (path, *words[place + 1 :], entry)


def _python_bot(bot: Description, files: Files, runtime: Runtime) -> Layout:
    entry = bot.entry
    if suffix_of(entry) == ".ipynb":
        code = source_text(entry, files[entry]).encode(errors="replace")
        entry += ".py"
        files = files | {entry: code}
    if runtime.name == "python2":
        command = (runtime.path, "-B", "../python2.py", bot.format, entry)
        return Layout(command, files, {"python2.py": (_ADAPTERS / "python2.py").read_bytes()})
    return _python(runtime, bot.format, (entry,), files)


def _python(runtime: Runtime, form: str, arguments: tuple[str, ...], files: Files) -> Layout:
    beside = {"start.py": f"from {_PACKAGE}.launch import main\nmain()\n".encode()}
    for module in ("__init__", "launch", "loading", *_MODULES_BY_FORMAT[form]):
        beside[f"{_PACKAGE}/{module}.py"] = (_ADAPTERS / f"{module}.py").read_bytes()
        if runtime.reads_our_bytecode:
            name = f"{module}.{sys.implementation.cache_tag}.pyc"
            beside[f"{_PACKAGE}/__pycache__/{name}"] = _bytecode(module)
    return Layout((runtime.path, "-S", "-B", "../start.py", form, *arguments), files, beside)


@cache
def _bytecode(module: str) -> bytes:
    code = compile((_ADAPTERS / f"{module}.py").read_bytes(), f"{module}.py", "exec")
    return importlib.util.MAGIC_NUMBER + _UNCHECKED_BYTECODE + marshal.dumps(code)


def _javascript(bot: Description, files: Files, node: Runtime) -> Layout:
    """Node goes by suffixes and package.json, which we set by what the code really is."""
    scripts = {
        path: is_es_module(opening(path, files[path]))
        for path, language in (own_sources(files) | {bot.entry: "javascript"}).items()
        if language == "javascript"
    }
    modules = [path for path, is_module in scripts.items() if is_module]
    files = files | {path: _with_import_suffixes(path, files) for path in modules}
    entry, is_module = bot.entry, scripts[bot.entry] or suffix_of(bot.entry) == ".mjs"
    all_modules = all(scripts[path] for path in scripts if path.endswith(".js")) and is_module
    for path in {"package.json", *(path for path in files if path.endswith("/package.json"))}:
        if "node_modules/" not in path and (path in files or all_modules):
            files[path] = _with_type(files.get(path, b"{}"), all_modules)
    suffix = ".mjs" if is_module else ".cjs"
    if not entry.endswith((suffix, ".js") if is_module == all_modules else suffix):
        files[entry + suffix] = files[entry]
        entry += suffix
    beside = {"package.json": b"{}"}  # or Node would look for one further up
    if bot.format == "wire":
        return Layout((node.path, f"./{entry}"), files, beside)
    beside["make_move.cjs"] = (_ADAPTERS / "make_move.cjs").read_bytes()
    kind = "module" if is_module else "commonjs"
    return Layout((node.path, "../make_move.cjs", kind, f"./{entry}"), files, beside)


def _with_type(package: bytes, is_module: bool) -> bytes:
    try:
        fields = {key: value for key, value in json.loads(package).items() if key != "type"}
    except (ValueError, AttributeError, RecursionError):
        fields = {}
    return json.dumps(fields | ({"type": "module"} if is_module else {})).encode()


def _with_import_suffixes(path: str, files: Files) -> bytes:
    """Bundlers let `import x from "./x"` mean x.js, and Node does not."""

    def completed(found: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), found[2]))
        ending = next((end for end in ("", ".js", "/index.js") if target + end in files), "")
        return found[1] + found[2] + ending + found[3]

    return _BARE_IMPORT.sub(completed, decode(files[path])).encode()
