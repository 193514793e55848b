"""Windows and macOS, as far as pretend.py can imitate them."""

import json
import os
import sqlite3
import subprocess
import sys
import textwrap
import threading
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

from botbout.admission.settings import Settings, agree_terms
from botbout.bots import pack, pack_upload, starter
from botbout.cli.flags import StoredFlags
from botbout.cli.report import report
from botbout.errors import HostError
from botbout.games.registry import load_game
from botbout.model.parameters import Source
from botbout.store.sqlite import file_uri
from botbout.support.files import replacing
from botbout.support.locks import turn_at
from botbout.tournament.rematch import match_command
from tests.helpers import botbout, shell_bot, write
from tests.release.stores import restore
from tests.release.test_stores import EXPECTED, GAME, RELEASE, assert_holds
from tests.report.stored import at_random, store
from tests.sweeps import slow
from tests.web.conftest import site  # noqa: F401

PRETEND = [sys.executable, "-P", Path(__file__).with_name("pretend.py")]
ADVICE = b"use WSL 2 or the container"
# Many commands share a process, which saves most of their time.
COMMANDS = """
import json, sys
from botbout.cli import main
for sys.argv[1:] in json.loads(sys.argv[1]):
    print(f"\\0{main()}\\0", end="", flush=True)
    print("\\0", end="", file=sys.stderr, flush=True)
"""


def python_on(system, folder, code, *arguments, **environment):
    command = [*PRETEND, system, textwrap.dedent(code), *arguments]
    environment = os.environ | {"TMPDIR": str(folder)} | environment
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done


def commands_on(system, folder, *commands, status=0, **environment):
    """The stdout and the stderr of each, as bytes."""
    words = [each.split() if isinstance(each, str) else list(map(str, each)) for each in commands]
    done = python_on(system, folder, COMMANDS, json.dumps(words), **environment)
    parts = done.stdout.split(b"\0")
    assert list(map(int, parts[1::2])) == [status] * len(commands), done.stderr
    return list(zip(parts[:-1:2], done.stderr.split(b"\0")[:-1], strict=True))


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.mark.parametrize("system, advice", [("win32", ADVICE), ("darwin", b"--sandbox none")])
def test_an_author_gets_help_a_starter_and_a_simulation(tmp_path, system, advice):
    simulate = "simulate -n 10 --a rock=1 --b paper=1 --json"
    commands = "new bots/zoë --language sh", simulate, "--help", "match --help"
    new, counts, usage, flags = commands_on(system, tmp_path, *commands, LOAD="rich.console")
    assert (tmp_path / "bots/zoë.sh").read_bytes() == starter("a", "sh", load_game("dynamite"))[
        1
    ].encode()
    assert advice in new[0]
    assert json.loads(counts[0]) == {"a": 0, "b": 10, "ties": 0}
    assert b"simulate" in usage[0]
    assert b"--move-ms" in flags[0]


def test_a_starter_is_not_written_to_a_windows_device(tmp_path):
    [(_, said)] = commands_on("win32", tmp_path, "new Con", status=2)
    assert b"for a device" in said


def test_windows_writes_the_same_csv_json_and_report_as_linux(tmp_path):
    store(tmp_path / "results", dict.fromkeys(["zoë", "李"], at_random), rules={"rounds": 2})
    store_bytes = (tmp_path / "results/botbout.db").read_bytes()
    (tmp_path / "there").mkdir()
    (tmp_path / "there/botbout.db").write_bytes(store_bytes)
    report(flags=StoredFlags(out=tmp_path / "results"))
    reading = "export", "export --json", "replay 1", "replay --verify", "report"
    commands = [f"{each} --out there" for each in reading]
    table, whole, rounds, *_ = commands_on("win32", tmp_path, *commands)
    here, there = files_in(tmp_path / "results"), files_in(tmp_path / "there")
    assert {path: data for path, data in there.items() if path.name != ".botbout-lock"} == here
    assert table[0] == here[Path("standings.csv")]
    assert {row["bot"] for row in json.loads(whole[0])["standings"]} == {"zoë", "李"}
    assert rounds[0].startswith(b"Round")


@pytest.mark.slow
def test_windows_reads_and_verifies_what_a_release_stored(tmp_path):
    restore(RELEASE, "results", tmp_path / "results", None)
    then = EXPECTED["tournaments"]["plug-in"]["export"]
    flags = "--tournament", then["id"], "--json"
    whole, verified = commands_on(
        "win32", tmp_path, ["export", *flags], ["replay", "--verify", *GAME, *flags]
    )
    assert_holds(json.loads(whole[0]), then)
    assert json.loads(verified[0]) == {"checked": len(then["matches"]), "differing": []}


@pytest.mark.parametrize("system", ["win32", slow("darwin")])
def test_the_python_api_reads_results_and_checks_a_game_but_refuses_to_play(tmp_path, system):
    store(tmp_path / "stored", 3, rules={"rounds": 2})
    code = """
        import botbout, botbout.games, botbout.games.highest_card
        print(len(botbout.load_results("stored").standings))
        botbout.games.check_game("rps", rules={"rounds": 2})
        for play in (botbout.play_match, botbout.run_tournament):
            try:
                play(["sample:rock", "sample:rock"])
            except botbout.HostError as error:
                print(error)
    """
    count, *refusals = python_on(system, tmp_path, code, LOAD="trio").stdout.splitlines()
    assert count == b"3"
    assert [ADVICE in each for each in refusals] == [True, True]
    assert os.listdir(tmp_path) == ["stored"]


