"""A final that is held back: what anyone sees of it at each step."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

from tests.games.playing import cycling
from tests.helpers import wait_until
from tests.web.acting import csv_rows
from tests.web.test_permissions import read

NAMES = ["Ada", "Bob", "Cy", "Di"]


def new_class(site, **fields):
    """Ada is the strongest, and Di the weakest."""
    contest = site.contest(**fields)
    people = [site.invite(contest, name) for name in NAMES]
    sent = []
    for person, moves in zip(people, ("PPPPR", "PPPRR", "PPRRR", "PRRRR"), strict=True):
        site.scripts[source := f"echo {moves}".encode()] = cycling(moves)
        sent.append(site.send(person, source).json())
    assert [site.checked(each)["state"] for each in sent] == ["passed"] * 4
    return contest, people


def reveal(site, contest, **fields):
    return site.call("POST", f"/contests/{contest}/reveal", json=fields)


def all_that_is_seen(site, contest, people):
    """By a stranger and by an entrant, on every page, stream and route about the contest."""
    paths = ["", "/final/matches", *(f"/final/matches?entrant={each.id}" for each in people)]
    paths += [f"/final/matches/{number}" for number in range(1, 8)]
    api = [*paths, *(f"/final/matches/{number}/replay" for number in range(1, 8)), "/entrants"]
    api += ["/standings", "/standings.csv", "/standings/events", "/standings?stage=final"]
    api += ["/standings?whole=true", "/standings.csv?whole=true", "/projector"]
    paths += ["?whole=true", "/live", "/projector", "/projector/live", "/projector/match"]
    paths = [f"/contests/{contest}{each}" for each in paths]
    paths += [f"/api/contests/{contest}{each}" for each in api]
    paths += ["/", "/api/contests", *(f"/entrants/{each.id}" for each in people)]
    seen = {}
    for token in (None, people[0].token):
        with site.browser(token) as browser:
            for path in paths:
                response, body = read(browser, path)
                text = re.sub(r'name="(csrf|once)" value="\w+"', "", body.decode())
                seen[bool(token), path] = response.status_code, text
    return seen


def turn_over(site, contest, after, sparing=None):
    """Gives the stored matches after that one the opposite result. The site reads them anew."""
    final = site.get(f"/contests/{contest}")["tournament"]
    query = "SELECT number, report FROM matches WHERE tournament_id = ? AND number > ?"
    with closing(sqlite3.connect(site.data / "botbout.db", timeout=90)) as database, database:
        for number, text in database.execute(query, (final, after)).fetchall():
            report = json.loads(text)
            first, second = report["seats"]
            if sparing in (first["bot"], second["bot"]):
                continue
            for name in ("score", "rank", "score_difference"):
                first[name], second[name] = second[name], first[name]
            update = "UPDATE matches SET report = ? WHERE tournament_id = ? AND number = ?"
            database.execute(update, (json.dumps(report), final, number))
    for name in ("Another name", "Cup"):
        site.call("PATCH", f"/contests/{contest}", json={"name": name})
        for query in ("", "?whole=true"):
            site.get(f"/contests/{contest}/standings{query}")


def order(site, contest, query=""):
    return [row["bot"] for row in site.get(f"/contests/{contest}/standings{query}")["standings"]]


@pytest.mark.parametrize(
    ("form", "by", "shown", "last_match"),
    [
        ("knockout", "rounds", 1, 2),
        ("round-robin", "places", 1, 0),
        pytest.param("round-robin", "places", 0, 0, marks=pytest.mark.slow),
        pytest.param("round-robin", "rounds", 2, 4, marks=pytest.mark.slow),
        pytest.param("swiss", "rounds", 1, 2, marks=pytest.mark.slow),
    ],
)
def test_nothing_that_others_see_depends_on_a_result_that_is_held_back(
    site, form, by, shown, last_match
):
    contest, people = new_class(site, format=form)
    site.held_final(contest, by)
    reveal(site, contest, shown=shown)
    choice = {"match": {"stage": "final", "id": last_match + 1}}
    site.call("PATCH", f"/contests/{contest}/projector", json=choice)
    last_place = (by, shown) == ("places", 1)
    seen = all_that_is_seen(site, contest, people)
    truth = order(site, contest, "?whole=true")
    assert truth[0] == "Ada"

    turn_over(site, contest, last_match, sparing="Di" if last_place else None)
    assert order(site, contest, "?whole=true") != truth
    assert all_that_is_seen(site, contest, people) == seen
    opened = [path for (_, path), (status, _) in seen.items() if status == 200]
    assert f"/contests/{contest}/final/matches/{last_match + 1}" not in opened
    assert (f"/contests/{contest}/final/matches/1" in opened) == bool(last_match)
    assert site.get(f"/contests/{contest}")["seed"] is None


def test_during_a_reveal_an_entrant_s_record_stands_above_the_matches_that_it_counts(site):
    contest, (ada, *_) = new_class(site, format="knockout")
    site.held_final(contest, "rounds")

    def seen(token):
        with site.browser(token) as browser:
            text = browser.get(f"/entrants/{ada.id}").text
        return text, re.findall(r'<h2>(In the final|On the ladder)|<tr id="(final)-', text)

    assert "Its matches are shown once their results are out." in seen(None)[0]
    reveal(site, contest)
    for token in (None, site.token):
        text, parts = seen(token)
        assert list(map("".join, parts)) == ["In the final", "final", "On the ladder"]
        assert "Won, drawn, lost in the final" in text
        assert f"/final/matches?entrant={ada.id}&amp;result=won" in text


def test_places_are_revealed_from_the_last_up_and_the_end_is_for_good(site):
    contest, people = new_class(site)
    assert site.ask("POST", f"/contests/{contest}/reveal", site.token).status_code == 409
    site.held_final(contest, "places")
    assert order(site, contest) == []
    assert site.ask("DELETE", f"/contests/{contest}/final", site.token).status_code == 409
    for shown in (1, 2, 3):
        assert reveal(site, contest)["reveal"] == {"by": "places", "ready": True, "shown": shown}
        assert order(site, contest) == NAMES[-shown:]
    reveal(site, contest, shown=1)
    assert "<dd>4 <small>" in site.http.get(f"/entrants/{people[3].id}").text  # not "4 of 1"
    [row] = csv_rows(site.ask("GET", f"/contests/{contest}/standings.csv").content)
    assert (row["bot"], row["result"]) == ("Di", "held back: only 1 of the places revealed")

    finished = reveal(site, contest, shown=99)
    assert (finished["state"], finished["reveal"]) == ("finished", None)
    assert order(site, contest) == NAMES
    assert site.ask("POST", f"/contests/{contest}/reveal", site.token).status_code == 409


def test_a_held_final_that_is_run_again_stays_held_and_can_come_back(site):
    contest, people = new_class(site)
    site.held_final(contest, "rounds")
    site.call("PATCH", f"/entrants/{people[0].id}", json={"disqualified": True})
    with site.engine_paused():
        site.call("POST", f"/contests/{contest}/final")
        assert "Ada" not in site.http.get(f"/contests/{contest}").text
        site.call("DELETE", f"/contests/{contest}/final")
    assert site.get(f"/contests/{contest}")["reveal"] == {"by": "rounds", "ready": True, "shown": 0}


def test_a_damaged_final_can_be_managed_and_one_in_its_place_is_held_back_too(site):
    contest, people = new_class(site)
    site.held_final(contest, "places")
    final = site.get(f"/contests/{contest}")["tournament"]
    with closing(sqlite3.connect(site.data / "botbout.db", timeout=90)) as database, database:
        database.execute("UPDATE matches SET report = '{' WHERE tournament_id = ?", (final,))
    site.call("PATCH", f"/entrants/{people[0].id}", json={"disqualified": True})
    with site.browser(site.token) as browser:
        manage = f"/contests/{contest}/manage"
        text = browser.get(manage).text
        assert "The final can't be revealed. Matches 1" in text and "Run it again" in text
        # The form sends the choice that its page shows.
        choices = re.search(r'<select name="reveal".*?</select>', text, re.S)[0]
        form = {"reveal": re.search(r'value="(\w*)" selected', choices)[1]}
        assert browser.submit(f"/contests/{contest}/final", form).status_code == 303
        wait_until(lambda: "Revealed so far: 0 of 3 places" in browser.get(manage).text)
