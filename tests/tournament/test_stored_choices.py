"""Someone else's results run nothing outside the sandbox unless the user says so."""

from pathlib import Path

import pytest

import botbout
from botbout.errors import HostError, InputError
from tests.games.fog import GAME, fog
from tests.helpers import botbout as command
from tests.helpers import write

pytestmark = pytest.mark.usefixtures("without_pages")


def stopped(hosts, **options):
    hosts.most = 1
    with pytest.raises(HostError):
        botbout.run_tournament("bots", **options)
    hosts.most = None


@pytest.fixture
def become(tmp_path, monkeypatch):
    return lambda user: monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / f".{user}"))


@pytest.mark.parametrize("how", ["--resume", "--update"])
def test_a_strangers_runtime_is_not_run_unasked(hosts, become, monkeypatch, tmp_path, how):
    mark = tmp_path / "it ran"
    runtime = write(tmp_path / "node", f"#!/bin/sh\ntouch '{mark}'")
    runtime.chmod(0o755)
    stopped(hosts, game="rps", rules={"rounds": 1}, runtimes={"node": runtime})
    monkeypatch.undo()  # so that a real machine is opened
    monkeypatch.chdir(tmp_path)
    become("stranger")
    assert f"--runtime node={runtime}" in command("run", how, status=2).stderr
    assert not mark.exists()
    assert "does not work" in command("run", how, "--trust-game", status=2).stderr
    assert mark.exists()


@pytest.mark.parametrize("leave", [{"trust_game": True}, {"sandbox": "none"}, {"sandbox": "full"}])
def test_no_sandbox_is_resumed_only_for_bots_that_the_user_ran_so(hosts, become, leave):
    short = {"game": "rps", "rules": {"rounds": 1}, "sandbox": "none"}
    stopped(hosts, **short)
    become("stranger")
    botbout.run_tournament(["bots/a.sh", "bots/b.sh"], **short, out="own")
    with pytest.raises(InputError, match="ask for --sandbox none"):
        botbout.run_tournament(resume=True)
    assert botbout.run_tournament(resume=True, **leave).finished


def test_the_users_own_choices_need_no_flag(hosts):
    stopped(hosts, game="rps", rules={"rounds": 1}, sandbox="none", runtimes={"node": "/own"})
    assert botbout.run_tournament(resume=True).finished


def test_an_update_reads_a_game_only_from_a_path_that_the_user_chose(hosts, become, tmp_path):
    botbout.run_tournament("bots", game=fog(tmp_path / "fog"))
    fog(tmp_path / "fog", source=f"open({str(tmp_path / 'it ran')!r}, 'w').close()\n{GAME}")
    become("stranger")
    with pytest.raises(InputError, match=r"ask for --game .*fog.*--trust-game"):
        botbout.run_tournament(update=True)
    assert not Path("it ran").exists()
    botbout.run_tournament(update=True, trust_game=True)
    fog(tmp_path / "fog", target=2)
    assert botbout.run_tournament(update=True).finished and Path("it ran").exists()
