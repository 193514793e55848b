"""Replays in bulk: the route, and `export replays` on a site's data."""

import json
import sqlite3
import sys
from contextlib import ExitStack, closing
from types import SimpleNamespace

import httpx
import pytest

from botbout.contest.options import MOST_DOWNLOADS
from botbout.model.records import Fault
from botbout.store import ladder_replays
from botbout.web import replay_api
from tests.helpers import botbout, wait_until
from tests.report.stored import failing
from tests.web.sites import shell_source

HANDS = {"0": [0, 1, 2, 3, 4, 5], "1": [6, 7, 8, 9, 10, 11]}


@pytest.fixture(scope="module")
def season(site):
    """Its ladder has stopped. Ada forfeits, and had another name, and Alan was removed."""
    contest = site.contest()
    ada, grace, alan = (site.invite(contest, name) for name in ("SECRET-NAME", "Grace", "SECRET"))
    site.upload(ada, source := shell_source("P", before="# it crashes"))
    site.scripts[source] = failing(Fault("crash", 3, "SECRET", reply="SECRET", stderr="SECRET"))
    for person in (grace, alan):
        site.upload(person, shell_source("R"))
    listing = f"/contests/{contest}/ladder/matches"
    for person in (ada, grace, alan):
        wait_until(lambda: site.get(f"{listing}?entrant={person.id}"))  # noqa: B023
    wait_until(lambda: site.get(listing)[2:])
    site.practice(contest, grace, ada.id)
    site.final(contest)
    site.call("PATCH", f"/entrants/{ada.id}", json={"name": "Ada"})
    site.call("DELETE", f"/entrants/{alan.id}")
    path = f"/contests/{contest}/ladder/replays.jsonl"
    return SimpleNamespace(contest=contest, ada=ada, grace=grace, listing=listing, path=path)


def export(site, *flags, **options):
    return botbout("export", "replays", "--out", site.data, *flags, **options)


def parsed(text):
    assert "SECRET" not in text and "LOG-OF-SEAT" not in text
    return [json.loads(line) for line in text.splitlines()]


def ids(matches):
    return [match["id"] for match in matches]


def test_the_route_streams_each_ladder_match_with_its_views_and_nothing_private(site, season):
    response = site.ask("GET", f"{season.path}?entrant={season.ada.id}", season.ada.token)
    lines, listed = parsed(response.text), site.get(f"{season.listing}?entrant={season.ada.id}")
    assert "content-length" not in response.headers
    assert ids(lines) == ids(reversed(listed))
    for line, match in zip(lines, reversed(listed), strict=True):
        assert [seat["bot"] for seat in line["seats"]] == [seat["bot"] for seat in match["seats"]]
        own = [seat["bot"] for seat in line["seats"]].index("Ada")
        assert line["seats"][own]["fault"].items() >= {"kind": "crash", "round": 3}.items()
        assert [each["views"][own]["opponent_last"] for each in line["history"]] == [None, "R"]
    flags = "--contest", season.contest, "--entrant", season.ada.id
    assert export(site, *flags).stdout == response.text


def test_a_ladder_is_read_whole_across_pages_and_without_practice(site, season, monkeypatch):
    monkeypatch.setattr(ladder_replays, "_PAGE", 2)
    lines = parsed(export(site, "--contest", season.contest).stdout)
    assert ids(lines) == ids(reversed(site.get(season.listing)))
    assert {seat["bot"] for each in lines for seat in each["seats"]} == {
        "Ada",
        "Grace",
        "(removed)",
    }


def test_a_finished_final_is_exported_as_the_site_shows_it(site, season):
    final = site.get(f"/contests/{season.contest}")["tournament"]
    lines = parsed(export(site, "--tournament", final).stdout)
    names = {seat["bot"] for each in lines for seat in each["seats"]}
    assert (len(lines), names) == (3, {"Ada", "Grace", "(removed) 3"})


