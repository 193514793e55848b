"""Java: source files, or a jar."""

import io
import posixpath
import re
import shlex
import zipfile
import zlib
from contextlib import suppress

from botbout.bots.errors import BotError
from botbout.bots.language import CompiledLanguage, Language, Layout, Project, Recipe, SourceFiles
from botbout.bots.languages.java_packages import JARS, JavaPackages
from botbout.bots.packing.files import quoted
from botbout.bots.runtime import Command, Locator, Runtime, RuntimeKind
from botbout.model.records import Tips
from botbout.support.text import listed

_PUBLIC_TYPE = r"^public (?:final |abstract |strictfp )*(?:class|enum|record|interface) ([\w$]+)"
_TYPE = r"(?<![.\w])(?:class|enum|record|interface) ([\w$]+)"
_DEEPEST = 20
_MOST_MANIFEST_BYTES = 1 << 20
_LOG_LINE = "System.err.println(...)"
_EXCEPTION = (
    r'Exception in thread "[^"\n]{0,80}" (?P<error>.*)'
    # The first frame that is in no module of the JDK's.
    r"(?:(?:\n.*){0,30}?\n\tat [^/(\n]{0,300}\((?P<file>[^:()\n]{1,100}):(?P<line>\d{1,9}))?"
)
_RESOURCES = re.compile(r"(?:[^/]+/){0,3}?(?:resources|res)(?=/)")


