"""Real tools in the real sandbox, against registries on loopback."""

import json
import os
import re
import shutil
import subprocess
import threading
from pathlib import Path

import pytest

from botbout.bots import BotError
from botbout.bots.errors import NotFetched
from botbout.model.packages import Lock, Package, PackageLimits, still_hold
from tests.bots.bench import Bench, lasting_sandbox
from tests.helpers import empty_venv, write
from tests.packages.projects import (
    PYTHON_BOT,
    bench_with,
    build_locked,
    java_classes,
    java_project,
    javascript_project,
    publish,
    python_project,
    rust_project,
    said,
    versions,
)
from tests.packages.registries import pom_of, wheel_of
from tests.sweeps import slow

LANGUAGES = ["python", "node", "rustc", "go", "java"]


@pytest.mark.parametrize("language", [*LANGUAGES[:-1], slow("java")])
def test_a_bot_plays_with_its_dependency_and_a_second_run_asks_no_registry(
    language, registry, new_bench, need_runtime, tmp_path
):
    need_runtime(language)
    files = publish(language, registry, tmp_path)
    first = new_bench().build(files)
    assert len(versions(first)) == 1 and not first.warnings
    registry.asked.clear()
    assert new_bench().moves(files, rounds=1) == "P"
    assert registry.asked == []


@pytest.mark.parametrize("level", ["landlock", slow("namespaces"), slow("none")])
@pytest.mark.parametrize("language", ["python", *map(slow, LANGUAGES[1:])])
def test_packages_are_fetched_at_each_level(level, language, registry, need_runtime, tmp_path):
    need_runtime(language)
    with lasting_sandbox(level) as sandbox:
        assert (
            bench_with(language, sandbox).moves(publish(language, registry, tmp_path), rounds=1)
            == "P"
        )


def test_rivals_get_their_own_versions_and_share_the_files_that_they_have_in_common(
    registry, bench
):
    registry.wheel("moves", "1.0", "MOVE = 'P'", ["common"])
    registry.wheel("moves", "2.0", "MOVE = 'S'", ["common"])
    registry.wheel("common", "1.0", "")
    old, new = python_project("moves==1.0"), python_project("Moves")
    assert (bench.moves(old, rounds=1), bench.moves(new, rounds=1)) == ("P", "S")
    programs = [bench.build(old), bench.build(new)]
    folders = [Path(each.runtime_paths[-1], "python/lib") for each in programs]
    assert os.path.samefile(*(each / "common-1.0.dist-info/METADATA" for each in folders))
    assert len({bench.builder.environment(each).name for each in programs}) == 2


@pytest.mark.slow
@pytest.mark.parametrize("language", ["python", "node", "rustc", "java"])
def test_a_machine_that_comes_later_gets_the_locked_versions_and_not_the_newest(
    language, registry, new_bench, need_runtime, tmp_path
):
    need_runtime(language)
    files = publish(language, registry, tmp_path)
    if language == "java":
        files = java_project(["moves [1.0,)"])
    listing = """<metadata><versioning>
        <versions><version>1.0</version>{}</versions></versioning></metadata>"""
    registry.pages["/maven/test/moves/maven-metadata.xml"] = listing.format("").encode()
    admitted = new_bench().build(files)
    registry.wheel("moves", "1.1", "")
    registry.npm("moves", "1.1.0", "")
    registry.crate("moves", "1.1.0", 'pub const MOVE: &str = "S";')
    if language == "java":
        registry.jar("moves", "1.1", java_classes(tmp_path))
    registry.pages["/maven/test/moves/maven-metadata.xml"] = listing.format(
        "<version>1.1</version>"
    ).encode()
    shutil.rmtree(tmp_path / "cache")
    later = build_locked(new_bench(), files, admitted)
    assert later.entry_point == admitted.entry_point
    assert not [
        path
        for path in registry.asked
        if "1.1" in path and not path.endswith((".pom", ".sha1", ".md5"))
    ]
    assert [*versions(new_bench().build(files)).values()] in (["1.1"], ["1.1.0"])


@pytest.mark.slow
def test_a_locked_version_that_has_gone_is_the_hosts_failure(registry, new_bench, tmp_path):
    admitted = new_bench().build(files := publish("python", registry, tmp_path))
    registry.pages.clear()
    registry.wheel("moves", "1.1", "")
    shutil.rmtree(tmp_path / "cache")
    with pytest.raises(NotFetched, match="the versions that it was admitted with"):
        build_locked(new_bench(), files, admitted)


