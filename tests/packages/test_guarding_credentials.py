"""A registry's credentials reach no tool, bot or other host."""

import base64
import subprocess
import sys
from pathlib import Path

import pytest

from botbout.bots.errors import NotFetched
from botbout.bots.fetching.tools import SandboxedTools
from botbout.bots.languages.python_packages import PythonPackages
from botbout.bots.packing.files import write_files
from botbout.sandbox import visible
from tests.bots.bench import Bench, lasting_sandbox
from tests.packages.projects import (
    publish,
    python_project,
)
from tests.sweeps import slow

PASSWORD = "s3cret-of-the-organiser"
SIGNED_IN = "Basic " + base64.b64encode(f"organiser:{PASSWORD}".encode()).decode()


def sign_in(registry, tmp_path, monkeypatch):
    registry.password = SIGNED_IN
    monkeypatch.delenv("UV_CACHE_DIR")  # so that uv's own cache is searched too
    for name, value in registry.settings(tmp_path / "home", f"organiser:{PASSWORD}").items():
        monkeypatch.setenv(name, value)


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
