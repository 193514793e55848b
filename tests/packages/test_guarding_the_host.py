"""An entry reaches no other host, and no file of ours. The language's own tool is the control."""

import json
import subprocess
import sys

import pytest

from botbout.bots.packing.files import write_files
from tests.bots.bench import lasting_sandbox
from tests.packages.controls import admit_or_reject, run_plain_tool
from tests.packages.projects import (
    bench_with,
    go_project,
    java_project,
    javascript_project,
    publish,
    python_project,
    rust_project,
)
from tests.packages.registries import pom_of, wheel_of
from tests.sweeps import slow


def python_url(registry, url):
    return python_project(f"moves @ {url}/moves-1.0-py3-none-any.whl")


def python_options(registry, url):
    settings = f'[[index]]\nurl = "{url}/uv"\n'
    return python_project(f"--extra-index-url {url}/simple", f"-f {url}/", "moves") | {
        "uv.toml": settings
    }


def python_included(registry, url):
    return python_project(f"-r {url}/more.txt")


def npm_url(registry, url):
    return javascript_project({"moves": f"{url}/moves.tgz"})


def npm_deep_url(registry, url):
    registry.npm("moves", "1.0.0", "", dependencies={"deep": f"{url}/deep.tgz"})
    return javascript_project({"moves": "1"})


def npm_deep_git(registry, url):
    registry.npm("moves", "1.0.0", "", dependencies={"deep": f"git+{url}/deep.git"})
    return javascript_project({"moves": "1"})


def npm_settings(registry, url):
    return javascript_project({"moves": "1"}) | {".npmrc": f"registry={url}/npm/"}


def npm_lock(registry, url):
    registry.npm("moves", "1.0.0", "")
    locked = {
        "": {"dependencies": {"moves": "1"}},
        "node_modules/moves": {"version": "1.0.0", "resolved": f"{url}/moves.tgz"},
    }
    lock = json.dumps({"lockfileVersion": 3, "packages": locked})
    return javascript_project({"moves": "1"}) | {"package-lock.json": lock}


def cargo_git(registry, url):
    return rust_project(f'moves = {{ git = "{url}/moves.git" }}')


def cargo_settings(registry, url):
    registry.crate("moves", "1.0.0", "")
    settings = f'source.crates-io.replace-with = "own"\nsource.own.registry = "sparse+{url}/cargo/"'
    return rust_project() | {".cargo/config.toml": settings}


def cargo_deep_registry(registry, url):
    deep = {"name": "deep", "req": "1", "registry": f"sparse+{url}/cargo/"}
    registry.crate("moves", "1.0.0", "", [deep])
    return rust_project()


def from_a_parent_at(url):
    return f"""<repositories><repository><id>own</id><url>{url}/maven</url></repository>
        </repositories><parent>{named_in_maven("parent")}</parent>"""


def named_in_maven(name):
    return f"<groupId>test</groupId><artifactId>{name}</artifactId><version>1.0</version>"


def maven_repository(registry, url):
    versionless = "<dependency><groupId>test</groupId><artifactId>moves</artifactId></dependency>"
    return java_project([versionless], from_a_parent_at(url))


def maven_deep_repository(registry, url):
    registry.jar("moves", "1.0", {"empty": ""}, more=from_a_parent_at(url))
    # Maven reads an imported POM with no plug-in, which the control could not fetch.
    managed = f"""<dependencyManagement><dependencies><dependency>{named_in_maven("moves")}
        <type>pom</type><scope>import</scope></dependency></dependencies></dependencyManagement>"""
    return java_project(more=managed)


@pytest.mark.parametrize(
    ("language", "attempt"),
    [
        ("python", python_url),
        ("python", python_options),
        ("python", python_included),
        ("node", npm_deep_url),
        slow("node", npm_url),
        slow("node", npm_deep_git),
        slow("node", npm_settings),
        slow("node", npm_lock),
        ("rustc", cargo_deep_registry),
        slow("rustc", cargo_git),
        slow("rustc", cargo_settings),
        slow("java", maven_repository),
        slow("java", maven_deep_repository),
    ],
)
@pytest.mark.parametrize("level", [None, slow("landlock")])
def test_no_entry_makes_the_host_ask_anyone_but_its_registries(
    language, attempt, level, registry, elsewhere, bench, need_runtime, tmp_path
):
    need_runtime(language)
    files = attempt(registry, elsewhere.url)
    if level:
        with lasting_sandbox(level) as sandbox:
            admit_or_reject(bench_with(language, sandbox), files)
    else:
        admit_or_reject(bench, files)
    assert elsewhere.asked == []
    run_plain_tool(language, files, tmp_path / "control")
    assert elsewhere.asked


def test_a_wheel_that_needs_a_url_is_left_out(registry, elsewhere, bench, tmp_path):
    registry.wheel("moves", "1.0", "", [f"deep @ {elsewhere.url}/deep-1.0-py3-none-any.whl"])
    assert "moves can't be had" in admit_or_reject(bench, python_project("moves"))
    assert elsewhere.asked == []
    # uv refuses that by itself, so the control is pip.
    control = ["download", "--isolated", "--no-cache-dir", "-i", f"{registry.url}/simple", "moves"]
    subprocess.run([sys.executable, "-m", "pip", *control], cwd=tmp_path, capture_output=True)
    assert elsewhere.asked