def test_what_the_runtime_has_is_not_fetched_unless_the_bot_pins_another_version(
    registry, usual_bench, tmp_path
):
    installed = empty_venv(tmp_path / "venv")
    write(installed / "moves.py", "MOVE = 'S'")
    write(
        installed / "moves-2.0.dist-info/METADATA",
        "Metadata-Version: 2.1\nName: moves\nVersion: 2.0\n",
    )
    write(installed / "moves-2.0.dist-info/RECORD", "moves.py,,\n")
    registry.wheel("moves", "1.0", "MOVE = 'P'")
    registry.wheel("user", "1.0", "", ["moves"])
    bench = Bench(usual_bench.sandbox, python=str(tmp_path / "venv"))
    assert versions(bench.build(python_project("moves>=1"))) == {} and registry.asked == []
    assert versions(bench.build(python_project("user"))) == {"user": "1.0"}
    assert bench.moves(python_project("moves<2"), rounds=1) == "P"


def test_a_freeze_plays_without_what_cannot_be_had_and_each_such_line_is_named(registry, bench):
    registry.wheel("moves", "1.0", "import typing; MOVE = 'P' if typing.Any else 'R'")
    registry.wheel("typing", "3.7", "raise SystemExit('an old backport')")
    registry.python_file("pywin32", "pywin32-306-cp311-cp311-win_amd64.whl", b"x")
    lines = ["pywin32==306", "typing==3.7", "moves==1.0", "mkl @ file:///C:/b/mkl", "nowhere==1"]
    files = python_project(*lines, "colorama; sys_platform == 'win32'")
    assert bench.moves(files, rounds=1) == "P"
    warning = said(bench.build(files))
    assert all(name in warning for name in ("pywin32==306 can't", "nowhere==1 can't", "mkl can't"))
    assert "colorama" not in warning and "127.0.0.1" not in warning


def test_a_package_with_no_wheel_is_built_at_any_depth_with_its_own_build_requirements(
    registry, bench
):
    registry.wheel("moves", "1.0", "from deep import MOVE", ["deep<2; sys_platform == 'linux'"])
    registry.wheel("tool", "1.0", "")
    for version, move in (("1.0", "P"), ("2.0", "S")):
        made = wheel_of("deep", version, {"deep.py": f"MOVE = '{move}'"})
        registry.source("deep", version, made, first="import tool", requires=["tool"])
    assert bench.moves(python_project("moves"), rounds=1) == "P"
    assert versions(bench.build(python_project("moves"))) == {"moves": "1.0", "deep": "1.0"}


@pytest.mark.parametrize(
    ("limits", "reason"), [({"mb": 1}, "more than 1 MiB"), ({"count": 1}, "more than 1 package")]
)
def test_a_package_past_a_limit_is_left_out(limits, reason, registry, new_bench):
    registry.wheel("huge", "1.0", "", ["part"], files={"huge.bin": bytes(1_100_000)})
    registry.wheel("part", "1.0", "")
    cut = new_bench(**limits).build(python_project("huge"))
    assert versions(cut) == {} and "huge can't be had" in said(cut) and reason in said(cut)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limits", "reason"), [({"mb": 1}, "more than 1 MiB"), ({"count": 2}, "more than 2 packages")]
)
def test_past_a_limit_what_the_code_mentions_is_kept_and_the_organiser_can_raise_it(
    limits, reason, registry, new_bench
):
    registry.wheel("moves", "1.0", "MOVE = 'P'", files={"moves.bin": bytes(600_000)})
    registry.wheel("huge", "1.0", "", ["part"], files={"huge.bin": bytes(600_000)})
    registry.wheel("part", "1.0", "")
    files = python_project("huge", "moves")
    cut = new_bench(**limits).build(files)
    assert versions(cut) == {"moves": "1.0"}
    assert (
        "huge can't be had" in said(cut) and reason in said(cut) and "--packages mb=" in said(cut)
    )
    assert len(versions(new_bench().build(files))) == 3


def test_a_build_that_never_ends_is_left_out_at_the_time_limit(registry, new_bench):
    registry.wheel("moves", "1.0", "MOVE = 'P'")
    registry.source("endless", "1.0", b"", first="import time; time.sleep(60)")
    program = new_bench(seconds=4).build(python_project("endless", "moves"))
    assert versions(program) == {"moves": "1.0"} and "endless can't be had" in said(program)
    assert not still_hold(program.entry_point.locks, PackageLimits())


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
def test_a_registry_that_fails_rejects_no_bot_for_good(
    language, registry, bench, need_runtime, tmp_path
):
    need_runtime(language)
    files = publish(language, registry, tmp_path)
    registry.status = 503
    with pytest.raises(NotFetched, match="status 503") as raised:
        bench.build(files)
    assert "127.0.0.1" not in raised.value.problem.cause + raised.value.problem.hint
    registry.status = None
    assert len(versions(bench.build(files))) == 1


