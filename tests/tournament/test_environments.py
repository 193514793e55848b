"""A match is reused, and a table goes on, only while its bots' environments stay the same."""

import sqlite3
from contextlib import closing

import pytest
import trio
from msgspec.structs import replace

import botbout
from botbout.admission.settings import Settings, agree_terms
from botbout.bots import pack_upload
from botbout.commands.earlier_settings import completed
from botbout.errors import HostError, InputError
from botbout.model.environments import Environment
from botbout.model.records import BotRef
from botbout.runners.machine import open_machine
from tests.helpers import botbout as command
from tests.helpers import botbout_json, empty_venv, shell_bot, write
from tests.sweeps import slow
from tests.tournament.scripted import SHORT, add, update

pytestmark = pytest.mark.usefixtures("without_pages")


def bots_of(specs):
    return [{bot.name for bot in spec.bots} for spec in specs]


def stopped(hosts, after, **options):
    hosts.most = after
    with pytest.raises(HostError):
        botbout.run_tournament("bots", **SHORT, seed=1, **options)
    hosts.most = None
    hosts.played.clear()


def test_an_update_plays_a_changed_runtimes_bots_again_and_says_why(hosts, capsys):
    hosts.give_python("a")
    botbout.run_tournament("bots", **SHORT)
    assert update(hosts).reused == 6
    hosts.give_python("a", numpy="2.1")
    assert update(hosts).reused == 3
    assert all("a" in each for each in bots_of(hosts.played))
    assert "a must play again, because python has gained numpy 2.1." in capsys.readouterr().err


def test_a_bot_whose_environment_is_not_known_is_always_played_again(hosts, capsys):
    hosts.environments["a"] = Environment(is_known=False)
    botbout.run_tournament("bots", **SHORT)
    assert update(hosts).reused == 3
    assert "can't tell which packages" in capsys.readouterr().err


@pytest.mark.parametrize(("size", "reused"), [(20, 190), slow(60, 1770)])
def test_a_late_bot_in_a_large_league_costs_one_match_against_each(hosts, size, reused):
    names = [*"abcd", *(f"bot{number}" for number in range(size - 4))]
    for name in names:
        add(name)
    hosts.give_python([*names, "late"], numpy="2.1")
    botbout.run_tournament("bots", game="rps", rules={"rounds": 1})
    add("late")
    assert (update(hosts).reused, len(hosts.played)) == (reused, size)


def test_a_resume_plays_a_changed_runtimes_bots_again(hosts, capsys):
    hosts.give_python("a")
    stopped(hosts, 5)
    hosts.give_python("a", numpy="2.1")
    resumed = botbout.run_tournament(resume=True)
    assert (resumed.id, len(resumed.matches)) == (1, 6)
    assert sum("a" in each for each in bots_of(hosts.played)) == 3 and len(hosts.played) <= 4
    assert "So a must start again" in capsys.readouterr().err
    assert update(hosts).reused == 6


def test_a_runtime_that_a_resume_was_given_stays_for_later_updates(hosts):
    stopped(hosts, 2, runtimes={"python": "/old"})
    botbout.run_tournament(resume=True, runtimes={"python": "/new"})
    assert completed({"update": True})["runtimes"] == {"python": "/new"}


def test_a_resumed_update_reuses_nothing_of_a_changed_runtime(hosts):
    hosts.give_python("a")
    botbout.run_tournament("bots", **SHORT, seed=1)
    add("e")
    stopped(hosts, 7, update=True)
    hosts.give_python("a", numpy="2.1")
    assert botbout.run_tournament(resume=True).reused == 3
    assert botbout.load_results(tournament=1).finished


@pytest.mark.parametrize(("form", "bots", "kept"), [("swiss", 8, 3), ("knockout", 5, 1)])
def test_a_swiss_or_knockout_goes_back_to_the_first_round_that_they_touch(hosts, form, bots, kept):
    for name in "efgh"[: bots - 4]:
        add(name)
    whole = botbout.run_tournament("bots", **SHORT, seed=1, format=form, out="whole")
    # In the knockout it has a bye, so the first round stands.
    touched = whole.matches[1].seats[0].bot
    first_round = [n for tie in whole.rounds[0].ties for n in tie.matches]
    second_round = [n for tie in whole.rounds[1].ties for n in tie.matches]
    standing = first_round if form == "swiss" else first_round + second_round
    hosts.played.clear()
    hosts.give_python([touched])
    stopped(hosts, len(whole.matches) - 1, format=form)
    hosts.give_python([touched], numpy="2.1")
    assert botbout.run_tournament(resume=True).matches == whole.matches
    untouched = [n for n in standing if touched not in [s.bot for s in whole.matches[n - 1].seats]]
    assert len(hosts.played) == len(whole.matches) - len(untouched) and len(untouched) >= kept


