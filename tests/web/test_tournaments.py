"""Named tournaments beside the ladder: their routes, pages, reveals and the projector."""

import re
from datetime import UTC, datetime, timedelta

from tests.helpers import wait_until
from tests.web.acting import csv_rows
from tests.web.sites import shell_source
from tests.web.test_reveal import NAMES, new_class


def names(site, path):
    return [row["bot"] for row in site.get(f"{path}/standings")["standings"]]


def test_a_tournament_has_its_own_terms_and_pages_and_the_contest_stays_open(site):
    contest, people = new_class(site)
    base = f"/contests/{contest}"
    made = site.tournament(contest, "<b>Week 1", format="knockout", repeats=3, rules={"rounds": 10})
    here = f"{base}/tournaments/{made['id']}"
    assert site.ask("GET", f"{base}/tournaments").json() == [made]
    assert (made["name"], made["state"], made["final"]) == ("<b>Week 1", "finished", False)
    assert names(site, here)[0] == "Ada"
    assert {match["rounds"] for match in site.get(f"{here}/matches")} == {10}
    assert len(site.get(f"{here}/matches/1/replay")["history"]) == 10
    rows = csv_rows(site.ask("GET", f"{here}/standings.csv").content)
    assert (rows[0]["bot"], rows[0]["result"]) == ("Ada", "tournament")

    page = site.http.get(here).text
    assert "<h2>Bracket</h2>" in page and f'href="{here}/matches/1"' in page
    assert f'href="{here}/matches/1"' in site.http.get(f"{here}/matches").text
    for path in (f"{base}/tournaments", here, f"{here}/matches", f"{here}/matches/1"):
        text = site.http.get(path).text
        assert "&lt;b&gt;Week 1" in text and "<b>Week" not in text

    assert site.get(base)["state"] == "open"
    assert site.get(f"{base}/standings")["stage"] == "ladder"
    assert site.upload(people[3], shell_source("S"))["state"] == "passed"
    played = site.get(f"{here}/matches?entrant={people[3].id}")
    assert {seat["version"] for match in played for seat in match["seats"]} == {1}
    assert site.ask("DELETE", here, site.token).status_code == 409
    assert (
        site.ask("GET", f"/contests/{site.contest()}/tournaments/{made['id']}").status_code == 404
    )

    site.final(contest)
    listed = [(each["name"], each["final"]) for each in site.get(f"{base}/tournaments")]
    assert listed == [("<b>Week 1", False), ("Final", True)]
    refused = site.ask("POST", f"{base}/tournaments", site.token, json={"name": "After"})
    assert (refused.status_code, "no tournament follows it" in refused.text) == (409, True)


def test_one_with_a_set_time_waits_for_bots_and_then_the_engine_begins_it(site):
    base = f"/contests/{(contest := site.contest())}"
    refused = site.ask("POST", f"{base}/tournaments", site.token, json={"name": "Now"})
    assert (refused.status_code, site.get(f"{base}/tournaments")) == (409, [])
    soon = datetime.now(UTC) + timedelta(days=1)
    with site.browser(site.token) as browser:
        form = {"name": "Soon", "starts_at": f"{soon:%Y-%m-%dT%H:%M}", "minutes_behind_utc": -60}
        here = browser.submit(f"{base}/tournaments", form).headers["location"]
        made = site.get(here)
        assert (made["state"], made["waiting"]) == ("scheduled", "")
        assert made["starts_at"].startswith(f"{soon - timedelta(hours=1):%Y-%m-%dT%H:%M}")
        assert "It begins on" in site.http.get(here).text

        site.sql("UPDATE contest_tournaments SET starts_at = '2001-01-01' WHERE id = ?", made["id"])
        for path in (here, f"{base}/tournaments", f"{base}/manage"):
            assert "needs at least 2 bots, and the field has 0" in browser.get(path).text
    for move in "RP":
        site.upload(site.invite(contest, move), shell_source(move))
    wait_until(lambda: site.get(here)["state"] == "finished")
    assert names(site, here) == ["P", "R"]


def test_a_held_tournament_is_revealed_on_the_projector_apart_from_any_other(site):
    contest, _ = new_class(site)
    base = f"/contests/{contest}"
    first = site.tournament(contest, "Week 1", format="knockout", reveal="rounds")
    second = site.tournament(contest, "Week 2", reveal="places")
    here, other = (f"{base}/tournaments/{each['id']}" for each in (first, second))
    assert (first["state"], first["seed"]) == ("held", None)
    assert site.ask("GET", f"{here}/standings").json()["matches"] == 0
    assert site.ask("GET", f"{here}/standings?whole=true").status_code == 401
    assert site.ask("GET", f"{here}/matches").status_code == 404
    assert "Week 1" not in site.http.get(f"{base}/projector").text

    with site.browser(site.token) as browser:
        step = re.search(r'action="([^"]+)" id="[^"]+-Reveal:', browser.get(here).text)[1]
        assert browser.submit(step.replace("&amp;", "&")).headers["location"] == f"{here}#reveal"
        assert [each["id"] for each in site.ask("GET", f"{here}/matches").json()] == [2, 1]
        assert site.ask("GET", f"{here}/matches/3").status_code == 404
        assert f"{here}/matches/3" not in site.http.get(here).text
        assert "The tournament, after 1 round" in site.http.get(f"{base}/projector").text
        assert names(site, other) == []

        key = re.search(r'name="upcoming".*?value="([^"]+)"', browser.get(f"{base}/projector").text)
        browser.submit(f"{base}/projector", {"upcoming": key[1], "tournament": first["id"]})
        assert site.get(f"{base}/projector")["match"] == {"stage": "tournament", "id": 3}
        assert f"{here}/matches/3#watch" in browser.get(f"{base}/manage").text
        assert browser.get(f"{base}/projector/match").status_code == 200
        assert site.http.get(f"{base}/projector/match").status_code == 404

        assert site.call("POST", f"{other}/reveal", json={"shown": 99})["state"] == "finished"
        wall = site.http.get(f"{base}/projector").text
        assert "Week 2" in wall and "Winner" in wall and "data-match" not in wall
        assert (names(site, other), site.get(here)["state"]) == (NAMES, "held")
        browser.submit(f"{base}/projector", {"tournament": ""})
    assert "The ladder, by rating" in site.http.get(f"{base}/projector").text


