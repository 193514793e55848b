"""What a release stored opens whole, on SQLite and on PostgreSQL. record.py made the data."""

import json
from pathlib import Path

import pytest

from botbout import load_replay, load_results
from botbout.bots.packing.archives import read_archive
from botbout.store import Store, open_database
from botbout.store.tables import matches, tournaments
from tests.helpers import botbout, botbout_json, shell_bot, write
from tests.release.stores import as_json, assert_holds, assert_site_holds, restore, unpacked
from tests.store.test_schema import as_it_is, run_sql
from tests.sweeps import postgresql_is_slow
from tests.tournament.scripted import Hosts, play_on
from tests.web.scripted import scripted_site

RELEASE = Path(__file__).with_name("format-1")
GAME = ("--game", RELEASE / "nim.py")


EXPECTED = json.loads(unpacked(RELEASE, "expected.json"))


@pytest.fixture
def stored(tmp_path, database_url):
    return "--out", tmp_path / "out", *restore(RELEASE, "results", tmp_path / "out", database_url)


def test_every_tournament_gives_the_same_figures_and_moves(stored, database_url):
    assert len(EXPECTED["tournaments"]) == 8
    for name, then in EXPECTED["tournaments"].items():
        number = then["export"]["id"]
        where = {"out": stored[1], "tournament": number, "database": database_url}
        game = GAME[1] if name == "plug-in" else None
        assert_holds(as_json(load_results(**where)), then["export"], name)
        assert_holds(as_json(load_replay(1, **where, game=game)), then["replay"], name)
    then = EXPECTED["tournaments"]["highest card"]
    flags = *stored, "--tournament", then["export"]["id"]
    assert_holds(botbout_json("export", *flags), then["export"])
    assert_holds(botbout_json("replay", 1, "--logs", *flags), then["replay"])


@postgresql_is_slow
def test_every_replay_still_gives_its_result(stored):
    count = sum(len(each["export"]["matches"]) for each in EXPECTED["tournaments"].values())
    assert botbout_json("replay", "--verify", *GAME, *stored) == {"checked": count, "differing": []}


@postgresql_is_slow
def test_an_old_plug_ins_report_shows_its_rounds(stored):
    number = EXPECTED["tournaments"]["plug-in"]["export"]["id"]
    assert botbout("report", "--tournament", number, *GAME, *stored).stderr == ""
    assert "Too greedy" in (stored[1] / f"public/tournament-{number}/bot-4.html").read_text()


@postgresql_is_slow
def test_an_unfinished_run_ends_as_it_would_have(stored):
    assert not EXPECTED["tournaments"]["unfinished"]["export"]["finished"]
    now, then = botbout_json("run", "--resume", *stored), EXPECTED["resumed"]["export"]
    for match in (*now["matches"], *then["matches"]):
        match["sandbox"] = None  # it depends on the machine
    assert_holds(now, then)


def test_a_site_keeps_its_contest_and_its_links(tmp_path, database_url):
    then = EXPECTED["site"]
    restore(RELEASE, "site", tmp_path / "data", database_url)
    with scripted_site(tmp_path, database=database_url) as site:
        assert site.token is None
        for path, answer in then["api"].items():
            assert_site_holds(site.get(path, then["organiser"]), answer, path)
        with site.browser(then["entrant"]["token"]) as browser:
            assert "bot.sh" in browser.get(f"/entrants/{then['entrant']['id']}").text
            assert browser.get("/contests/1/final/matches/1").status_code == 200
        with site.browser(then["organiser"]) as browser:
            assert browser.get("/contests/1/manage").status_code == 200


@pytest.mark.parametrize("release", ["format-1", "format-2"])
def test_every_link_of_a_site_is_still_its_owners(tmp_path, database_url, release):
    restore(RELEASE.with_name(release), "site", tmp_path / "data", database_url)
    holders = "SELECT digest, role, {}, name, email FROM tokens JOIN {} ON id = subject "
    holders += "WHERE role = 'entrant' ORDER BY digest"
    with as_it_is(tmp_path / "data", database_url) as old:
        then = run_sql(old, holders.format("id", "entrants"))
    with open_database(tmp_path / "data", database_url, create=False) as new:
        assert then and run_sql(new, holders.format("entrant_id", "people")) == then


@postgresql_is_slow
def test_an_update_plays_an_old_league_again_since_its_runtimes_are_not_known(
    stored, tmp_path, database_url, monkeypatch
):
    play_on(Hosts(), monkeypatch)
    then = EXPECTED["tournaments"]["round robin"]["export"]
    with open_database(stored[1], database_url, create=False) as database:
        store = Store(database)
        old = store.tournament(then["id"])
        for each in old.plan.bots:
            ((name, content),) = read_archive(store.bundle(each.bot.digest)).items()
            write(tmp_path / "bots" / name, content.decode())
        with database.writing() as connection:  # so that it is the latest
            connection.execute(matches.delete().where(matches.c.tournament_id > old.id))
            connection.execute(tournaments.delete().where(tournaments.c.id > old.id))
    shell_bot(tmp_path / "bots/late.sh")
    done = botbout("run", tmp_path / "bots", "--update", "--json", *stored)
    assert "an older botbout did not record its runtimes" in done.stderr
    now = json.loads(done.stdout)
    assert now["reused"] == 0 and len(now["matches"]) == len(then["matches"]) + len(old.plan.bots)
