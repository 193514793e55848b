"""A bot can leave no note for its next match, at each level and as each user."""

import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import trio

from botbout.model.records import LEVELS
from tests.sandbox import note_leaver, twice
from tests.sandbox.users import user_for

SETUPS = [(level, name) for level in LEVELS[:-1] for name in ("root", "ordinary")]
KEPT = ["fork", "exec"]
KINDS = pytest.mark.parametrize("kind", [*KEPT, "cold"])


@pytest.fixture(scope="module", params=SETUPS, ids="-".join)
def trial(request):
    level, name = request.param
    bot = Path(note_leaver.__file__)
    with user_for(name, level) as user:
        if user.prefix:
            user.own_everything()
            command = [*user.prefix, sys.executable, "-P", twice.__file__, level, bot]
            reports = json.loads(subprocess.check_output(command, env=user.env, cwd=user.home))
        else:
            reports = trio.run(twice.reports, level, bot)
    return SimpleNamespace(is_warm=level != "landlock", user=name, reports=reports)


@KINDS
def test_its_next_match_finds_every_place_as_the_first_did(trial, kind):
    first, second = trial.reports[kind]
    assert second["before"] == first["before"]


@KINDS
def test_the_notes_were_really_left(trial, kind):
    first, _ = trial.reports[kind]
    places = note_leaver.WHILE_IT_LASTS | (note_leaver.IN_NAMESPACES if trial.is_warm else {})
    unchanged = [name for name in places if first["after"][name] == first["before"][name]]
    scratch_is_roots = trial.is_warm and trial.user == "root" and kind == "cold"
    assert unchanged == (["the scratch folder's mode"] if scratch_is_roots else [])


def test_where_there_are_namespaces_both_matches_had_one_sandbox(trial):
    for kind in KEPT:
        first, second = trial.reports[kind]
        assert first["is_a_fork"] == second["is_a_fork"] == (trial.is_warm and kind == "fork")
        assert first["sandbox"] == second["sandbox"] or not trial.is_warm


@pytest.mark.parametrize("kind", KEPT)
def test_it_has_nothing_of_its_parents(trial, kind):
    for report in trial.reports[kind]:
        assert report["before"]["open descriptors"] == [0, 1, 2]
        assert report["before"]["a blocked signal"] == []
        assert report["before"]["pid 1's memory"] == ("error 13" if trial.is_warm else False)
        if trial.is_warm:
            assert report["capabilities"] == ["0" * 16] * 5
