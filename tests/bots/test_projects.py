"""Projects as people keep them: the right program plays, or the message says what to do."""

import re

import pytest
import trio

from botbout.bots import BotError, describe
from botbout.bots.building.runtime_finder import RuntimeFinder
from botbout.bots.errors import MissingRuntime
from tests.bots.bench import PAPER_PY, PAPER_SH, Bench, bundle, lasting_sandbox, zipped
from tests.bots.programs import c_bot, go_bot, java_bot, rust_bot

PACKAGE = '[package]\nname = "ada"\nversion = "0.1.0"\nedition = "2021"\n'
ROCK, PAPER, SCISSORS = (rust_bot(f"'{move}'") for move in "RPS")
THREE = {"src/main.rs": PAPER, "src/bin/aaa.rs": ROCK, "src/bin/zed/main.rs": SCISSORS}
CMAKE = "cmake_minimum_required(VERSION 3.10)\nproject(ada C)\n"
CHOSEN_BY_THE_BUILD = c_bot("MOVE", "#ifndef MOVE\n#define MOVE 'R'\n#endif")
JAR = zipped({"META-INF/MANIFEST.MF": "Main-Class: BotKt"})
LIBRARY = zipped({"META-INF/MANIFEST.MF": "Manifest-Version: 1.0"})
HELPER = 'class Pick { static String move = "P"; public static void main(String[] a) {} }'


def entry(files):
    return describe(bundle(files), "dynamite").entry


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"Cargo.toml": PACKAGE, **THREE}, "src/main.rs"),
        ({"Cargo.toml": PACKAGE + 'default-run = "zed"', **THREE}, "src/bin/zed/main.rs"),
        (
            {
                "Cargo.toml": PACKAGE + 'default-run = "zed"',
                **THREE,
                "bot.toml": 'main = "src/bin/aaa.rs"',
            },
            "src/bin/aaa.rs",
        ),
        (
            {
                "Cargo.toml": PACKAGE + '[[bin]]\nname = "b"\npath = "ai/b.rs"',
                "ai/b.rs": PAPER,
                "examples/main.rs": ROCK,
            },
            "ai/b.rs",
        ),
        ({"Cargo.toml": PACKAGE + "x = {\n y = 1,\n}", **THREE}, "src/main.rs"),
        ({"Ada.java": java_bot("Pick.move", name="Ada"), "Pick.java": HELPER}, "Ada.java"),
        (
            {"src/Ada.java": java_bot('"P"', name="Ada"), "gradlew": "#!/bin/sh\n# move\n"},
            "src/Ada.java",
        ),
        (
            {
                "CMakeLists.txt": CMAKE + "add_executable(a b.c)",
                "b.c": c_bot(1),
                "main.c": c_bot(2),
            },
            "b.c",
        ),
        (
            {"Bot.kt": "fun main() {}", "run.sh": "java -jar a.jar", "libs/a.jar": JAR},
            "libs/a.jar",
        ),
        ({"Old.kt": "fun main() {}", "ada.sh": PAPER_SH}, "ada.sh"),
        (
            {
                "Old.kt": "fun main() {}",
                "ada.py": "import json\nwhile input(): print(json.dumps(dict(move=1)))",
            },
            "ada.py",
        ),
        ({"main.rs": PAPER, "rival/Cargo.toml": PACKAGE, "rival/src/main.rs": ROCK}, "main.rs"),
        (
            {
                "main.c": c_bot(1),
                "json/CMakeLists.txt": "add_executable(t t.c)",
                "json/t.c": c_bot(2),
            },
            "main.c",
        ),
        (
            {"Cargo.toml": PACKAGE + 'default-run = "aaa"', **THREE, "main.py": PAPER_PY},
            "src/bin/aaa.rs",
        ),
        ({"ada.sh": "cat moves", "other.sh": "ls"}, "ada.sh"),
    ],
)
def test_the_entry_is_the_one_that_the_project_means(files, expected):
    assert entry(files) == expected


def test_cargo_with_several_programs_and_no_default_is_not_guessed_at():
    files = {"Cargo.toml": PACKAGE, "src/bin/a.rs": ROCK, "src/bin/b/main.rs": PAPER}
    with pytest.raises(BotError, match=r"'src/bin/a\.rs' and 'src/bin/b/main\.rs'.*default-run"):
        entry(files)


def test_a_program_that_talks_through_a_helper_is_a_candidate_too():
    files = {
        "Ada.java": "class Ada { public static void main(String[] a) { Wire.run(); } }",
        "Wire.java": "class Wire { static void run() { System.in.read(); } }",
        "Baseline.java": java_bot('"R"', name="Baseline"),
    }
    with pytest.raises(BotError, match="not clear which file"):
        entry(files)


