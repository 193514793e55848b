"""JavaScript on Node.js, as CommonJS or as modules."""

import json
import posixpath
import re
import shlex
from pathlib import Path

from botbout.bots.code import has, suffix_of
from botbout.bots.dialects import ADAPTERS, DIALECTS
from botbout.bots.errors import MissingRuntime
from botbout.bots.language import Language, Layout, Project, Recipe
from botbout.bots.languages.javascript_outline import javascript_outline, rough_javascript_outline
from botbout.bots.languages.javascript_packages import (
    JavaScriptPackages,
    TypeScriptCompiler,
    is_typescript,
)
from botbout.bots.packing.files import Files
from botbout.bots.runtime import Elsewhere, Locator, RuntimeKind, last_line
from botbout.model.problems import Problem
from botbout.model.records import Tips
from botbout.support.parsing import read_json
from botbout.support.text import decode

_ES_MODULE = r"""(^|[;}]) ?(export( ?[{*]| (default|class|function|const|let|var|async)\b)"""
_ES_MODULE += r"""|import( ?[{*"']| [\w$]))|\bimport\.meta\b"""
_RELATIVE_IMPORT = re.compile(
    r"""(\b(?:from|import|require) ?\(? ?["'])(\.\.?/[^"'\n]{1,200})(["'])"""
)
# We may add suffixes.
_FILE = r"(?P<file>[^:\n]{1,300}?\.[cm]?[jt]s)(?:\.[cm]?js){0,2}:(?P<line>\d{1,9})"
_SYNTAX_ERROR = rf"^(?:file://)?{_FILE}\n(?:.*\n){{1,4}}?(?P<error>SyntaxError.*)"
_ERROR = (
    r"^(?P<error>(?:\w{0,60}Error|FATAL ERROR|Uncaught)\b.*)"
    rf"(?:(?:\n.*){{0,12}}?\n    at (?!.*/node_modules/)[^\n]{{0,300}}?/bot/{_FILE})?"
)
_THROWN_VALUE = rf"^(?:file://)?{_FILE}\n.*\n\s*\^\n(?P<error>.+)\n\(Use `node --trace-uncaught"
_LIST_PACKAGES = """
for (const folder of require("module").globalPaths) {
  console.log("watch", folder);
  const inside = (name) => fs.readdirSync(`${folder}/${name}`);
  for (const top of fs.existsSync(folder) ? inside(".") : []) {
    for (const name of top[0] == "@" ? inside(top).map((each) => `${top}/${each}`) : [top]) {
      let version = "";
      try { version = require(`${folder}/${name}/package.json`).version; } catch {}
      console.log("package", name, version);
    }
  }
}
"""


