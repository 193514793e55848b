"""What is taken from a project's files, and from the organiser's settings. No tool runs."""

import json
from http import HTTPStatus

import pytest

from botbout.bots.description import Description
from botbout.bots.ecosystem import Registry, Unavailable
from botbout.bots.fetching.gateway import Gateway
from botbout.bots.languages.go_packages import GoPackages
from botbout.bots.languages.java_packages import JavaPackages
from botbout.bots.languages.javascript_packages import JavaScriptPackages
from botbout.bots.languages.python_packages import PythonPackages
from botbout.bots.languages.rust_packages import RustPackages
from botbout.errors import InputError
from botbout.model.environments import Installation
from botbout.model.packages import (
    LeftOut,
    Lock,
    Package,
    PackageLimits,
    read_package_limits,
    still_hold,
)
from tests.bots.bench import as_bytes
from tests.packages.projects import go_project, java_project, javascript_project, rust_project
from tests.programs import need

PYTHON = Installation.of("python", "3.11.7", {})


def read(ecosystem, files, entry="bot.py", **more):
    files = {path: as_bytes(each) for path, each in {entry: "", **files}.items()}
    wanted = ecosystem.wanted(Description(entry, "any", **more), files, PYTHON)
    return list(map(str, wanted.requirements)), [each.requirement for each in wanted.refused]


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": "numpy==1.26.4\nscikit-learn\n"},
        {
            "requirements.txt": "NumPy == 1.26.4\r\n\r\nScikit_Learn  # for the model".encode(
                "utf-16"
            )
        },
        {
            "Requirements.txt.txt": "\ufeff# Ours\nnumpy==1.26.4 \\\n"
            "  --hash=sha256:00\nscikit-learn\n-e .\n"
        },
        {
            "requirements.txt": "--index-url x\n-r more/base.txt",
            "more/base.txt": "numpy==1.26.4\n-r ../requirements.txt\nscikit-learn",
        },
        {
            "requirements.txt": "numpy==1.26.4; python_version < '3.12'\n"
            "numpy==2; python_version >= '3.12'\nscikit-learn"
        },
        {
            "requirements.txt": "",
            "pyproject.toml": '[project]\ndependencies = ["numpy==1.26.4", "scikit-learn"]',
        },
        {
            "bot.py": "# /// script\n# dependencies = [\n"
            '#   "numpy==1.26.4", "scikit-learn",\n# ]\n# ///\n',
            "requirements.txt": "other",
        },
    ],
)
def test_each_way_to_list_pythons_requirements_reads_alike(files):
    assert read(PythonPackages(), files) == (["numpy==1.26.4", "scikit-learn"], [])


def test_the_list_nearest_to_the_bots_file_counts():
    files = {
        "requirements.txt": "far",
        "src/requirements.txt": "near",
        "docs/requirements.txt": "no",
    }
    assert read(PythonPackages(), files, "src/bot.py") == (["near"], [])


@pytest.mark.parametrize(
    "line",
    [
        "a @ file:///a",
        "git+https://host.test/a",
        "-e ../a",
        "./a",
        "a-1-py3-none-any.whl",
        "a=1.0=py_0",
        "-r /etc/passwd",
        "a===--x",
    ],
)
def test_a_python_line_that_is_no_name_and_version_is_named_and_not_passed_on(line):
    asked, refused = read(PythonPackages(), {"requirements.txt": f"{line}\nfine"})
    assert asked == ["fine"] and len(refused) == 1


@pytest.mark.parametrize(
    "version",
    [
        "file:..",
        "..",
        ".",
        "user/repo",
        "github:a/b",
        "https://host.test/a",
        "a.tgz",
        "~/a",
        "/a",
        "link:a",
        "npm:../a@1",
        "npm:a@.",
        "npm:a@b.tgz",
    ],
)
def test_a_version_that_npm_would_take_for_a_place_is_not_passed_on(version):
    files = javascript_project({"bad": version, "fine": ">=1 <2 || ^3.0.0-beta"})
    assert read(JavaScriptPackages(), files, "bot.js") == (["fine>=1 <2 || ^3.0.0-beta"], ["bad"])


