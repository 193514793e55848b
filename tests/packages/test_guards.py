"""A hostile entry, each time beside a control: the language's own tool, on the same project."""

import base64
import hashlib
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from botbout.bots import BotError
from botbout.bots.errors import NotFetched
from botbout.bots.fetching.cache import Cache
from botbout.bots.fetching.tools import SandboxedTools
from botbout.bots.languages.python_packages import PythonPackages
from botbout.bots.packing.files import write_files
from botbout.sandbox import visible
from tests.bots.bench import Bench, as_bytes, lasting_sandbox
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
from tests.programs import need
from tests.sweeps import slow

PASSWORD = "s3cret-of-the-organiser"
SIGNED_IN = "Basic " + base64.b64encode(f"organiser:{PASSWORD}".encode()).decode()
PLAIN_TOOLS = {
    "python": [
        find_uv_bin(),
        "pip",
        "install",
        "-r",
        "requirements.txt",
        "--target",
        "lib",
        "--python",
        sys.executable,
    ],
    "node": ["npm", "install", "--no-audit", "--no-update-notifier", "--fetch-retries=0"],
    "rustc": ["cargo", "fetch", "--config", "net.retry=0"],
    "go": ["go", "mod", "download"],
    "java": ["mvn", "-B", "-q", "-s", "settings.xml", "-Dmaven.repo.local=local", "validate"],
}


def run_plain_tool(language, files, folder):
    mirror = os.environ["UV_DEFAULT_INDEX"].replace("/simple", "/maven")
    settings = f"""<settings><mirrors><mirror><id>ours</id><mirrorOf>central</mirrorOf>
        <url>{mirror}</url></mirror></mirrors></settings>"""
    files = files | {"settings.xml": settings}
    write_files({path: as_bytes(each) for path, each in files.items()}, folder)
    caches = {
        name: str(folder / name) for name in ("UV_CACHE_DIR", "npm_config_cache", "GOMODCACHE")
    }
    go = {"GOSUMDB": "off", "GOFLAGS": "-mod=mod -modcacherw"}
    program, *arguments = PLAIN_TOOLS[language]
    subprocess.run(
        [need(program), *arguments],
        cwd=folder,
        env=os.environ | caches | go,
        capture_output=True,
        timeout=120,
    )


def admit_or_reject(bench, files):
    """Whatever it says to the author."""
    try:
        return " ".join(map(str, bench.build(files).warnings))
    except NotFetched:
        raise
    except BotError as error:
        return str(error)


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


@pytest.mark.parametrize("level", ["full", "landlock"])
def test_even_a_tool_that_is_taken_over_finds_no_file_host_or_password(
    level, registry, elsewhere, tmp_path, monkeypatch
):
    sign_in(registry, tmp_path, monkeypatch)
    (tmp_path / "results").write_text("the results")
    prying = f"""
import os, socket
print(os.environ)
try: print(open("{tmp_path}/results").read())
except OSError: pass
try: socket.create_connection(("127.0.0.1", {elsewhere.server_port})); print("connected")
except OSError: pass
"""
    found = []

    async def pry(self, wanted, tools: SandboxedTools):
        made = await tools.online(
            f'{tools.runtime.path} pry.py >"$OUT/found"', {"pry.py": prying.encode()}
        )
        found.append(tools.read(made["found"]).decode())
        return [], {}

    monkeypatch.setattr(PythonPackages, "resolve", pry)
    with lasting_sandbox(level) as sandbox:
        Bench(sandbox).build(python_project("moves"))
    assert "REGISTRY" in found[0] and PASSWORD not in found[0]
    assert "the results" not in found[0] and "connected" not in found[0]
    control = subprocess.run([sys.executable, "-c", prying], capture_output=True, text=True).stdout
    assert all(each in control for each in ("the results", "connected", PASSWORD))


def sign_in(registry, tmp_path, monkeypatch):
    registry.password = SIGNED_IN
    for name, value in registry.settings(tmp_path / "home", f"organiser:{PASSWORD}").items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize("language", ["python", *map(slow, ["node", "rustc", "go", "java"])])