def _heap_limits(memory_mb: int) -> dict[str, str]:
    """Node can't see the sandbox's limit, and would let its garbage pile up beyond that."""
    young_mb = max(1, min(16, memory_mb // 32))  # it keeps three such spaces
    old_mb = max(16, min(memory_mb * 3 // 4, memory_mb - 3 * young_mb - 32))
    return {"NODE_OPTIONS": f"--max-old-space-size={old_mb} --max-semi-space-size={young_mb}"}


class JavaScript(Language):
    """Run by Node, as whichever kind of module its code is. TypeScript is compiled first."""

    name, title = "javascript", "JavaScript"
    suffixes = (".js", ".cjs", ".mjs")
    spellings = ("node",)
    interpreters = ("node", "nodejs")
    runtimes = (
        RuntimeKind(
            "node",
            "Node.js",
            ("node", "nodejs"),
            ("--version",),
            r"^v([\d.]+)",
            "apt install nodejs",
            companions=("npm", "npx"),
            locator=Locator(
                ("-p", "process.execPath"), lambda said: [last_line(said)], only_scripts=True
            ),
            elsewhere=Elsewhere("~/.nvm", "versions/node/*/bin/node", "NVM_DIR"),
            serves_any_name=True,
            sized_environment=_heap_limits,
            list_packages=("-e", _LIST_PACKAGES),
        ),
    )
    ecosystems = (JavaScriptPackages(), TypeScriptCompiler())
    other_text = ("package.json",)
    outline = staticmethod(javascript_outline)
    rough_outline = staticmethod(rough_javascript_outline)
    log_line = "console.error(...)"
    tips = Tips(json="JSON.stringify(reply) writes it so.")
    error_patterns = (_SYNTAX_ERROR, _ERROR, _THROWN_VALUE)
    uncaught = r"^(?:botbout: nothing caught|FATAL ERROR|Node\.js v|[ \t]*\^+$)"

    def claims(self, path: str, data: bytes) -> bool:
        return super().claims(path, data) or is_typescript(path)

    def recipe(self, project: Project) -> Recipe | None:
        if not is_typescript(project.bot.entry):
            return None
        if not any(path.startswith("typescript/") for path in project.fetched):
            cause = "It is TypeScript, and this machine's registry does not have the compiler."
            hint = "Compile it with tsc, and name the JavaScript as `main` in bot.toml."
            for_operator = "botbout needs npm's package typescript."
            raise MissingRuntime(Problem(cause, hint, f"{hint} {for_operator}"), "typescript")
        sources = [f"./{path}" for path in project.sources.own if is_typescript(path)]
        script = f'{shlex.quote(project.runtime.path)} "$BESIDE/compile.cjs" {shlex.join(sources)}'
        compiler = Path(__file__).with_name("compile_typescript.cjs").read_bytes()
        return Recipe(script, project.files, {"compile.cjs": compiler})

    def lay_out(self, project: Project) -> Layout:
        """Node goes by suffixes and package.json, which we set by what the code really is."""
        bot, sources, files, node = project.bot, project.sources, project.files, project.runtime
        scripts = {
            path: has(_ES_MODULE, sources.code(path, strings=False))
            for path, language in {**sources.own, bot.entry: self}.items()
            if language is self and not is_typescript(path)
        }
        for path, data in project.built.items():
            scripts[path] = has(_ES_MODULE, self.code(decode(data), strings=False))
        files, entry = files | project.built, bot.entry + ".js" * is_typescript(bot.entry)
        spellings = {path.lower(): path for path in files}
        # With no blank lines at its end, where Node would report a missing bracket.
        files = files | {
            path: _with_exact_imports(path, files, spellings).rstrip() for path in scripts
        }
        is_module = scripts[entry] or suffix_of(entry) == ".mjs"
        # Only what the bot imports counts: the author's tools beside it are often CommonJS.
        all_modules = is_module and all(
            scripts[path] for path in sources.imported_by(bot.entry) if path.endswith(".js")
        )
        for path in {"package.json", *(path for path in files if path.endswith("/package.json"))}:
            if "node_modules/" not in path and (path in files or all_modules):
                files[path] = _with_type(files.get(path, b"{}"), all_modules)
        suffix = ".mjs" if is_module else ".cjs"
        if not entry.endswith((suffix, ".js") if is_module == all_modules else suffix):
            files[entry + suffix] = files[entry]
            entry += suffix
        beside = {"package.json": b"{}"}  # or Node would look for one further up
        ours, arguments = ["retrace.cjs"], [f"./{entry}"]
        if adapter := DIALECTS[bot.dialect].adapter:
            ours += [adapter, "session.cjs"]
            arguments[:0] = [f"../{adapter}", "module" if is_module else "commonjs"]
        beside |= {name: (ADAPTERS / name).read_bytes() for name in ours}
        retrace = (node.path, "--require", "../retrace.cjs", *arguments)
        return Layout((node.path, *arguments), files, beside, retrace_command=retrace)


def _with_type(package: bytes, is_module: bool) -> bytes:
    try:
        fields = {key: value for key, value in read_json(package).items() if key != "type"}
    except (ValueError, AttributeError):
        fields = {}
    return json.dumps(fields | ({"type": "module"} if is_module else {})).encode()


def _with_exact_imports(path: str, files: Files, spellings: dict[str, str]) -> bytes:
    """Bundlers let an import leave out .js, and Windows and macOS forgive its letter case."""
    folder = posixpath.dirname(path) or "."

    def exact(found: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(folder, found[2]))
        compiled = [re.sub(r"(\.[cm]?)[jt]s$", r"\1ts.js", target), f"{target}.ts.js"]
        guesses = [*compiled, *(target + end for end in ("", ".js", "/index.ts.js", "/index.js"))]
        meant = [guess for guess in guesses if guess in files]
        meant += [spellings[guess.lower()] for guess in guesses if guess.lower() in spellings]
        if not meant:
            return found[0]
        return f"{found[1]}./{posixpath.relpath(f'/{meant[0]}', f'/{folder}')}{found[3]}"

    return _RELATIVE_IMPORT.sub(exact, decode(files[path])).encode()