def test_source_that_we_do_not_build_beside_the_bot_is_pointed_out(bench):
    (warning,) = bench.build({"Bot.kt": "", "ada.py": PAPER_PY}).warnings
    assert (
        "It starts from 'ada.py'. If the bot is in its other source: It is Kotlin" in warning.cause
    )


def test_a_function_without_its_return_is_pointed_out(bench, need_runtime):
    need_runtime("cc")
    source = c_bot("pick(1)", "char pick(int n) { if (!n) return 'P'; }")
    assert re.search(
        r"without its return, in a\.c, line \d", bench.build({"a.c": source}).warnings[0].cause
    )


def test_a_library_that_was_left_behind_gets_a_hint(bench, need_runtime):
    need_runtime("cc")
    with pytest.raises(BotError, match="Hint: If that is a library's header"):
        bench.build({"a.c": c_bot(1, "#include <no/such.h>")})


@pytest.mark.slow
def test_cmake_works_at_landlock(need_runtime):
    need_runtime("cmake")
    with lasting_sandbox("landlock") as sandbox:
        assert Bench(sandbox).moves(BUILT["cmake"][1]) == "PPPP"


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({"src/Bot.kt": "", "opponents/simple.py": PAPER_PY}, "Kotlin"),
        ({"src/Bot.kt": "", "libs/gson.jar": LIBRARY, "viewer/draw.js": "draw()"}, "Kotlin"),
        ({"src/Bot.kt": "", "main.sh": "kotlinc src -d a.jar && java -jar a.jar"}, "Kotlin"),
        ({"Program.cs": "", "analyse.py": "import sys, json\njson.loads(sys.stdin.read())"}, "C#"),
        ({"bot.py.txt": PAPER_PY}, "Rename it to 'bot.py'"),
        ({"src/Bot.kt": "", "gradlew": "#!/bin/sh\n# remove or move it\n"}, r"Kotlin.*\.jar"),
        (
            {
                "src/Bot.kt": "",
                "run_game.sh": "gradle build",
                "gradle/wrapper/gradle-wrapper.jar": b"PK",
            },
            "Kotlin",
        ),
        (
            {"Program.cs": "", "run.sh": "dotnet run", "bin/Debug/Bot.exe": b"MZ\0"},
            "C#.*dotnet publish",
        ),
        (
            {"Bot.hs": "", "try_it.py": "import subprocess\nsubprocess.run('./bot')"},
            "Haskell.*for Linux",
        ),
    ],
)
def test_a_language_that_we_do_not_build_is_told_how_to_hand_in(files, advice):
    with pytest.raises(BotError, match=advice):
        entry(files)


BUILT = {
    "cargo": ("rustc", {"Cargo.toml": PACKAGE, **THREE}),
    "cargo workspace": (
        "rustc",
        {
            "Cargo.toml": '[workspace]\nmembers = ["bot"]',
            "bot/Cargo.toml": PACKAGE + '[[bin]]\nname = "b-b"\npath = "b.rs"',
            "bot/b.rs": PAPER,
        },
    ),
    "rust 2021 alone": ("rustc", {"a.rs": rust_bot("gen()", "fn gen() -> char { 'P' }")}),
    "java helper and resources": (
        "java",
        {
            "src/main/java/club/Main.java": java_bot(
                'Pick.read("/move.txt") + Pick.read("rest.txt")',
                "package club; class Trial { public static void main(String[] a) {} }",
            ),
            "src/main/java/club/Pick.java": """package club; class Pick {
                static String read(String name) throws Exception {
                    return new String(Main.class.getResourceAsStream(name).readAllBytes()); }
                public static void main(String[] a) {} }""",
            "src/main/java/club/Old.java": "class Old { void main() { does not compile } }",
            "old/Main.java": java_bot('"R"', "package club;"),
            "bot.toml": 'main = "src/main/java/club/Main.java"',
            "src/main/java/club/rest.txt": "",
            "src/main/resources/move.txt": "P",
        },
    ),
    "headers elsewhere": (
        "cc",
        {
            "src/ada.c": c_bot("PICK", '#include "pick.h"\n#include <util/more.h>'),
            "lib/pick.h": "#define PICK MORE",
            "lib/stdio.h": "#error it hides the system's",
            "third/util/more.h": "#define MORE 'P'",
        },
    ),
    "makefile": (
        "make",
        {
            "Makefile": b"all: aaa out/ada\r\n\tfalse\r\naaa: tool.c\r\n\t$(CC) -o $@ $<\r\n"
            b"out/ada: ada.o\r\n\tmkdir -p out; $(CC) -s -o $@ $<\r\nCFLAGS += -DMOVE=80\r\n",
            "ada.c": CHOSEN_BY_THE_BUILD,
            "ada.o": b"stale",
            "tool.c": "int main(void) { return 0; }",
        },
    ),
    "makefile with its own flags, which also starts the bot": (
        "make",
        {
            "Makefile": b"CFLAGS = -g\nall: ada\n\tyes\n",
            "ada.c": "#ifdef __OPTIMIZE__\n#define MOVE 80\n#endif\n" + CHOSEN_BY_THE_BUILD,
        },
    ),
    "cmake with its folder in a macro": (
        "cmake",
        {
            "CMakeLists.txt": CMAKE + "add_executable(ada ada.c)\n"
            'target_compile_definitions(ada PRIVATE BOOK="${CMAKE_SOURCE_DIR}/book")',
            "ada.c": c_bot('(rewind(book = book ?: fopen(BOOK, "r")), getc(book))', "FILE *book;"),
            "book": "P",
        },
    ),
    "go module with a generator": (
        "go",
        {
            "go.mod": "module ada\ngo 1.18",
            "main.go": go_bot("pick"),
            "gen.go": "//go:build ignore\n\npackage main\nfunc main() {}",
            "pick_linux.go": 'package main\nconst pick = "P"',
            "pick_windows.go": 'package main\nconst pick = "R"',
        },
    ),
    "cmake": (
        "cmake",
        {
            "CMakeLists.txt": CMAKE + "add_library(pick SHARED lib/pick.c)\n"
            "add_executable(ada src/ada.c)\ntarget_link_libraries(ada pick)\n"
            "target_compile_definitions(ada PRIVATE MOVE=pick)",
            "src/ada.c": "extern char pick;\n" + CHOSEN_BY_THE_BUILD,
            "lib/pick.c": "char pick = 'P';",
        },
    ),
    "go module with a second program": (
        "go",
        {
            "go.mod": "module ada\ngo 1.18",
            "ada.go": go_bot('"P"'),
            "old.go": go_bot('"R"'),
            "bot.toml": 'main = "ada.go"',
        },
    ),
}


