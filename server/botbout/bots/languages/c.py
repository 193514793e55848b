"""C, with gcc or clang."""

import shlex
from pathlib import Path
from typing import ClassVar

from botbout.bots.code import suffix_of
from botbout.bots.language import (
    BUILT_PROGRAM,
    CompiledLanguage,
    Layout,
    Project,
    Recipe,
    SourceFiles,
)
from botbout.bots.languages.c_projects import (
    BUILD_TOOLS,
    USUAL_OPTIONS,
    build_file,
    cmake_entry,
    with_own_build,
)
from botbout.bots.packing.files import Files, parents
from botbout.bots.runtime import (
    Command,
    RuntimeKind,
)
from botbout.model.records import Tips

VERSION_PATTERN = r"(?:gcc|clang) version (\S+)"

HEADERS = (".h", ".hpp", ".hh", ".hxx")
_MOST_HEADER_FOLDERS = 200
_STACK_GUARD = Path(__file__).with_name("stack_guard.c")
_BUILT_GUARD = "../built/stack_guard.so"


class C(CompiledLanguage):
    """Built by its own CMakeLists.txt or Makefile, or else from all that is no second program."""

    name, title = "c", "C"
    suffixes: ClassVar[tuple[str, ...]] = (".c",)
    runtimes: ClassVar[tuple[RuntimeKind, ...]] = (
        RuntimeKind(
            "cc",
            "a C compiler",
            ("cc", "gcc", "clang"),
            ("-v",),
            VERSION_PATTERN,
            "apt install gcc",
        ),
        *BUILD_TOOLS,
    )
    other_text = (*HEADERS, "cmakelists.txt")
    build_file = "CMakeLists.txt"
    main_function = r"\bmain ?\("
    stdin = r"\b(stdin|cin|scanf|getchar|STDIN_FILENO)\b"
    log_line = "fprintf(stderr, ...)"
    tips = Tips(flush="Call fflush(stdout).")
    options: ClassVar[Command] = ()

    def claims(self, path: str, data: bytes) -> bool:
        return super().claims(path, data) and not is_old_style_cpp(path, data)

    def declared_entry(self, sources: SourceFiles) -> str | None:
        return cmake_entry(sources)

    def optional_runtimes(self, entry: str, files: Files) -> set[str]:
        return {"cc", "cxx", "make", "cmake"} if build_file(entry, files) else set()

    def recipe(self, project: Project) -> Recipe:
        compiler = project.runtime.path
        command = [compiler, *USUAL_OPTIONS, "-pthread", "-I.", "-Iinclude", "-o", BUILT_PROGRAM]
        # After the system's, so that a project's own time.h or string.h hides nothing.
        command += [f"-idirafter./{folder}" for folder in _header_folders(project.files)]
        command += self.options
        for path in project.sources.with_siblings(project.bot.entry, C.name, self.name):
            is_c = project.sources.own.get(path, self).name == C.name
            command += ["-x", "c" if is_c else "c++", f"./{path}"]
        options = "-shared -fPIC" + " -DFLUSHES_EACH_LINE" * project.sources.is_text
        guard = f'{shlex.quote(compiler)} {options} -o {_BUILT_GUARD} -x c "$BESIDE/guard.c"\n'
        recipe = with_own_build(project, shlex.join([*command, "-lm"]))
        return recipe._replace(
            script=guard + recipe.script, beside={"guard.c": _STACK_GUARD.read_bytes()}
        )

    def lay_out(self, project: Project) -> Layout:
        libraries = {"LD_PRELOAD": _BUILT_GUARD, "LD_LIBRARY_PATH": "../built"}
        return super().lay_out(project)._replace(environment=libraries)


def is_old_style_cpp(path: str, data: bytes) -> bool:
    return path.endswith(".C") and b"std::" in data


def _header_folders(files: Files) -> list[str]:
    folders = {each for path in files if suffix_of(path) in HEADERS for each in parents(path)}
    return sorted(folders, key=lambda folder: (folder.count("/"), folder))[:_MOST_HEADER_FOLDERS]
