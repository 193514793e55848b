"""What a student's feedback says, and what it keeps back. The matches are scripted."""

import re
from pathlib import Path

import pytest
from msgspec.structs import fields, replace

from botbout import load_results
from botbout.bots import MissingRuntime
from botbout.bots.adapters.loading import RETURNED_NONE, WARNING
from botbout.bots.adapters.running import SKIPPED
from botbout.model.environments import Admission
from botbout.model.problems import Problem
from botbout.model.records import Fault
from tests.classes.downloads import bot, save
from tests.classes.graded import rows_of
from tests.classes.scripted_class import (
    FORFEITS,
    GRADE,
    OUT,
    ReadingHosts,
    feedback,
    hand_in,
    own_bot,
    statuses,
)
from tests.helpers import botbout, botbout_json
from tests.report.stored import at_random, failing
from tests.tournament.scripted import Hosts

pytestmark = pytest.mark.usefixtures("scripted", "without_pages")


def test_feedback_has_no_text_of_a_match_that_counts(scripted, monkeypatch):
    async def play(spec):
        result = await Hosts.play(scripted, spec)
        seen = f"SEEN-{spec.seed}"
        texts = {each.name for each in fields(Fault)} - {"kind", "round", "line"}
        told = dict.fromkeys(texts, seen) | {"line": 1}
        log = f"{seen}\n{SKIPPED}{seen}\n{WARNING}{seen} {RETURNED_NONE}"
        seats = [
            replace(
                each,
                log=log,
                unasked=(seen, seen),
                fault=each.fault and replace(each.fault, **told),
            )
            for each in result.seats
        ]
        return replace(result, seats=seats)

    monkeypatch.setattr(scripted, "play", play)
    hand_in(own_bot(0), FORFEITS)
    botbout(*GRADE)
    counted = {each.seed for each in load_results(OUT).matches}
    [other] = {spec.seed for spec in scripted.played} - counted
    for title in ("S0 (0)", "S1 (1)"):
        assert set(re.findall(r"SEEN-(\w+)", feedback(title))) == {other}
    assert "a line that was not asked for" in feedback("S0 (0)")
    assert "data-match" in feedback("S0 (0)") and "It replied" in feedback("S1 (1)")


def crash_once(scripted, monkeypatch, match):
    """Grades a student who crashes in this one match. The fifth does not count."""
    crash = failing(Fault("crash", 1, "it ended with SECRET", file="bot.py", line=2))

    def script_of(bot):
        return crash if "S0" in bot.name and len(scripted.played) == match else at_random

    monkeypatch.setattr(scripted, "script_of", script_of)
    hand_in(own_bot(0))
    botbout(*GRADE)
    return feedback("S0 (0)")


def test_a_rare_forfeit_has_its_round_for_the_student_and_its_cause_for_the_teacher(
    scripted, monkeypatch
):
    page = crash_once(scripted, monkeypatch, 1)
    told = "It forfeited 1 of 4 matches, first in round 1 (crash)"
    assert f"{told}." in page and "SECRET" not in page and "line 2" not in page
    assert "Your teacher can see" in page
    assert page.index("What went wrong") < page.index("did not forfeit the match below")
    assert rows_of(OUT)["0"]["problem"] == f"{told}: it ended with SECRET, in bot.py, line 2."


def test_a_forfeit_that_does_not_count_is_shown_with_its_match(scripted, monkeypatch):
    page = crash_once(scripted, monkeypatch, 5)
    assert page.index("The match that does not count") < page.index("it ended with SECRET")
    assert "What went wrong" not in page and rows_of(OUT)["0"]["status"] == "ok"


def test_feedback_keeps_our_warning_from_a_match_that_counts_without_the_name(
    scripted, monkeypatch
):
    async def play(spec):
        result = await Hosts.play(scripted, spec)
        log = f"{WARNING}SECRET {RETURNED_NONE}" * (len(scripted.played) == 1)
        return replace(result, seats=[replace(each, log=log) for each in result.seats])

    monkeypatch.setattr(scripted, "play", play)
    hand_in(own_bot(0))
    botbout(*GRADE)
    assert f"It {RETURNED_NONE}" in feedback("S0 (0)") and "SECRET" not in feedback("S0 (0)")


