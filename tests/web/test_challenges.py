"""Practice against a rival, or against an earlier version."""

import math

import pytest

from botbout.contest.engine import dispatch
from botbout.contest.options import MOST_QUEUED_JOBS
from botbout.model.records import Fault
from botbout.store import contest_matches
from tests.helpers import wait_until
from tests.report.stored import failing
from tests.web.sites import shell_source


@pytest.fixture
def duel(site):
    """A contest, Ada who plays paper, and Grace who plays rock."""
    contest = site.contest()
    ada, grace = site.invite(contest, "Ada"), site.invite(contest, "Grace")
    site.upload(ada, shell_source("P"))
    site.upload(grace, shell_source("R"))
    return contest, ada, grace


def ask(site, person, **new):
    return site.ask("POST", f"/entrants/{person.id}/practice", person.token, json=new)


def ended(site, contest, queued):
    path = f"/contests/{contest}/practice/matches/{queued.json()['id']}"
    return site.when(path, lambda found: found["state"] != "queued")


def scores(match):
    return {(seat["bot"], seat["version"]): seat["score"] for seat in match["seats"]}


def offers(site, person, rival):
    """Whether their own page offers to play the rival, and whether the rival's does."""
    with site.browser(person.token) as browser:
        own, theirs = (browser.get(f"/entrants/{each.id}").text for each in (person, rival))
    return [f'<option value="{rival.id}">' in own, f'"opponent" value="{rival.id}"' in theirs]


def test_both_sides_see_a_challenge_and_only_their_own_log(site, duel):
    contest, ada, grace = duel
    match, other = site.practice(contest, ada, grace.id), site.invite(contest)
    assert scores(match) == {("Ada", 1): 5, ("Grace", 1): 0}
    listing = f"/contests/{contest}/practice/matches"
    path = f"{listing}/{match['id']}"
    for person in (ada, grace):
        own = [seat["entrant"] == person.id for seat in match["seats"]]
        assert site.get(listing, person.token) == [match]
        assert [log is not None for log in site.get(f"{path}/replay", person.token)["logs"]] == own
        with site.browser(person.token) as browser:
            assert [f"LOG-OF-SEAT-{seat}" in browser.get(path).text for seat in (0, 1)] == own
            page = browser.get(f"/entrants/{person.id}").text
        assert path in page and ("Challenges from rivals" in page) == (person is grace)
    assert site.get(listing, other.token) == []
    assert [site.ask("GET", path, token).status_code for token in (other.token, None)] == [403, 401]
    rated = site.get(f"/contests/{contest}/ladder/matches")
    assert match["id"] not in [each["id"] for each in rated]


def test_a_challenger_does_not_read_why_the_rival_forfeited(site, duel):
    contest, ada, grace = duel
    site.upload(grace, source := shell_source("R", before="# it crashes"))
    site.scripts[source] = failing(Fault("crash", 3, "SECRET", stderr="SECRET"))
    path = f"/contests/{contest}/practice/matches/{site.practice(contest, ada, grace.id)['id']}"
    for person in (ada, grace):
        with site.browser(person.token) as browser:
            for text in (browser.get(path).text, browser.get(f"/api{path}").text):
                assert ("SECRET" in text) == (person is grace)


def test_an_earlier_version_plays_the_newest_and_each_is_named(site, duel):
    contest, ada, _ = duel
    site.upload(ada, shell_source("S"))
    match = ended(site, contest, ask(site, ada, version=1))
    assert scores(match) == {("Ada", 2): 5, ("Ada", 1): 0}
    with site.browser(ada.token) as browser:
        page = browser.get(f"/contests/{contest}/practice/matches/{match['id']}").text
        assert "Ada (v1)" in page and "Ada (v2)" in page
        assert '<option value="v1">' in browser.get(f"/entrants/{ada.id}").text
        browser.submit(f"/entrants/{ada.id}/practice", {"opponent": "v1"})
    listing = f"/contests/{contest}/practice/matches"
    assert wait_until(lambda: scores(site.get(listing)[0])) == scores(match)
    assert len(site.get(listing)) == 2


