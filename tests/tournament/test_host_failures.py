"""A failure of ours, or of a game's code, is never a bot's forfeit."""

import os

import pytest

from tests.helpers import botbout, botbout_json, shell_bot, write
from tests.programs import need

FRAGILE_GAME = """
from pathlib import Path
from botbout.games.builtin.rps import Rps
from botbout.model.seeds import derive_int

TRIAL = derive_int("trial", "game")  # the match that is played as a game is loaded

class Fragile(Rps):
    name = "fragile"

    def start(self, rules, seed):
        print("a game may print")
        state = super().start(rules, seed)
        apply = state.apply

        def fragile_apply(moves):
            if set(moves) == {{"P", "S"}} and Path("{flag}").exists() and seed != TRIAL:
                with open("{flag}", "a") as file:
                    file.write("x")
                raise OSError("out of order")
            apply(moves)

        state.apply = fragile_apply
        return state
"""


@pytest.fixture
def bots(tmp_path):
    return [shell_bot(tmp_path / f"{move}.sh", move) for move in "RPS"]


def test_a_failing_match_is_tried_three_times_set_aside_and_resumed(bots, tmp_path):
    flag, out = write(tmp_path / "flag", ""), tmp_path / "out"
    game = write(tmp_path / "game.py", FRAGILE_GAME.format(flag=flag))
    done = botbout("run", *bots, "--game", game, "--rule=rounds=3", "--out", out, status=1)
    assert "The game fragile failed (game.py, line" in done.stderr
    assert flag.read_text() == "xxx"
    so_far = botbout_json("export", "--out", out)
    assert (so_far["finished"], len(so_far["matches"])) == (False, 2)
    flag.unlink()
    standings = botbout_json("run", "--resume", "--out", out)["standings"]
    assert [(row["played"], row["forfeits"]) for row in standings] == [(2, 0)] * 3


def test_a_sandbox_that_sometimes_fails_to_start_blames_nobody(bots, tmp_path):
    count = write(tmp_path / "count", "")
    flaky = f"""
        #!/bin/sh
        case "$*" in */parent/*) exit 1 ;; esac  # none can be kept, so each match starts cold
        echo >>{count}
        [ $(($(wc -l <{count}) % 5)) = 4 ] && echo "bwrap: no room" >&2 && exit 1
        exec {need("bwrap")} "$@"
    """
    write(tmp_path / "bin/bwrap", flaky).chmod(0o755)
    env = os.environ | {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    league = botbout_json("run", *bots, "--jobs=1", "--rule=max_rounds=3", cwd=tmp_path, env=env)
    assert len(count.read_text()) > 8
    assert [(row["played"], row["forfeits"]) for row in league["standings"]] == [(2, 0)] * 3


@pytest.mark.parametrize(("failures", "status"), [(3, 0), (10**6, 1)])
def test_compare_does_not_play_on_to_its_cap_after_a_failure(bots, tmp_path, failures, status):
    flag = write(tmp_path / "flag", "")
    game = FRAGILE_GAME.format(flag=flag).replace(".exists()", f".stat().st_size < {failures}")
    flags = (
        "--game",
        write(tmp_path / "game.py", game),
        "--rule=rounds=11",
        "--jobs=1",
        "--margin=200",
    )
    done = botbout("compare", bots[2], bots[1], *flags, status=status)
    assert "failed 3 times" in done.stderr and done.stderr.count("a game may print") < 60
    assert ("S.sh did better than" in done.stdout) == (status == 0)