def test_a_finished_tournament_is_not_rewritten_for_one_lost_match(hosts):
    hosts.give_python("a")
    botbout.run_tournament("bots", **SHORT)
    with closing(sqlite3.connect("results/botbout.db")) as database, database:
        database.execute("DELETE FROM matches WHERE number = 6")
    hosts.give_python("a", numpy="2.1")
    with pytest.raises(InputError, match="can't be played as it was"):
        botbout.run_tournament(resume=True)
    hosts.give_python("a")
    assert len(botbout.run_tournament(resume=True).matches) == 6


@pytest.fixture
def packages(tmp_path):
    return empty_venv(tmp_path / "env")


@pytest.mark.sandbox
def test_a_student_who_lacked_a_package_is_graded_anew_once_it_is_there(tmp_path, packages):
    write(tmp_path / "class/ada.py", "import tinydep\ndef choose_move(view): return tinydep.MOVE")
    shell_bot(tmp_path / "class/bob.sh", "P")
    words = ["grade", "class", "--game=rps", "--rule=rounds=5", "--against=sample:rock"]
    words += ["--repeats=1", "--runtime=python=./env"]

    def scores(book):
        return [each["score"] for each in book["grades"]]

    first = botbout_json(*words, cwd=tmp_path)
    assert scores(first) == [0, 1] and "moved" not in first
    write(packages / "tinydep.py", "MOVE = 'P'")
    again = command(*words, cwd=tmp_path)
    assert "gained tinydep.py" in again.stderr and "Reused 1 match " in again.stderr
    assert "ada: from 0 to 1" in again.stdout
    assert "ada,ada,,ok,1" in (tmp_path / "results/grades.csv").read_text()
    write(packages / "tinydep.py", "MOVE = 'R'")
    last = botbout_json("grade", "class", "--again", cwd=tmp_path)
    assert last["moved"] == [{"student_id": "ada", "before": 1, "score": 0.5}]
    played = botbout.load_results(tmp_path / "results")
    assert (played.reused, played.seed, len(played.matches)) == (0, first["seed"], 2)


async def admitted(machine, name, source):
    bundle, terms = pack_upload(name, source.encode()), agree_terms(Settings(game="rps"))
    return bundle, terms, (await machine.admit(bundle, terms)).environment


@pytest.mark.sandbox
async def test_packages_go_by_their_versions_or_else_by_their_files(tmp_path, packages):
    for name in ("from_index", "own"):
        write(packages / f"{name}/__init__.py", "")
        write(packages / f"{name}-1.0.dist-info/RECORD", f"{name}/__init__.py,,\n")
    write(packages / "own-1.0.dist-info/direct_url.json", "{}")

    async def listed():
        async with open_machine(None, {"python": str(tmp_path / "env")}, []) as machine:
            return dict((await machine.builder.installation("python")).packages)

    before = await listed()
    assert before.keys() == {"from-index", "own"} and before["from-index"] == "1.0"
    write(packages / "own/__pycache__/a.pyc", "")
    assert await listed() == before
    write(packages / "own/__init__.py", "MENDED = True")
    assert (await listed())["own"] != before["own"]


@pytest.mark.sandbox
async def test_a_package_that_arrives_during_a_run_fails_the_match_and_no_bot(tmp_path, packages):
    async def fetch(_digest):
        return bundle.data

    async with open_machine(None, {"python": str(tmp_path / "env")}, [], fetch=fetch) as machine:
        bundle, terms, found = await admitted(machine, "a.py", "def choose_move(view): return 'R'")
        terms = terms.with_environments({bundle.digest: found})
        spec = terms.match([BotRef("a", bundle.digest)] * 2, "1")
        await machine.programs(spec)
        write(packages / "late.py", "")
        await trio.sleep(0.6)
        with pytest.raises(HostError, match="with another python than"):
            await machine.programs(spec)


@pytest.mark.sandbox
async def test_a_scripts_environment_has_the_commands_that_it_mentions():
    async with open_machine(None, {}, []) as machine:
        *_, shell = await admitted(machine, "a.sh", "#!/bin/sh\nsed -u p | no-such-program\n")
        *_, other = await admitted(machine, "a.pl", "#!/usr/bin/env perl\nprint 1;\n")
    assert "sed" in shell.name and "no-such-program" not in shell.name
    assert other.name is None


@pytest.mark.sandbox
async def test_a_machine_that_lacks_a_bots_command_fails_the_match_and_no_bot():
    async with open_machine(None, {}, []) as machine:
        bundle, terms, found = await admitted(machine, "a.sh", "#!/bin/sh\nonly-elsewhere\n")
        terms = terms.with_environments(
            {bundle.digest: replace(found, commands=(*found.commands, "only-elsewhere"))}
        )
        with pytest.raises(HostError, match="with another only-elsewhere than"):
            await machine.programs(terms.match([BotRef("a", bundle.digest)] * 2, "1"))