def _command(runtime: Runtime, memory_mb: int, arguments: Command) -> Command:
    # The JVM can't see the sandbox's limit, and would size its heap by the machine.
    heap_mb = max(16, min(memory_mb * 3 // 4, memory_mb - 64))
    options = (
        "-XX:+UseSerialGC",
        "-XX:-UsePerfData",
        "-Dfile.encoding=UTF-8",
        f"-Xmx{heap_mb}m",
        # -Xss is for the main thread, and the next option takes it back for the others.
        # Unwinding a larger one takes over a second, and an overflow would show as a timeout.
        f"-Xss{max(1, min(memory_mb // 4, 1024))}m",
        "-XX:ThreadStackSize=8192",
        "-XX:StackReservedPages=0",  # or an overflow takes several times the stack to handle
        "-XX:MaxJavaStackTraceDepth=64",
    )
    with_scratch = 'exec "$0" "-Djava.io.tmpdir=$TMPDIR" "$@"'
    return ("/bin/sh", "-c", with_scratch, runtime.path, *options, *arguments)


_JAVA = RuntimeKind(
    "java",
    "Java",
    ("java",),
    ("-version",),
    r'version "(\S+)"',
    "apt install default-jdk-headless",
    companions=("javac", "jar"),
    locator=Locator(
        ("-XshowSettings:properties", "-version"),
        lambda said: [f"{home}/bin/java" for home in re.findall(r"java\.home = (.+)", said)[:1]],
        only_scripts=True,
    ),
    start=_command,
)


class Java(CompiledLanguage):
    """Compiled to classes, and started with a heap that fits the memory limit."""

    name, title = "java", "Java"
    suffixes = (".java",)
    runtimes = (_JAVA,)
    ecosystems = (JavaPackages(),)
    main_function = r"\bvoid main ?\("
    stdin = r"\bSystem\.in\b"
    log_line, error_patterns = _LOG_LINE, (_EXCEPTION,)
    uncaught = "Exception in thread "
    tips = Tips(flush="Call flush() on what you print to.")

    def recipe(self, project: Project) -> Recipe:
        files, java = project.files, project.runtime
        renamed, sources = dict(files), []
        for path in _with_helpers(project.bot.entry, project.sources):
            # javac wants a public class in a file of that name, and people rename their files.
            code = project.sources.code(path, strings=False)
            public = re.search(_PUBLIC_TYPE, code, re.MULTILINE)
            folder, name = posixpath.split(path)
            stem = public[1][:200] if public else name.rpartition(".")[0]
            sources.append(posixpath.join(folder, f"{stem}.java"))
            renamed[sources[-1]] = files[path]
        quick_start = ["-J-XX:+UseSerialGC", "-J-XX:TieredStopAtLevel=1", "-J-XX:-UsePerfData"]
        command = [java.companion("javac"), *quick_start, "-J-Xmx1g", "-encoding", "UTF-8"]
        # Or the first `+` of two strings has the JVM generate classes, at every start.
        command += ["-XDstringConcat=inline"]
        command += ["-cp", ":".join(_libraries(project)) or "../built", "-d", "../built"]
        return Recipe(shlex.join([*command, *(f"./{path}" for path in sources)]), renamed)

    def lay_out(self, project: Project) -> Layout:
        entry, files = project.bot.entry, project.files
        main = _main_class(entry, project.sources.code(entry, strings=False))
        # Build tools and IDEs put these folders' other files beside the classes.
        source_root = "/".join(entry.split("/")[: -1 - main.count(".")])
        resources = [found[0] for path in files if (found := _RESOURCES.match(path))]
        folders = [
            each
            for each in dict.fromkeys([*resources, source_root])
            if "test" not in each.split("/")
        ]
        classes = ":".join(
            ["../built", ".", *(f"./{each}" for each in folders), *_libraries(project)]
        )
        return Layout(_command(project.runtime, project.memory_mb, ("-cp", classes, main)), files)


class Jar(Language):
    """Java that is compiled already."""

    name, title, is_source = "jar", "Java archive", False
    suffixes = (".jar",)
    runtimes = (_JAVA,)
    log_line, error_patterns = _LOG_LINE, (_EXCEPTION,)
    uncaught = "Exception in thread "
    tips = Tips(flush="Call flush() on what you print to.")

    def lay_out(self, project: Project) -> Layout:
        start = ("-jar", f"./{project.bot.entry}")
        return Layout(_command(project.runtime, project.memory_mb, start), project.files)


def has_main_class(jar: bytes) -> bool:
    """A library has none."""
    with (
        suppress(zipfile.BadZipFile, KeyError, RuntimeError, zlib.error, EOFError),
        zipfile.ZipFile(io.BytesIO(jar)) as archive,
    ):
        info = archive.getinfo("META-INF/MANIFEST.MF")
        if info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            with archive.open(info) as manifest:
                return b"main-class:" in manifest.read(_MOST_MANIFEST_BYTES).lower()
    return False


def _with_helpers(entry: str, sources: SourceFiles) -> list[str]:
    """A file with a main of its own is another program, unless one of the bot's files names it."""
    chosen = sources.with_siblings(entry, Java.name)
    others = {path for path, each in sources.own.items() if each.name == Java.name} - set(chosen)
    if not others:
        return chosen
    declared = {name for path in chosen for name in re.findall(_TYPE, sources.code(path))}
    for path in chosen:
        code = sources.code(path, strings=False)
        declared.update(re.findall(_TYPE, code))
        named = set(re.findall(r"[\w$]+", code)) - declared
        helpers = sorted(each for each in others if posixpath.basename(each)[:-5] in named)
        chosen += helpers
        others -= set(helpers)
    return chosen


def _main_class(entry: str, code: str) -> str:
    stem = posixpath.basename(entry).rpartition(".")[0]
    mains = _types_with_main(code) or re.findall(_TYPE, code)[:1] or [stem]
    public = re.findall(_PUBLIC_TYPE, code, re.MULTILINE)
    outermost = [name for name in mains if "$" not in name] or mains
    names = [name for name in (*public, stem, "Main") if name in mains][:1] or outermost
    if len(names) > 1:
        raise BotError(
            f"It is not clear which class in {quoted(entry)} is the bot: {listed(names[:10])} "
            "each have a main. Make the bot's class public."
        )
    package = re.search(r"\bpackage ([\w.]+) ?;", code)
    return f"{package[1]}.{names[0]}" if package else names[0]


def _types_with_main(code: str) -> list[str]:
    found: dict[str, None] = {}
    enclosing: list[str | None] = []  # the types whose braces are open, outermost first
    declared = None
    for token in re.finditer(rf"{_TYPE}|[{{}}]|{Java.main_function}", code):
        if token[0] == "{":
            enclosing.append(declared)
        elif token[0] == "}":
            del enclosing[-1:]
        elif token[1] is None and (name := "$".join(filter(None, enclosing[:_DEEPEST]))):
            found[name] = None
        declared = token[1]
    return list(found)


def _libraries(project: Project) -> list[str]:
    own = [f"./{path}" for path in project.files if path.endswith(".jar")]
    return own + [f"../{path}" for path in project.fetched if path.startswith(f"{JARS}/")]
