"""A game that is a program, through the commands and the Python API."""

import os
import shutil

import pytest

import botbout
from botbout.errors import HostError
from botbout.games.programs import hosting
from botbout.games.programs.state import ProgramError
from botbout.runners import game_host
from botbout.sandbox.levels import SandboxUnavailable
from tests.helpers import botbout as command
from tests.helpers import botbout_json, shell_bot, write
from tests.program_games.heaps import ENGINE, heaps, in_java, shell_game
from tests.report.stored import everything, replays
from tests.tournament.scripted import hosts, update  # noqa: F401


@pytest.mark.parametrize("make", [heaps, pytest.param(in_java, marks=pytest.mark.slow)])
def test_a_game_passes_its_check_and_plays_a_league_with_boards(tmp_path, make):
    game, out = make(tmp_path / "heaps"), tmp_path / "out"
    write(game / "private/final.txt", "THE FINAL'S MAP")
    assert "heaps passes" in command("check-game", game, "--matches=2").stdout
    bots = [shell_bot(tmp_path / f"{name}.sh", move) for name, move in (("one", 1), ("four", 4))]
    league = botbout.run_tournament(bots, game=game, rules={"stones": 5}, out=out, jobs=1)
    assert [(row.bot, row.wins, row.forfeits) for row in league.standings] == [
        ("one", 2, 0),
        ("four", 0, 2),
    ]
    assert "it must take one of 1,2,3" in str(league.matches[0].seats)
    shutil.rmtree(game)
    assert botbout_json("replay", "--verify", "--out", out) == {"checked": 2, "differing": []}
    assert all(match["play"]["pictures"]["first"] for match in replays(out).values())
    assert "FINAL'S MAP" not in everything(out / "public")


def test_its_openings_views_and_states_are_there_for_the_python_api(hosts, tmp_path):  # noqa: F811
    game = heaps(tmp_path / "heaps", "perfect_information = true")
    botbout.run_tournament(["bots/a.sh", "bots/b.sh"], game=game, openings=[[3, 2]])
    history = botbout.load_replay(1).history
    assert [each.moves for each in history[:2]] == [[3, None], [None, 2]]
    assert history[2].views == [{"stones": 5}, None]
    states = list(botbout.load_states(1))
    states[1].apply([1])
    assert (states[1].view(0), states[2].view(0)) == ({"stones": 6}, {"stones": 5})


def test_its_environment_is_part_of_a_matchs_name(hosts, tmp_path, capsys):  # noqa: F811
    hosts.give_python(["once"])
    bots = ["bots/a.sh", "bots/b.sh", "bots/c.sh"]
    botbout.run_tournament(bots, game=shell_game(tmp_path / "game"))
    assert hosts.played[0].game_environment == hosts.environments["once"].name
    assert update(hosts).reused == 3
    hosts.give_python(["once"], numpy="2.1")
    hosts.most = 2
    with pytest.raises(HostError):
        update(hosts)
    assert "the game is a program, and python has gained numpy 2.1" in capsys.readouterr().err
    hosts.give_python(["once"], numpy="2.2")
    hosts.played, hosts.most = [], None
    assert botbout.run_tournament(resume=True).finished and len(hosts.played) == 3


def test_someone_elses_program_needs_trust_only_to_run_without_a_sandbox(hosts, tmp_path):  # noqa: F811
    mark = tmp_path / "it got out"
    hosts.most = 1
    game = shell_game(tmp_path / "game", start=f"touch '{mark}'")
    with pytest.raises(HostError):
        botbout.run_tournament(["bots/a.sh", "bots/b.sh"], game=game, repeats=2)
    env = os.environ | {"XDG_STATE_HOME": str(tmp_path / "stranger")}
    assert "the end" in command("replay", 1, env=env).stdout
    resume = ("run", "--resume", "--sandbox=none", "--jobs=1")
    assert "--trust-game" in command(*resume, env=env, status=2).stderr
    assert not mark.exists()
    command(*resume, "--trust-game", env=env)
    assert mark.exists()


