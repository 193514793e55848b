"""What the site makes of real bots, which `botbout serve` builds and runs in its sandbox."""

import os
import re

import pytest

from botbout.admission.settings import Settings, agree_terms
from botbout.bots import BotError, pack_upload
from botbout.bots.building import runtime_finder
from botbout.bots.building.installs import found_installs
from botbout.contest.advice import step_for_entrant
from botbout.contest.engine.__main__ import _runtimes
from botbout.model.checks import Step
from botbout.runners.machine import open_machine
from tests.bots.bench import zipped
from tests.helpers import botbout, shell_bot, wait_until, write
from tests.web.sites import shell_source, without_web_extra
from tests.web.test_drafts import PAPER

FOR_ORGANISERS = r"--\w|\bapt\b|botbout doctor"


async def test_a_language_that_the_machine_lacks_is_left_out_and_asked_of_the_organiser(
    monkeypatch,
):
    monkeypatch.setattr(
        runtime_finder,
        "found_installs",
        lambda name: found_installs(name) if name == "sh" else iter(()),
    )
    bot = pack_upload("main.go", b"package main\nfunc main() {}")
    async with open_machine(None, {}, []) as machine:
        assert await _runtimes(machine) == ["sh"]
        with pytest.raises(BotError) as refused:
            await machine.admit(bot, agree_terms(Settings(game="rps")))
    step = Step.of("builds", "failed", refused.value.problem)
    own = str(step_for_entrant(step))
    assert " --runtime" in step.hint and "Ask the organiser to install it" in own
    assert not re.search(FOR_ORGANISERS, own)


def test_the_site_offers_the_languages_that_its_engine_found(real_site):
    assert {"python", "javascript", "sh"} <= set(real_site.get("/games")[0]["starters"])


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({"main.py": b"import nowhere\ninput()"}, "list that in a requirements.txt"),
        ({"main.py": b"input()", "requirements.txt": b"nowhere"}, "Ask the organiser if you"),
        ({"main.py": b"input()", "bot.toml": b'format = "iarena"'}, "the game is rps."),
    ],
)
def test_only_the_organiser_is_told_of_flags_and_packages(real_site, files, advice):
    ada = real_site.invite(real_site.contest())
    upload = real_site.upload(ada, zipped(files), "bot.zip")
    own = str(real_site.get(f"/uploads/{upload['id']}", ada.token)["steps"])
    assert " --" in str(upload["steps"])
    assert advice in own
    assert not re.search(FOR_ORGANISERS, own)


def test_only_active_versions_stay_unpacked(real_site):
    ada = real_site.invite(real_site.contest())

    def unpacked():
        return {
            name for *_, names in os.walk(real_site.temp) for name in names if "-version" in name
        }

    real_site.upload(ada, shell_source(), "old-version.sh")
    real_site.upload(ada, shell_source(), "new-version.sh")
    real_site.upload(ada, b"exit 1", "bad-version.sh")
    wait_until(lambda: unpacked() == {"new-version.sh"})
    assert real_site.upload(ada, shell_source(), "old-version.sh")["state"] == "passed"


def test_tokens_are_in_neither_the_database_nor_the_log(real_site):
    contest = real_site.contest()
    ada, join = real_site.invite(contest), real_site.call("POST", f"/contests/{contest}/link")
    with real_site.browser(ada.token) as browser:
        secrets = [real_site.token, ada.token, join["token"], browser.cookies["botbout_session"]]
    kept = b"".join(
        path.read_bytes() for path in [real_site.log, *real_site.data.glob("botbout.db*")]
    )
    assert b"Cup" in kept
    assert not [secret for secret in secrets if secret.encode() in kept]
    assert real_site.data.stat().st_mode & 0o077 == 0


def test_submit_uploads_a_folder_and_shows_its_check_without_the_web_extra(real_site, tmp_path):
    ada = real_site.invite(real_site.contest())
    shell_bot(tmp_path / "mine/main.sh", "P")
    done = without_web_extra("submit", tmp_path / "mine", "--link", ada.link)
    assert done.returncode == 0, done.stderr
    assert "passed  legal moves" in done.stdout
    broken = write(tmp_path / "broken.sh", "echo '\x1b[31mno' >&2; exit 3")
    shown = botbout("submit", broken, "--link", ada.link, status=1).stdout
    assert "FAILED  starts" in shown
    assert "\\x1b[31mno" in shown
    assert "Version 1 is active." in shown