@pytest.mark.parametrize(("runtime", "files"), BUILT.values(), ids=BUILT)
def test_the_right_program_plays(bench, need_runtime, runtime, files):
    need_runtime(runtime)
    assert bench.moves(files) == "PPPP"
    assert bench.build(files).warnings == ()


def test_a_rust_file_may_be_of_edition_2024(bench, need_runtime):
    if tuple(map(int, need_runtime("rustc").version.split(".")[:2])) < (1, 88):
        pytest.skip("this Rust has no let chains")
    chain = "if let Some(m) = Some('P') && true { m } else { 'R' }"
    assert bench.moves({"a.rs": rust_bot(chain)}) == "PPPP"


@pytest.mark.parametrize(
    ("rule", "warning"),
    [
        ("gcc.exe -o ada.exe ada.c", r"made no program of ada.c (make: gcc.exe: No such file"),
        ("cc -DMOVE=80 -o a ada.c; cc -DMOVE=83 -o b ada.c", "made several programs of ada.c"),
        ("cc -DMOVE=80 -fsanitize=address -o a ada.c", "with a sanitizer"),
    ],
)
def test_a_makefile_that_gives_no_bot_is_passed_over_with_a_warning(
    bench, need_runtime, rule, warning
):
    need_runtime("make")
    files = {"Makefile": f"all:\n\t{rule}\n".encode(), "ada.c": CHOSEN_BY_THE_BUILD}
    assert bench.moves(files) == "RRRR"
    assert warning in bench.build(files).warnings[0].cause


def test_without_cmake_the_message_says_how_to_get_it(bench, need_runtime, monkeypatch):
    async def all_but_cmake(self, name, get=RuntimeFinder.get):
        if name == "cmake":
            raise MissingRuntime("", name)
        return await get(self, name)

    need_runtime("cc")
    monkeypatch.setattr(RuntimeFinder, "get", all_but_cmake)
    advice = r"needs CMake, which is not installed.*\nHint: .*apt install cmake"
    files = {"CMakeLists.txt": CMAKE, "a.c": c_bot("MOVE")}
    with pytest.raises(BotError, match=f"^Its build failed: .*{advice}"):
        Bench(bench.sandbox).build(files)
    (warning,) = Bench(bench.sandbox).build(files | {"a.c": c_bot("'P'")}).warnings
    assert "apt install cmake" in str(warning)
    assert "needs CMake" in warning.cause and "apt" not in warning.cause + warning.hint


def test_the_packages_that_are_listed_are_those_that_a_bot_can_import(numpy_bench):
    import numpy

    (python,) = trio.run(numpy_bench.builder.found_runtimes, ["python"])
    assert trio.run(numpy_bench.builder.packages, python)["numpy"] == numpy.__version__
    fault = numpy_bench.fault({"a.py": "import numpy, no_such_package\n" + PAPER_PY})
    assert "no_such_package is missing" in fault.hint
    assert "botbout doctor" in fault.hint