@pytest.mark.parametrize("system, flag", [("win32", " --sandbox none"), ("darwin", "")])
def test_a_command_that_runs_bots_says_where_to_go_and_writes_nothing(tmp_path, system, flag):
    commands = ["run", "match a b", "check a", "compare a b", "serve", "worker", "doctor"]
    commands = [each + flag for each in commands]
    for shown, said in commands_on(system, tmp_path, *commands, status=1, LOAD="trio"):
        assert shown == b""
        assert ADVICE in said
    assert os.listdir(tmp_path) == []


@pytest.mark.sandbox
def test_macos_plays_trusted_bots_when_a_flag_or_a_file_asks_for_no_sandbox(tmp_path):
    shell_bot(tmp_path / "rock.sh")
    write(tmp_path / "t.toml", 'sandbox = "none"\nbots = ["rock.sh", "rock.sh"]')
    match, flags = "match rock.sh rock.sh", " --game rps --rule rounds=2 --json"
    botbout("run", "t.toml", *flags.split(), "--out=begun", cwd=tmp_path)
    with closing(sqlite3.connect(tmp_path / "begun/botbout.db")) as database, database:
        database.execute("DELETE FROM matches")
    commands = f"{match} --sandbox none", f"{match} --config t.toml", "run t.toml --jobs 1"
    commands = *(each + flags for each in commands), "run --resume --json --out begun --jobs 1"
    said = commands_on("darwin", tmp_path, *commands, LOAD="trio")
    *matches, league, resumed = (json.loads(shown) for shown, _ in said)
    assert [each["rounds"] for each in matches] == [2, 2]
    assert league["finished"]
    assert [each["sandbox"] for each in resumed["matches"]] == ["none"]


def test_macos_does_not_resume_a_tournament_that_wants_a_sandbox(tmp_path):
    store(tmp_path / "results", 3, rules={"rounds": 2}, stop_after=1)
    [(_, said)] = commands_on("darwin", tmp_path, "run --resume", status=1, LOAD="trio")
    assert ADVICE in said


def test_windows_submits_a_folder_with_a_link_in_the_quotes_that_cmd_leaves(
    tmp_path,
    site,  # noqa: F811
):
    ada = site.invite(site.contest())
    shell_bot(tmp_path / "mine/main.sh", "P")
    [(shown, _)] = commands_on("win32", tmp_path, ["submit", "mine", "--link", f"'{ada.link}'"])
    assert b"Version 1 is active." in shown


def test_a_folder_packed_on_windows_is_stored_as_the_same_bytes(tmp_path):
    shell_bot(tmp_path / "mine/main.sh")
    (tmp_path / "mine/data").mkdir()
    (tmp_path / "mine/data/zoë.txt").write_bytes(b"a\r\nb\n\x81")
    code = """
        import pathlib, sys
        from botbout.bots import pack
        sys.stdout.buffer.write(pack(pathlib.Path("mine")).data)
    """
    sent = python_on("win32", tmp_path, code).stdout
    assert pack_upload("mine.zip", sent).data == pack(tmp_path / "mine").data


@pytest.mark.slow
def test_windows_copies_a_store_to_postgresql_and_shows_its_status(tmp_path, postgres_url):
    store(tmp_path / "results", 3, rules={"rounds": 2})
    environment = {"BOTBOUT_DATABASE": postgres_url, "LOAD": "procrastinate trio"}
    copied, status = commands_on("win32", tmp_path, "copy", "status --json", **environment)
    assert b"3 matches" in copied[0]
    assert json.loads(status[0])["workers"] == []


def test_a_pipe_that_closes_on_windows_ends_the_command_quietly(tmp_path):
    code = """
        import errno, sys
        from botbout.cli import main
        def closed(text):
            raise OSError(errno.EINVAL, "Invalid argument")
        sys.stdout.write = closed
        assert main() == 1
    """
    assert python_on("win32", tmp_path, code, "new", "ada").stderr == b""


def test_writers_take_turns_on_windows(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    entered = threading.Event()

    def second():
        with turn_at(tmp_path):
            entered.set()

    with turn_at(tmp_path):
        (thread := threading.Thread(target=second)).start()
        assert not entered.wait(0.2)
    thread.join()
    assert entered.is_set()


def test_a_file_that_windows_will_not_replace_may_be_open_elsewhere(tmp_path, monkeypatch):
    def denied(*_):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(os, "replace", denied)
    with pytest.raises(HostError, match="has it open"), replacing(tmp_path / "standings.csv"):
        pass


def test_a_path_stored_on_linux_keeps_its_form_in_the_command_that_windows_shows():
    paths = [PureWindowsPath("/srv/club/ada.py")]
    command = match_command(list(map(Source, paths)), agree_terms(Settings()), {}, None, "1", [])
    assert command == "botbout match /srv/club/ada.py --seed 1"


@pytest.mark.parametrize(
    "path, uri",
    [(r"C:\a #1\b.db", "file:///C:/a%20%231/b.db"), (r"\\nas\a\b.db", "file:////nas/a/b.db")],
)
def test_a_windows_path_becomes_a_uri_with_no_host(path, uri):
    assert file_uri(PureWindowsPath(path)) == uri