def test_where_no_sandbox_works_a_program_runs_only_once_it_is_allowed(tmp_path, monkeypatch):
    enter = game_host.enter_sandbox

    async def only_none(stack, level, private):
        if level != "none":
            raise SandboxUnavailable("it needs Linux")
        return await enter(stack, level, private)

    monkeypatch.setattr(game_host, "enter_sandbox", only_none)
    game = shell_game(tmp_path / "game", start=f": {tmp_path}")
    new = ("new", tmp_path / "ada", "--game", game)
    assert "--sandbox none" in command(*new, status=1).stderr
    command("check-game", game, "--sandbox=none", "--matches=1")
    command(*new)


def test_a_program_that_can_not_run_here_costs_no_stored_match(hosts, tmp_path, monkeypatch):  # noqa: F811
    def fail(*_):
        raise ProgramError("The game once can't run.", "It needs Node.js.")

    botbout.run_tournament(["bots/a.sh", "bots/b.sh"], game=shell_game(tmp_path / "game"))
    monkeypatch.setattr(hosting, "_host", fail)
    assert "It needs Node.js" in command("run", "--resume", status=1).stderr
    assert "show no rounds. The game once can't run" in command("report").stderr
    assert len(botbout.load_results().matches) == len(hosts.played) == 1


@pytest.mark.slow
def test_check_compare_and_grade_take_it(tmp_path):
    game = ("--game", heaps(tmp_path / "heaps"))
    command("new", "ada", *game, cwd=tmp_path)
    assert "ready to play heaps" in command("check", "ada.py", *game, cwd=tmp_path).stdout
    shell_bot(tmp_path / "class/bo.sh", 4)
    shutil.copy(tmp_path / "ada.py", tmp_path / "class")
    compared = command("compare", "ada.py", "class/bo.sh", *game, cwd=tmp_path)
    assert compared.stdout.startswith("Better")
    grades = botbout_json("grade", "class", *game, "--repeats=4", cwd=tmp_path)["grades"]
    assert [each["score"] > 0 for each in grades] == [True, False]


def test_after_a_games_crash_the_advice_is_to_mend_it_and_update(tmp_path):
    game = shell_game(tmp_path / "game", apply="echo dying >&2; exit 3")
    bots = [shell_bot(tmp_path / f"{name}.sh", 1) for name in "ab"]
    said = command("run", *bots, "--game", game, "--jobs=1", cwd=tmp_path, status=1).stderr
    assert said.endswith("\nAny finished matches are stored. Mend the game, then add --update.\n")


def test_a_game_that_ignores_its_seed_is_warned_of(hosts, tmp_path):  # noqa: F811
    game = heaps(
        tmp_path / "heaps", engine=ENGINE.replace("[0, 0]]", "[Math.random(), Math.random()]]")
    )
    said = command("run", "bots/a.sh", "bots/b.sh", "--game", game).stderr
    assert "2 matches can't be shown. botbout check-game says" in said
    assert "outside its seed" in command("replay", 1, status=1).stderr


def test_a_replay_uses_only_a_runtime_that_this_user_gave(hosts, tmp_path, monkeypatch):  # noqa: F811
    runtimes = {"sh": shutil.which("sh")}
    game = shell_game(tmp_path / "game", start=f": {tmp_path}")
    botbout.run_tournament(["bots/a.sh", "bots/b.sh"], game=game, runtimes=runtimes)
    host, used = hosting._host, []
    monkeypatch.setattr(hosting, "_host", lambda *of: used.append(of[1].runtimes) or host(*of))
    for expected in (runtimes, {}):
        monkeypatch.setattr(hosting, "_chosen", {})  # as in a new process
        assert botbout.load_replay(1).rounds == 1 and dict(used[-1]) == expected
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "stranger"))


def test_a_builds_first_error_is_shown_once(tmp_path):
    game = shell_game(tmp_path / "game", 'build = "sh make.sh"')
    write(game / "make.sh", "echo 'a.c:1: error: no' >&2; echo more >&2; exit 1")
    said = command("check-game", game, status=1).stderr
    assert said.count("a.c:1: error: no") == 1 and "more" in said