@pytest.mark.parametrize(
    ("lost", "cause"), [("/", "address may be wrong"), ("/files", "that it lists")]
)
def test_a_registry_that_has_lost_its_pages_or_files_is_the_hosts_failure(
    lost, cause, registry, bench, tmp_path
):
    files = publish("python", registry, tmp_path)
    registry.pages = {
        path: page for path, page in registry.pages.items() if not path.startswith(lost)
    }
    with pytest.raises(NotFetched, match=cause):
        bench.build(files)


def test_a_damaged_download_is_the_hosts_failure(registry, bench, tmp_path):
    files = publish("python", registry, tmp_path)
    registry.pages["/files/moves-1.0-py3-none-any.whl"] = wheel_of("moves", "1.0", {"other": ""})
    with pytest.raises(NotFetched, match="Hash mismatch"):
        bench.build(files)


def test_a_registry_that_is_too_slow_is_the_hosts_failure(registry, new_bench, tmp_path):
    files = publish("python", registry, tmp_path)
    registry.held["/simple/moves/"] = released = threading.Event()
    try:
        with pytest.raises(NotFetched, match="more than 1 s"):
            new_bench(seconds=1).build(files)
    finally:
        released.set()


def test_with_packages_off_no_registry_is_asked_and_the_requirement_is_named(
    registry, new_bench, tmp_path
):
    program = new_bench(off=True).build(publish("python", registry, tmp_path))
    assert "moves can't be had: this machine fetches no packages" in said(program)
    assert registry.asked == []
    compiler = Lock("typescript", "20", (Package("typescript", "5"),))
    assert not still_hold((*program.entry_point.locks, compiler), PackageLimits())


def test_check_passes_with_a_warning_that_names_what_cannot_be_had(registry, bench, tmp_path):
    write(tmp_path / "ada/main.py", "def choose_move(view): return 'P'")
    write(tmp_path / "ada/requirements.txt", "mkl @ file:///mkl # for the model\n-e .\nmoves")
    registry.wheel("moves", "1.0", "")
    result = bench.check(tmp_path / "ada", "rps", {"rounds": 1})
    assert (result.ok, result.steps[1].status) == (True, "warning")
    assert result.steps[1].message.startswith("Fetched moves 1.0. mkl can't be had")


def test_a_project_in_a_src_layout_imports_itself(usual_bench):
    files = {
        "src/ada/__init__.py": "",
        "src/ada/bot.py": "from ada.rules import MOVE\ndef choose_move(view): return MOVE",
        "src/ada/rules.py": "MOVE = 'P'",
        "pyproject.toml": "[project]\nname = 'ada'",
    }
    assert usual_bench.moves(files, rounds=1) == "P"


def test_a_run_command_gets_the_packages_too(registry, bench, tmp_path):
    loop = (
        'import sys, moves\nfor _ in sys.stdin: print(\'{"move":"%s"}\' % moves.MOVE, flush=True)'
    )
    files = publish("python", registry, tmp_path) | {
        "bot.py": loop,
        "bot.toml": 'run = "python bot.py"',
    }
    assert bench.moves(files, rounds=1) == "P"


def test_a_fault_inside_a_package_names_the_bots_own_line(registry, bench):
    registry.wheel("moves", "1.0", "def best():\n    return 1 / 0")
    fault = bench.fault(python_project("moves", code=PYTHON_BOT.replace("MOVE", "best()")))
    assert (fault.file, fault.line) == ("bot.py", 4)


def test_npms_lock_file_decides_the_versions_and_an_install_script_runs(
    registry, bench, need_runtime
):
    need_runtime("node")
    script = {"postinstall": "echo \"module.exports = '$npm_package_config_move'\" >made.js"}
    for version, move in (("1.0.0", "P"), ("1.1.0", "S")):
        code = "module.exports = require('./made.js')"
        registry.npm("@deep/move", version, code, scripts=script, config={"move": move})
    registry.npm(
        "moves",
        "1.0.0",
        "exports.move = require('short')",
        dependencies={"short": "npm:@deep/move@^1"},
    )
    locked = {
        "node_modules/moves": {"version": "1.0.0"},
        "node_modules/short": {"name": "@deep/move", "version": "1.0.0"},
    }
    files = javascript_project({"moves": "1"}, devDependencies={"jest": "*"})
    assert (
        bench.moves(files | {"package-lock.json": json.dumps({"packages": locked})}, rounds=1)
        == "P"
    )
    assert "/npm/jest" not in registry.asked


