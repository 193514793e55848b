"""All entries share the cache of packages, and none can change what another gets from it."""

import hashlib
import io
import os
from pathlib import Path

import pytest

from botbout.bots.fetching.cache import Cache
from botbout.bots.packing.files import write_files
from tests.bots.bench import Bench, lasting_sandbox
from tests.packages.controls import admit_or_reject
from tests.packages.projects import (
    python_project,
)
from tests.packages.registries import wheel_of


def test_one_entrys_package_changes_nothing_for_another(registry, bench, bare_python):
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
        unconfined = Bench(sandbox, python=bare_python)
        unconfined.moves(python_project("moves", code=overwriting), rounds=1)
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


def test_a_link_that_a_package_makes_leads_to_no_file_of_the_hosts(registry, tmp_path):
    write_files({"out/own": b"own", "secret": b"secret"}, tmp_path)
    links = {"inside": "own", "outside": "../secret", "whole": tmp_path / "secret", "folder": ".."}
    for name, target in links.items():
        (tmp_path / "out" / name).symlink_to(target)
    os.mkfifo(tmp_path / "out/pipe")
    assert (tmp_path / "out/outside").read_text() == "secret"
    assert sorted(Cache().take_in(tmp_path / "out", 1000, None)) == ["inside", "own"]