def test_a_stopped_tournament_leaves_the_list_and_the_projector_and_frees_its_bots(site):
    contest, people = new_class(site)
    base = f"/contests/{contest}"
    with site.engine_paused():
        made = site.call("POST", f"{base}/tournaments", json={"name": "Week 1"})
        site.call("PATCH", f"{base}/projector", json={"tournament": made["id"]})
        assert "0 of 6 matches played" in site.http.get(f"{base}/projector").text
        refused = site.ask("DELETE", f"/entrants/{people[0].id}", site.token)
        assert "Ada is playing in the tournament “Week 1”" in refused.json()["detail"]
        site.call("DELETE", f"{base}/tournaments/{made['id']}")
    assert (site.get(f"{base}/tournaments"), site.get(base)["state"]) == ([], "open")
    assert "The ladder, by rating" in site.http.get(f"{base}/projector").text
    site.call("DELETE", f"/entrants/{people[0].id}")


def test_erasing_reaches_every_tournament(site):
    contest = site.contest()
    base, stored = f"/contests/{contest}", site.data / "botbout.db"
    gone, _ = people = [site.invite(contest, name) for name in ("Zebediah", "Grace")]
    for person, move in zip(people, "PR", strict=True):
        site.upload(person, shell_source(move))
    played = [site.tournament(contest, f"Quokka cup {week}")["id"] for week in (1, 2)]
    site.call(
        "POST", f"{base}/tournaments", json={"name": "Quokka", "starts_at": "2999-01-01T00:00Z"}
    )
    site.call("DELETE", f"/entrants/{gone.id}")
    for each in played:
        assert names(site, f"{base}/tournaments/{each}") == ["(removed)", "Grace"]
    assert b"Zebediah" not in stored.read_bytes() and b"Quokka" in stored.read_bytes()
    site.call("DELETE", base)
    assert b"Quokka" not in stored.read_bytes()


def test_a_contest_says_what_it_waits_for(site):
    contest = site.contest(game="highest-card", rules={})
    base = f"/contests/{contest}"
    site.upload(person := site.invite(contest), b"echo")
    with site.browser(site.token) as browser:

        def pages_that_say(words):
            return [words in browser.get(base + end).text for end in ("", "/projector", "/manage")]

        assert all(pages_that_say("A match takes 3 bots, so the ladder waits for 2 more."))
        assert not any(pages_that_say("deadline passed"))
        site.call("PATCH", base, json={"deadline": "2001-01-01T00:00Z"})
        assert all(pages_that_say("deadline passed on"))
        assert "the deadline has passed" in site.send(person, b"echo").text
        site.call("PATCH", base, json={"frozen": True, "deadline": "2999-01-01T00:00Z"})
        assert site.get(base)["frozen_by"] == ["organiser"]
        assert pages_that_say("The organiser has frozen entries.")[:2] == [True, True]
        assert "whatever the deadline" in browser.get(f"{base}/manage").text


def test_manage_shows_only_its_own_contests_failures_and_checks(site):
    troubled, calm = site.contest(), site.contest()
    with site.engine_paused(), site.browser(site.token) as browser:
        site.send(site.invite(troubled), shell_source())
        site.sql("UPDATE contests SET problem = 'A check failed.' WHERE id = ?", troubled)
        assert site.get("/status")["problems"] == ["Cup: A check failed."]
        for contest in (troubled, calm):
            text = browser.get(f"/contests/{contest}/manage").text
            assert ("A check failed." in text) == ("<dd>1 check" in text) == (contest == troubled)


def test_a_bot_whose_only_points_are_from_a_bye_stands_by_them(site):
    contest, _ = new_class(site)
    site.upload(site.invite(contest, "Eve"), shell_source("S"))
    base = f"/contests/{contest}/tournaments"
    with site.engine_paused():
        made = site.call("POST", base, json={"name": "Swiss", "format": "swiss"})
        first, *others = site.get(f"{base}/{made['id']}/standings")["standings"]
    assert (first["rank"], first["played"]) == (1, 0) and first["points"] > 0
    assert {row["rank"] for row in others} == {2}