@pytest.mark.slow
def test_cargos_lock_file_features_and_build_scripts_hold(registry, bench, need_runtime, tmp_path):
    need_runtime("rustc")
    code = '#[cfg(all(feature = "loud", built))] pub const MOVE: &str = "{}";'
    build = 'fn main() { println!("cargo:rustc-cfg=built"); }'
    registry.crate("moves", "1.0.0", code.format("P"), build=build)
    registry.crate("tests", "1.0.0", "")
    manifest = 'moves = "1"\n[dev-dependencies]\ntests = "1"\n[features]\ndefault = ["moves/loud"]'
    for path, text in (files := rust_project(manifest)).items():
        write(tmp_path / path, text)
    subprocess.run(["cargo", "generate-lockfile"], cwd=tmp_path, check=True)
    registry.crate("moves", "1.1.0", code.format("S"), build=build)
    assert (
        bench.moves(files | {"Cargo.lock": (tmp_path / "Cargo.lock").read_text()}, rounds=1) == "P"
    )


@pytest.mark.slow
def test_a_poms_properties_parent_and_deeper_dependencies_hold(
    registry, bench, need_runtime, tmp_path
):
    need_runtime("java")
    registry.jar("moves", "1.0", java_classes(tmp_path))
    registry.jar("outer", "2.0", {"empty": ""}, ["moves 1.0"])
    managed = "<dependencyManagement>" + pom_of("", "", ["outer 2.0"]).split("</version>", 1)[
        1
    ].replace("</project>", "</dependencyManagement>")
    registry.jar("parent", "7", {}, more=f"<packaging>pom</packaging>{managed}")
    more = """<properties><parent>7</parent></properties>
        <parent><groupId>test</groupId><artifactId>parent</artifactId><version>${parent}</version></parent>"""
    named = "<dependency><groupId>test</groupId><artifactId>{}</artifactId>{}</dependency>"
    dependencies = [named.format("outer", ""), named.format("junit", "<scope>test</scope>")]
    assert bench.moves(java_project(dependencies, more), rounds=1) == "P"


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
def test_a_package_that_the_registry_lacks_is_named_as_the_bots_own_problem(
    language, registry, bench, need_runtime, tmp_path
):
    need_runtime(language)
    files = publish(language, registry, tmp_path)
    registry.pages = {path: page for path, page in registry.pages.items() if "moves" not in path}
    try:
        message = said(bench.build(files))
    except BotError as error:
        assert not isinstance(error, NotFetched)
        message = str(error)
    assert re.search(r"moves\S*( \S+)? can't be had", message)


@pytest.mark.slow
def test_a_poms_own_order_decides_between_two_versions(registry, bench, need_runtime, tmp_path):
    need_runtime("java")
    for user, version in (("early", "1.0"), ("late", "2.0")):
        registry.jar("moves", version, java_classes(tmp_path))
        registry.jar(user, "1.0", {"empty": ""}, [f"moves {version}"])
    orders = (["early 1.0", "late 1.0"], ["late 1.0", "early 1.0"])
    got = [versions(bench.build(java_project(each)))["test:moves"] for each in orders]
    assert got == ["1.0", "2.0"]


@pytest.mark.slow
def test_a_package_that_is_kept_without_its_extra_comes_again_on_another_machine(
    registry, new_bench, tmp_path
):
    registry.wheel("moves", "1.0", "", ["missing; extra == 'gpu'"])
    admitted = new_bench().build(files := python_project("moves", "moves[gpu]"))
    assert "moves[gpu] can't be had" in said(admitted)
    shutil.rmtree(tmp_path / "cache")
    later = build_locked(new_bench(), files, admitted)
    assert Path(later.runtime_paths[-1], "python/lib/moves.py").exists()


def test_javascript_that_bot_toml_names_plays_beside_its_typescript_offline(
    new_bench, need_runtime
):
    need_runtime("node")
    files = {"src/bot.ts": "let a: 1", "dist/bot.js": "function chooseMove() { return 'P'; }"}
    named = files | {"bot.toml": 'main = "dist/bot.js"'}
    assert new_bench(off=True).moves(named, rounds=1) == "P"
