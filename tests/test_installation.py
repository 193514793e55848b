"""Installed outside the checkout, botbout has all its files and plays the sample league."""

import json
import os
import re
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.helpers import empty_venv, write
from tests.programs import need

CHECKOUT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
BUNDLE = "botbout/web/static/editor/codemirror.js"


def needed_by(name, extras=()):
    """The distributions here that installing this one would bring."""
    for each in map(Requirement, distribution(name).requires or ()):
        if not each.marker or any(each.marker.evaluate({"extra": x}) for x in ("", *extras)):
            yield distribution(each.name)
            yield from needed_by(each.name, each.extras)


def install(venv, *arguments):
    command = [*PIP, "--python", venv / "bin/python", "install", "--no-compile", *arguments]
    subprocess.run(command, check=True)


def assert_plays_the_samples(venv, *flags):
    command = [venv / "bin/botbout", "run", "--json", *flags]
    league = json.loads(subprocess.check_output(command, cwd=venv.parent))
    assert "champion" in [row["bot"] for row in league["standings"]]
    assert {row["forfeits"] for row in league["standings"]} == {0}
    assert (venv.parent / "results/index.html").exists()


def assert_has_the_editor(packages):
    licensed = re.findall(r"/\*! (\S+) [^*]*Permission is hereby", (packages / BUNDLE).read_text())
    assert {"@codemirror/view", "@codemirror/merge", "@lezer/python", "style-mod"} <= set(licensed)


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """A new clone, on a machine whose own Node does not work."""
    subprocess.run([need("git"), "clone", "--quiet", CHECKOUT, tmp_path / "clone"], check=True)
    (programs := tmp_path / "programs").mkdir()
    for name in ("node", "npm"):
        (programs / name).symlink_to("/bin/false")
    monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    return tmp_path / "clone"


def test_the_editors_packages_are_locked_by_hash_and_name_no_registry():
    lock = json.loads((CHECKOUT / "codemirror/package-lock.json").read_text())["packages"]
    wanted = json.loads((CHECKOUT / "codemirror/package.json").read_text())
    assert lock.pop("")["dependencies"] == wanted["dependencies"]
    assert [name for name, each in lock.items() if "resolved" in each] == []
    assert [name for name, each in lock.items() if "integrity" not in each] == []


def venv_with_the_declared_libraries(venv):
    """Links to ours, since pip takes ten seconds to fetch the same. It gives its site-packages."""
    packages = empty_venv(venv)
    for each in {each.name: each for each in needed_by("botbout")}.values():
        for top in {file.parts[0] for file in each.files} - {"..", "__pycache__"}:
            (packages / top).symlink_to(each.locate_file(top))
    return packages


def test_a_league_needs_only_the_declared_libraries_and_imports_no_bot(tmp_path):
    packages = venv_with_the_declared_libraries(venv := tmp_path / "venv")
    sources = (CHECKOUT / each for each in ("protocol", "server", "sample_bots"))
    write(packages / "botbout.pth", "\n".join(map(str, sources)))
    for module in ("random", "trio", "json"):  # as bots in the working folder might be called
        write(tmp_path / f"{module}.py", f"open('{tmp_path}/imported', 'w')")
    script = Path(sys.executable).with_name("botbout")
    words = "run", "sample:rock", "sample:champion", "--json", "--jobs=1", "--rule=target=3"
    shown = subprocess.check_output([venv / "bin/python", script, *words], cwd=tmp_path)
    assert [row["forfeits"] for row in json.loads(shown)["standings"]] == [0, 0]
    assert (tmp_path / "results/index.html").exists()
    assert not (tmp_path / "imported").exists()


@pytest.mark.slow
def test_a_wheel_plays_the_samples_with_only_the_libraries_that_it_declares(tmp_path):
    packages = venv_with_the_declared_libraries(venv := tmp_path / "venv")
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, CHECKOUT], check=True)
    install(venv, "--no-index", *tmp_path.glob("botbout-*.whl"))
    assert_plays_the_samples(venv, "--format=gauntlet", "--jobs=1", "--rule=target=20")
    assert_has_the_editor(packages)


@pytest.mark.slow
def test_an_install_from_a_git_url_plays_the_sample_league_and_has_the_editor(tmp_path, clone):
    packages = empty_venv(venv := tmp_path / "venv")
    install(venv, "--constraint", CHECKOUT / "constraints.txt", f"git+{clone.as_uri()}")
    assert_plays_the_samples(venv)
    assert_has_the_editor(packages)


@pytest.mark.slow
def test_an_install_from_an_sdist_has_the_editor(tmp_path, clone):
    packages = empty_venv(venv := tmp_path / "venv")
    install(venv, "--constraint", CHECKOUT / "constraints.txt", "hatchling")
    # With no bundle in it, which is the harder case.
    build = [venv / "bin/hatchling", "build", "--target=sdist", "--no-hooks"]
    subprocess.run(build, cwd=clone, check=True)
    install(venv, "--no-deps", *clone.glob("dist/*.tar.gz"))
    assert_has_the_editor(packages)


@pytest.mark.slow
def test_make_bundles_the_editor_for_the_site_and_not_for_a_tournament(clone):
    subprocess.run(["make", "tournament", "ARGS=--help"], cwd=clone, check=True)
    assert not (clone / "server" / BUNDLE).exists()
    subprocess.run(["make", "serve", "ARGS=--help"], cwd=clone, check=True)
    assert_has_the_editor(clone / "server")
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=clone) == b""