def test_a_javascript_bot_gets_its_dev_dependencies_only_for_a_build_of_its_own():
    files = javascript_project({}, devDependencies={"esbuild": "1"})
    assert read(JavaScriptPackages(), files, "bot.js") == ([], [])
    assert read(JavaScriptPackages(), files, "bot.js", build=("make",)) == (["esbuild 1"], [])


@pytest.mark.parametrize(
    ("ecosystem", "files", "brought"),
    [
        (
            JavaScriptPackages(),
            javascript_project({"moves": "1"}),
            "node_modules/moves/package.json",
        ),
        (RustPackages(), rust_project(), "vendor/moves/.cargo-checksum.json"),
        (GoPackages(), go_project(), "vendor/modules.txt"),
        (JavaPackages(), java_project(), "lib/moves-1.0.jar"),
    ],
)
def test_what_a_bot_brings_along_is_not_fetched(ecosystem, files, brought):
    assert len(read(ecosystem, files)[0]) == 1
    assert read(ecosystem, files | {brought: "{}"}) == ([], [])


def test_a_pom_is_read_in_whichever_encoding_it_declares():
    pom = '<?xml version="1.0" encoding="GBK"?><!-- 机器人 -->' + java_project()["pom.xml"]
    assert read(JavaPackages(), {"pom.xml": pom.encode("gbk")}) == (["test:moves 1.0"], [])


def test_a_cargo_workspaces_members_are_its_own_and_their_crates_are_fetched():
    files = {
        "Cargo.toml": '[workspace.dependencies]\nrand = "0.8"\ncore = { path = "core" }',
        "core/Cargo.toml": "[dependencies]\nrand.workspace = true",
        "bot/Cargo.toml": """[dependencies]
            core.workspace = true
            own = { path = "../core" }
            away = { path = "../../away" }
            json = { package = "serde_json", version = "1" }
            [target.'cfg(unix)'.build-dependencies]
            cc = '1' """,
    }
    asked, refused = read(RustPackages(), files)
    assert (sorted(asked), refused) == (["cc 1", "rand 0.8", "serde_json 1"], ["away"])


@pytest.mark.parametrize(
    ("ecosystem", "path", "text"),
    [
        (PythonPackages(), "pyproject.toml", "[project]\ndependencies = 3"),
        (JavaScriptPackages(), "package.json", '{"dependencies": {"a": "1",}}'),
        (PythonPackages(), "pyproject.toml", '[tool.poetry.dependencies]\nnumpy = "^1"'),
        (RustPackages(), "Cargo.toml", "[dependencies]\na = 1"),
        (JavaPackages(), "pom.xml", "<project>"),
        (JavaPackages(), "pom.xml", '<!DOCTYPE a [<!ENTITY b "c">]><project>&b;</project>'),
    ],
)
def test_a_file_that_cannot_be_read_is_named(ecosystem, path, text):
    with pytest.raises(Unavailable, match=f"'{path}' can't be read"):
        read(ecosystem, {path: text})


def test_the_limits_are_read_as_people_type_them():
    assert read_package_limits("OFF").off and read_package_limits("on") == PackageLimits()
    assert read_package_limits("MB = 8000, seconds=5") == PackageLimits(mb=8000, seconds=5)
    for wrong in ("", "no", "mb=0", "mb=much", "size=1", "off,mb=1", "off=1"):
        with pytest.raises(InputError, match="Give on, off, or limits"):
            read_package_limits(wrong)