def test_feedback_shows_neither_a_private_rule_nor_an_opening_that_counts(scripted):
    save("class", {"a.py": bot("a")})
    hands = '--rule=cards_distribution={"0": [0, 1], "1": [2, 3]}'
    rules = ["--rule=n_players=2", "--rule=m_cards=2", "--rule=deals=1", hands]
    botbout("grade", "class", "--game=highest-card", "--repeats=1", *rules)
    *counted, shown = (spec.rules["cards_distribution"] for spec in scripted.played)
    assert all(counted) and shown is None
    game = Path(__file__).parents[2] / "examples/connect_four.py"
    for given, opening in {"0": 0, "[3,4]": [3, 4]}.items():
        flags = ["--repeats=1", f"--openings={given}", f"--out={given}"]
        botbout("grade", "class", "--game", game, *flags)
        assert [spec.opening for spec in scripted.played[-2:]] == [opening, 4]


def test_a_failure_in_the_match_for_feedback_costs_no_grade(scripted):
    hand_in(own_bot(0), own_bot(1))
    scripted.most = 9
    assert "1 of the feedback pages will show no match" in botbout(*GRADE).stderr
    assert statuses() == ["ok", "ok"]
    assert ["data-match" in feedback(f"S{n} ({n})") for n in range(2)].count(True) == 1


def table_of(title, number=0):
    rows = re.findall(r"<thead>(.*?)</table>", feedback(title), re.DOTALL)[number].split("<tr>")[1:]
    cells = (re.split(r"<t[dh]\b[^>]*>", row)[1:] for row in rows)
    return [[" ".join(re.sub(r"<.*?>", " ", cell).split()) for cell in row] for row in cells]


def test_with_three_seats_feedback_has_the_places_that_add_up_to_each_share():
    save("class", {"b.py": bot("b", "0"), "c.py": bot("c", "1")})
    rules = ["--rule", "n_players=3", "--rule", "deals=1"]
    botbout("grade", "class", "--game", "highest-card", "--repeats", "4", *rules)
    (_, *places), *columns = zip(*table_of("b", 1), strict=True)
    assert {"1st worth 1", "1st to 2nd worth 0.75", "2nd worth 0.5", "3rd worth 0"} <= set(places)
    worths = [float(place.split()[-1]) for place in places]
    for (_, share, _), (_, *counts) in zip(table_of("b")[1:], columns, strict=True):
        points = sum(int(count) * worth for count, worth in zip(counts, worths, strict=True))
        assert (sum(map(int, counts)), float(share[:-1])) == (
            12,
            pytest.approx(points / 0.12, abs=1),
        )
    assert "1/2 for each bot that finished behind" in feedback("b")
    assert "A win is a point" not in feedback("b")


def test_in_a_game_played_for_score_feedback_has_the_gain_that_gives_the_share():
    pytest.importorskip("pyspiel")
    save("class", {"b.py": bot("b", "0"), "c.py": bot("c", "1")})
    command = ["grade", "class", "--game", "openspiel:kuhn_poker", "--repeats", "9"]
    pot = botbout_json(*command)["pot"]
    assert f"0.5 for breaking even, and 1 for gaining {pot} in" in botbout(*command).stdout
    headings, (_, share, gain, *_) = table_of("b")
    assert headings[2] == "Mean gain" and "A win is a point" not in feedback("b")
    gained = float(gain.replace("−", "-"))
    assert float(share[:-1]) == pytest.approx(50 + 50 * gained / pot, abs=1)


def test_feedback_has_the_advice_for_the_author_and_none_for_the_teacher(monkeypatch):
    problem = Problem("It lacks a thing.", "Ask for it.", "Give --runtime /home/teacher.")
    fault = Fault("crash", 1, "it ended", problem.operator_hint, author_hint=problem.hint)

    async def admit(self, bundle, terms):
        if bundle.name == "S0":
            raise MissingRuntime(problem, "go")
        if bundle.name == "S2":
            self._forfeiting.add(bundle.digest)
        return Admission([problem] if bundle.name == "S1" else [])

    def script_of(self, bot):
        return failing(fault) if bot.digest in self._forfeiting else at_random

    monkeypatch.setattr(ReadingHosts, "admit", admit)
    monkeypatch.setattr(ReadingHosts, "script_of", script_of)
    hand_in(*map(own_bot, range(3)))
    assert problem.operator_hint in botbout(*GRADE).stderr
    assert statuses() == ["not run", "ok", "forfeits"]
    pages = [path.read_text("utf-8") for path in (OUT / "feedback").iterdir()]
    assert [(problem.hint in page, "--runtime" in page) for page in pages] == [(True, False)] * 3