def test_practice_that_is_asked_for_during_a_check_plays_the_new_version(site, duel):
    contest, ada, grace = duel
    alan = site.invite(contest, "Alan")
    with site.engine_paused():
        for person in (ada, alan):
            site.send(person, shell_source("S"))
        second, first = ask(site, ada, opponent=grace.id), ask(site, alan, opponent=grace.id)
    assert scores(ended(site, contest, second)) == {("Ada", 2): 0, ("Grace", 1): 5}
    assert scores(ended(site, contest, first)) == {("Alan", 1): 0, ("Grace", 1): 5}


def test_it_is_cancelled_if_that_version_fails(site, duel):
    contest, ada, grace = duel
    with site.engine_paused():
        site.send(ada, b"?", "bot.txt")
        queued = ask(site, ada, opponent=grace.id)
    assert ended(site, contest, queued)["state"] == "cancelled"
    with site.browser(ada.token) as browser:
        assert "Cancelled" in browser.get(f"/entrants/{ada.id}").text
    assert scores(site.practice(contest, ada, grace.id)) == {("Ada", 1): 5, ("Grace", 1): 0}


def test_an_opponent_that_cannot_play_is_refused(site, duel):
    contest, ada, grace = duel
    site.upload(ada, b"?", "bot.txt")
    elsewhere = site.house_bot(site.contest(), shell_source())
    site.call("PATCH", f"/entrants/{grace.id}", json={"disqualified": True})
    wrong = [{"opponent": each} for each in (elsewhere, grace.id, site.invite(contest).id, 2**70)]
    wrong += [{}, {"opponent": ada.id, "version": 1}, {"version": 2}, {"version": 3}]
    assert [ask(site, ada, **new).status_code for new in wrong] == [422] * len(wrong)
    assert "either an opponent or a version" in ask(site, ada).text


def test_a_version_of_an_earlier_edition_is_refused(site, duel):
    contest, ada, _ = duel
    site.upload(ada, shell_source("S"))
    with site.engine_paused():
        site.call("POST", f"/contests/{contest}/editions", json={"rules": {"rounds": 7}})
        assert ask(site, ada, version=1).status_code == 422
        queued = ask(site, ada, version=2)
    assert ended(site, contest, queued)["rounds"] == 7


def test_with_challenges_off_only_rivals_are_refused(site, duel):
    contest, ada, grace = duel
    house = site.house_bot(contest, shell_source())
    assert offers(site, ada, grace) == [True, True]
    with site.browser(site.token) as organiser:
        organiser.submit(f"/contests/{contest}/settings", {"challenges": "false"})
        assert 'value="false" selected' in organiser.get(f"/contests/{contest}/manage").text
    assert site.get(f"/contests/{contest}")["challenges"] is False
    asked = [{"opponent": grace.id}, {"opponent": house}, {"version": 1}]
    assert [ask(site, ada, **new).status_code for new in asked] == [409, 202, 202]
    assert offers(site, ada, grace) == [False, False]


def test_challenges_push_out_only_the_challengers_own_matches(site, duel, monkeypatch):
    contest, ada, grace = duel
    monkeypatch.setattr(contest_matches, "PRACTICE_KEPT", 2)
    own = site.practice(contest, grace, grace.id)
    with site.engine_paused():
        queued = [ask(site, ada, opponent=grace.id) for _ in range(MOST_QUEUED_JOBS + 1)]
        assert queued.pop().status_code == 429
        reply = ask(site, grace, opponent=ada.id)
    ended(site, contest, queued[-1])
    reply, last = ended(site, contest, reply), site.practice(contest, ada, grace.id)
    kept = site.get(f"/contests/{contest}/practice/matches", grace.token)
    assert kept == [last, reply, ended(site, contest, queued[-1]), own]


def test_the_ladder_takes_turns_with_a_run_of_challenges(site, monkeypatch):
    monkeypatch.setattr(dispatch, "_LADDER_PATIENCE_SECONDS", math.inf)
    contest = site.contest()
    ada, house = site.invite(contest), site.house_bot(contest, shell_source())
    with site.engine_paused():
        site.send(ada, shell_source("P"))
        queued = [ask(site, ada, opponent=house) for _ in range(MOST_QUEUED_JOBS - 1)]
    last = ended(site, contest, queued[-1])
    rated = site.get(f"/contests/{contest}/ladder/matches")
    assert any(each["played_at"] < last["played_at"] for each in rated)