def test_a_regrade_keeps_its_lock_unless_another_limit_could_add_to_it():
    def holds(left_out, **limits):
        lock = Lock("python", "3", (Package("a", "1"),), (left_out,))
        return still_hold((lock,), PackageLimits(**limits))

    missing, large = LeftOut("b", "why"), LeftOut("b", "why", is_past_a_limit=True)
    assert holds(missing, mb=9000) and holds(large) and holds(large, off=True)
    assert not holds(large, mb=9000)


def test_pips_index_is_used_unless_uv_has_one_of_its_own(monkeypatch):
    for name in ("UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PIP_INDEX_URL", "http://pip.test/simple")
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", "http://more.test/simple file:///wheels")
    urls = [each.url for each in PythonPackages().registries(None)]
    assert urls == ["http://more.test/simple", "http://pip.test/simple"]
    monkeypatch.setenv("UV_DEFAULT_INDEX", "http://uv.test/simple")
    assert [each.url for each in PythonPackages().registries(None)] == ["http://uv.test/simple"]


@pytest.mark.sandbox
def test_cargo_and_maven_each_name_their_own_default_registry(need_runtime, monkeypatch, tmp_path):
    need("mvn")
    rust = need_runtime("rustc")
    monkeypatch.setenv("CARGO_HOME", str(tmp_path))
    monkeypatch.setenv("MAVEN_ARGS", f"-s {tmp_path}/none.xml")
    (crates,), (jars,) = RustPackages().registries(rust), JavaPackages().registries(None)
    assert "crates" in crates.url and "maven" in jars.url
    assert crates.url.startswith("https://") and jars.url.startswith("https://")


def test_the_gateway_asks_only_below_a_registry_or_where_its_page_links(
    registry, elsewhere, tmp_path
):
    listing = {
        "versions": {
            "1": {
                "dist": {"tarball": f"{elsewhere.url}/a/-/a.tgz"},
                "dependencies": {"tarball": "http://third.test/"},
            }
        }
    }
    registry.pages |= {"/npm/a": json.dumps(listing).encode(), "/private": b"secret"}
    elsewhere.pages["/a/-/a.tgz"] = b"archive"
    gateway = Gateway(JavaScriptPackages(), [Registry(f"{registry.url}/npm/")], tmp_path, 100)
    own, door = "http://127.0.0.1:1", f"/{gateway.secret}"
    for target in (
        "/guess/0/a",
        f"{door}/1/a",
        f"{door}/0/../private",
        f"{door}/0/%2e%2e%2fprivate",
        f"{elsewhere.url}{door}/0/a",
    ):
        assert gateway.answer(target, own) == HTTPStatus.FORBIDDEN
    assert registry.asked == elsewhere.asked == []
    version = json.loads(gateway.answer(f"{door}/0/a", own)[0])["versions"]["1"]
    assert version["dependencies"] == {"tarball": "http://third.test/"}
    assert gateway.answer(version["dist"]["tarball"], own)[0].read_bytes() == b"archive"
    assert gateway.answer(f"{door}/2/", own) == HTTPStatus.FORBIDDEN


def test_only_an_index_before_the_last_may_answer_403_for_what_it_lacks(
    registry, elsewhere, tmp_path
):
    registry.status = elsewhere.status = 403
    indexes = [Registry(elsewhere.url), Registry(registry.url)]
    gateway = Gateway(PythonPackages(), indexes, tmp_path, 100)
    assert gateway.answer(f"/{gateway.secret}/0/a/", "") == HTTPStatus.NOT_FOUND
    assert not gateway.failure
    gateway.answer(f"/{gateway.secret}/1/a/", "")
    assert "status 403" in gateway.failure


def test_a_registrys_maintenance_page_is_its_failure(registry, tmp_path):
    registry.pages["/a/"] = b"<h1>Back soon</h1><script>event.target</script>"
    gateway = Gateway(PythonPackages(), [Registry(registry.url)], tmp_path, 100)
    gateway.answer(f"/{gateway.secret}/0/a/", "")
    assert "does not answer as a registry" in gateway.failure