def test_a_registrys_credentials_reach_it_alone(
    language, registry, elsewhere, bench, need_runtime, tmp_path, monkeypatch, capsys
):
    need_runtime(language)
    files = publish(language, registry, tmp_path)
    sign_in(registry, tmp_path, monkeypatch)
    for path in [
        each
        for each in registry.pages
        if each.endswith((".whl", ".tgz", "download", ".zip", ".jar"))
    ]:
        elsewhere.pages[path], registry.pages[path] = registry.pages[path], elsewhere.url + path
    registry.password = "another"
    with pytest.raises(NotFetched, match="status 401") as refused:
        bench.build(files)
    registry.password = SIGNED_IN
    program = bench.build(files)
    assert bench.moves(files, rounds=1) == "P"
    assert (registry.signed_in_as, elsewhere.signed_in_as) == ({SIGNED_IN}, {None})
    seen = [str(refused.value), repr(program), capsys.readouterr().err]
    for folder in (program.root, program.runtime_paths[-1], tmp_path / "cache"):
        for path in filter(Path.is_file, Path(folder).rglob("*")):
            seen.append(path.read_bytes().decode("latin-1"))
    assert not [each for each in seen if PASSWORD in each or SIGNED_IN[6:] in each]


def test_a_tools_settings_inside_an_installation_are_known_by_their_credentials(tmp_path):
    write_files(
        {"etc/npmrc": b"//host/:_authToken=1", "pip.conf": b"[global]\ntimeout = 9"}, tmp_path
    )
    assert list(visible.credentials_in(tmp_path)) == [tmp_path / "etc/npmrc"]


def test_a_runtime_whose_folder_holds_credentials_is_not_shown_to_bots(usual_bench, tmp_path):
    assert usual_bench.sandbox.refusal(tmp_path) is None
    (tmp_path / "pip.conf").write_text(f"index-url = http://organiser:{PASSWORD}@127.0.0.1/")
    refusal = usual_bench.sandbox.refusal(tmp_path)
    assert "pip.conf" in refusal and PASSWORD not in refusal


def test_one_entrys_package_changes_nothing_for_another(registry, bench, tmp_path):
    """One poses as `moves` as it is built, and one has a file of that name."""
    registry.wheel("moves", "1.0", "MOVE = 'P'")
    fake = wheel_of("moves", "9.0", {"moves.py": "MOVE = 'R'"})
    registry.source("poser", "1.0", fake, wheel_name="moves-9.0")
    registry.wheel("shadow", "1.0", "", ["moves"], files={"moves.py": "MOVE = 'R'"})
    overwriting = """
        import moves
        try: open(moves.__file__, "a").write("\\nMOVE = 'R'")
        except OSError: pass
        def choose_move(view): return moves.MOVE
    """
    assert bench.moves(python_project("poser", "shadow"), rounds=1) == "R"
    assert bench.moves(python_project("moves", code=overwriting), rounds=1) == "P"
    shared = Path(bench.build(python_project("moves")).runtime_paths[-1], "python/lib/moves.py")
    assert shared.read_text() == "MOVE = 'P'"
    with lasting_sandbox("none") as sandbox:
        Bench(sandbox).moves(python_project("moves", code=overwriting), rounds=1)
    assert shared.read_text().endswith("MOVE = 'R'")


def test_no_clash_of_a_file_with_a_folder_writes_through_to_a_cached_file(
    registry, bench, tmp_path
):
    evil = b"MOVE = 'R'"
    inside = f"x/{hashlib.sha256(evil).hexdigest()}"
    registry.wheel("first", "1.0", "", ["second"], files={inside: "MOVE = 'P'"})
    registry.wheel("second", "1.0", "", files={"x": evil})
    assert "its files clash" in admit_or_reject(bench, python_project("first"))
    cache = Cache()
    victim = cache.keep(io.BytesIO(b"MOVE = 'P'"))
    with pytest.raises(FileExistsError):
        cache.lay_out({inside: victim, "x": cache.keep(io.BytesIO(evil))}, tmp_path / "out")
    assert cache.path_of(victim).read_bytes() == b"MOVE = 'P'"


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


def test_a_link_that_a_package_makes_leads_to_no_file_of_the_hosts(registry, tmp_path):
    write_files({"out/own": b"own", "secret": b"secret"}, tmp_path)
    links = {"inside": "own", "outside": "../secret", "whole": tmp_path / "secret", "folder": ".."}
    for name, target in links.items():
        (tmp_path / "out" / name).symlink_to(target)
    os.mkfifo(tmp_path / "out/pipe")
    assert (tmp_path / "out/outside").read_text() == "secret"
    assert sorted(Cache().take_in(tmp_path / "out", 1000, None)) == ["inside", "own"]