def test_a_tournament_that_is_held_or_stopped_is_refused_and_no_private_rule_is_named(site):
    contest = site.contest(game="highest-card", rules={"cards_distribution": HANDS, "deals": 2})
    for name in ("one.sh", "two.sh"):
        site.house_bot(contest, shell_source().replace(b'"R"', b"0"), name)
    wait_until(lambda: site.get(f"/contests/{contest}/ladder/matches"))
    site.freeze(contest)
    with site.engine_paused():
        site.call("POST", f"/contests/{contest}/final")
        assert "held back" in export(site, status=2).stderr
        site.call("DELETE", f"/contests/{contest}/final")
        assert "stays private" in export(site, status=2).stderr
    site.held_final(contest, "places")
    assert export(site, status=2).stdout == ""
    site.call("POST", f"/contests/{contest}/reveal", json={"shown": 2})
    for flags in ((), ("--contest", contest)):
        rules = parsed(export(site, *flags).stdout)[0]["rules"]
        assert rules == site.ask("GET", f"/contests/{contest}").json()["rules"]
        assert "cards_distribution" not in rules


def test_each_edition_has_its_own_and_a_damaged_match_costs_only_itself(site, monkeypatch):
    monkeypatch.setattr("botbout.ranking.provisional.MOST_MATCHES", 4)
    contest = site.contest()
    for name in ("one.sh", "two.sh"):
        site.house_bot(contest, shell_source(), name)
    listing = f"/contests/{contest}/ladder/matches"
    wait_until(lambda: site.get(listing)[2:])
    site.call("POST", f"/contests/{contest}/editions", json={"rules": {"rounds": 7}})
    wait_until(lambda: site.get(listing))
    assert {each["rounds"] for each in parsed(export(site, "--contest", contest).stdout)} == {7}
    first, second, *rest = reversed(ids(site.get(f"{listing}?edition=1")))
    with closing(sqlite3.connect(site.data / "botbout.db", timeout=90)) as database, database:
        database.execute("UPDATE bouts SET detail = x'00' WHERE id = ?", [first])
        database.execute("UPDATE bouts SET report = '?' WHERE id = ?", [second])
    done = export(site, "--contest", contest, "--edition", 1)
    assert (ids(parsed(done.stdout)), site.log.read_text().count("left out")) == (rest, 2)


def test_what_is_not_there_is_refused(site, season):
    elsewhere = site.invite(site.contest()).id
    for name, number in (("edition", 9), ("entrant", elsewhere)):
        assert site.ask("GET", f"{season.path}?{name}={number}", site.token).status_code == 404
        refused = export(site, "--contest", season.contest, f"--{name}", number, status=2)
        assert f"no {name} {number}" in refused.stderr
    for wrong in (9999, 2**70):
        export(site, "--contest", wrong, status=2)
    assert "Add --contest" in export(site, "--entrant", 1, status=2).stderr


def exporting_with(monkeypatch, script):
    monkeypatch.setattr(replay_api, "_EXPORT", [sys.executable, "-S", "-c", script])


def test_an_export_that_fails_never_passes_for_whole(site, season, monkeypatch):
    exporting_with(monkeypatch, "raise SystemExit(1)")
    assert site.ask("GET", season.path, site.token).status_code == 503
    exporting_with(monkeypatch, "print('{}'); raise SystemExit(1)")
    with pytest.raises(httpx.RemoteProtocolError):
        site.ask("GET", season.path, site.token)


def test_downloads_are_limited_for_each_person_and_end_when_the_reader_leaves(
    site, season, monkeypatch
):
    exporting_with(monkeypatch, "import os\ntry:\n while 1: os.write(1, bytes(999))\nexcept: pass")

    def download(person):
        headers = {"Authorization": f"Bearer {person.token}"}
        return site.http.stream("GET", f"/api{season.path}", headers=headers)

    def status(person):
        with download(person) as response:
            return response.status_code

    with ExitStack() as held:
        for _ in range(MOST_DOWNLOADS):
            assert held.enter_context(download(season.ada)).status_code == 200
        assert (status(season.ada), status(season.grace)) == (429, 200)
    wait_until(lambda: status(season.ada) == 200)