def test_a_hung_build_shows_as_building_and_gives_way_to_its_owners_next_upload(real_site):
    ada = real_site.invite(real_site.contest())
    files = {"bot.toml": b'build = "sleep 600"\nrun = "sh main.sh"', "main.sh": shell_source()}
    hung = real_site.send(ada, zipped(files), "bot.zip").json()
    wait_until(lambda: real_site.get(f"/uploads/{hung['id']}")["progress"] == "building")
    with real_site.browser(ada.token) as browser:
        assert "Building…" in browser.get(f"/entrants/{ada.id}").text
    assert real_site.upload(ada, shell_source())["state"] == "passed"
    stopped = real_site.get(f"/uploads/{hung['id']}")
    assert (stopped["state"], stopped["progress"]) == ("failed", "")
    assert "a newer version was waiting" in stopped["steps"][0]["message"]


def test_a_try_plays_a_house_bot_and_changes_nothing_else(real_site):
    ada = real_site.invite(contest := real_site.contest(), "Ada")
    house = real_site.house_bot(contest, shell_source("R", before="echo HOUSE-LOG >&2"))
    tried = real_site.tried(ada, real_site.draft(ada, PAPER), opponent=house)
    scores = {seat["bot"]: seat["score"] for seat in tried["match"]["seats"]}
    assert (tried["state"], tried["problem"], scores) == ("played", "", {"Ada": 5, "house": 0})
    replay = real_site.get(f"/tries/{tried['id']}/replay", ada.token)
    prints = [set(each["logs"]) for each in replay["history"]]
    assert prints == [{None, f"score {score}\n"} for score in range(5)]
    assert "HOUSE-LOG" not in str(replay)

    assert real_site.get(f"/entrants/{ada.id}/uploads") == []
    assert real_site.get(f"/contests/{contest}/practice/matches") == []
    assert [row["bot"] for row in real_site.get(f"/contests/{contest}/standings")["standings"]] == [
        "house"
    ]


@pytest.mark.parametrize(
    ("source", "line", "advice"),
    [
        ("def choose_move(view):\n    return input('Move? ')\n", 2, "Nobody types during a match"),
        ("n = 0\ndef choose_move(view):\n    n += 1\n", 3, "put `global` and its name"),
        ("def choose_move(view, a, b):\n    return 'R'\n", None, "`def choose_move(view):`"),
        ("def choose_move(view):\n    raise EOFError\n", 2, "shows how it got there"),
        ("def choose_move():\n    return view['pot']\n", 2, "name 'view' is not defined"),
        ("def pick(view):\n    return 'R'\n", 2, "begins `def choose_move(view):`"),
    ],
)
def test_a_beginners_slip_gets_its_own_advice(real_site, source, line, advice):
    ada = real_site.invite(real_site.contest())
    tried = real_site.tried(ada, real_site.draft(ada, source, "a.py"))
    fault = tried["match"]["seats"][0]["fault"]
    assert tried["line"] == line
    assert advice in tried["problem"] + fault["hint"]


@pytest.mark.parametrize(
    ("name", "source", "line", "words"),
    [
        ("a.py", "def choose_move(view):\n    x = 1\n    return P\n", 3, "NameError: name 'P'"),
        ("a.py", "def choose_move(view):\n    if 1\n        return 'R'\n", 2, "It has a syntax"),
        ("a.py", "def choose_move(view):\n    return 'rock'\n", 2, "is not a move"),
        ("a.js", "function chooseMove(view) {\n\n  throw 'x';\n}\n", 3, "Uncaught 'x'"),
        ("a.js", "function chooseMove(view) {\n  return P;\n}\n", 2, "ReferenceError: P is"),
        ("a.js", "function chooseMove(view) {\n\n  return 1 +;\n}\n", 3, "It has a syntax"),
        ("a.c", "int main(void) {\n  int *p = 1;\n  return x;\n}\n", 3, "undeclared"),
        ("a.sh", "read -r line\nfi\n", 2, "yntax error"),
    ],
)
def test_an_error_names_its_line(real_site, name, source, line, words):
    ada = real_site.invite(real_site.contest())
    tried = real_site.tried(ada, real_site.draft(ada, source, name))
    assert tried["line"] == line, tried
    assert words in tried["problem"]


def test_a_draft_that_tries_its_own_function_plays(real_site):
    ada = real_site.invite(real_site.contest())
    source = "def choose_move(view):\n    return 'R'\nm = choose_move(0)"
    tried = real_site.tried(ada, real_site.draft(ada, source, "a.py"))
    assert (tried["problem"], tried["match"]["rounds"]) == ("", 5)


def test_a_try_keeps_the_case_of_an_errors_name(real_site):
    ada = real_site.invite(real_site.contest())
    draft = real_site.draft(ada, "import struct\ndef choose_move(view): struct.pack('?!')")
    assert real_site.tried(ada, draft)["problem"].startswith("struct.error: ")