@pytest.mark.parametrize("language", ["python", slow("node"), slow("go")])
def test_a_path_dependency_reads_no_file_of_the_hosts(
    language, registry, bench, need_runtime, tmp_path
):
    need_runtime(language)
    private = tmp_path / "private"
    secret = {
        "moves-1.0-py3-none-any.whl": wheel_of("moves", "1.0", {"moves.py": "MOVE = 'P'"}),
        "package.json": b'{"name": "deep", "version": "1.0.0"}',
        "index.js": b"exports.move = 'P'",
        "go.mod": b"module example.test/moves\nrequire example.test/secret v1.0.0\n",
    }
    write_files(secret, private)
    registry.npm("moves", "1.0.0", "", dependencies={"deep": f"file:{private}"})
    files, proof = {
        "python": (python_project(f"{private}/moves-1.0-py3-none-any.whl"), "lib/moves.py"),
        "node": (javascript_project({"moves": "1"}), "node_modules/deep/index.js"),
        "go": (go_project(f"replace example.test/moves => {private}\n"), None),
    }[language]
    assert "can't be had" in admit_or_reject(bench, files)
    assert not any("secret" in path for path in registry.asked)
    run_plain_tool(language, files, tmp_path / "control")
    assert (
        (tmp_path / "control" / proof).exists()
        if proof
        else any("secret" in path for path in registry.asked)
    )


@pytest.mark.parametrize("language", ["python", slow("node")])
def test_a_packages_own_code_runs_only_where_there_is_no_network(
    language, registry, elsewhere, bench, need_runtime, tmp_path
):
    """It tries the gateway too, which an online step would have given it."""
    need_runtime(language)
    call = f"""exec('''
import os, urllib.request
for url in ("{elsewhere.url}/ran", os.environ.get("REGISTRY", "") + "/0/ran/"):
    try: urllib.request.urlopen(url)
    except Exception: pass
''')""".replace("\n", "\\n")
    registry.source(
        "moves", "1.0", wheel_of("moves", "1.0", {"moves.py": "MOVE = 'P'"}), first=call
    )
    urls = f'["{elsewhere.url}/ran", process.env.REGISTRY + "/0/ran"]'
    script = f"node -e 'for (const url of {urls}) fetch(url).catch(Date)'"
    registry.npm(
        "moves",
        "1.0.0",
        "exports.move = require('./made')",
        scripts={"install": f"{script}; echo 'module.exports = `P`' >made.js"},
    )
    files = python_project("moves") if language == "python" else javascript_project({"moves": "1"})
    assert bench.moves(files, rounds=1) == "P"
    assert elsewhere.asked == [] and not any("/ran" in path for path in registry.asked)
    run_plain_tool(language, files, tmp_path / "control")
    assert "/ran" in elsewhere.asked


@pytest.mark.slow
def test_no_maven_plug_in_or_extension_is_even_fetched(registry, bench, need_runtime, tmp_path):
    need_runtime("java")
    extension = f"<extension>{named_in_maven('plugin')}</extension>"
    files = publish("java", registry, tmp_path)
    files["pom.xml"] = pom_of(
        "bot", "1", ["moves 1.0"], f"<build><extensions>{extension}</extensions></build>"
    )
    assert bench.moves(files, rounds=1) == "P"
    assert not any("plugin" in path for path in registry.asked)
    run_plain_tool("java", files, tmp_path / "control")
    assert any("plugin" in path for path in registry.asked)


@pytest.mark.slow
def test_a_crates_build_script_has_no_network_and_a_path_outside_is_not_read(
    registry, elsewhere, bench, need_runtime, tmp_path
):
    need_runtime("rustc")
    build = f"""fn main() {{
        use std::io::{{Read, Write}};
        if let Ok(mut host) = std::net::TcpStream::connect("{elsewhere.url[7:]}") {{
            host.write_all(b"GET /ran HTTP/1.0\\r\\n\\r\\n").unwrap();
            host.read(&mut [0]).unwrap();
        }}
    }}"""
    registry.crate("moves", "1.0.0", 'pub const MOVE: &str = "P";', build=build)
    private = {"Cargo.toml": b'[package]\nname = "secret"\nversion = "1.0.0"', "src/lib.rs": b""}
    write_files(private, tmp_path / "private")
    outside = rust_project(f'moves = "1"\nsecret = {{ path = "{tmp_path}/private" }}')
    assert bench.moves(rust_project(), rounds=1) == "P"
    assert "secret can't be had" in admit_or_reject(bench, outside)
    assert elsewhere.asked == []
    run_plain_tool("rustc", outside, tmp_path / "control")
    subprocess.run(["cargo", "check", "-q"], cwd=tmp_path / "control", check=True)
    assert elsewhere.asked == ["/ran"]
