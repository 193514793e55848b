"""Remove and Delete the contest leave nothing behind, in a row or in the bytes of a file."""

import os
import sqlite3
import subprocess
import threading
import zlib
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
import sqlalchemy as sa

from botbout.contest.engine import dispatch
from botbout.model.records import Fault
from botbout.store import Store, erasures, open_database, postgres, sqlite
from botbout.store.tables import bundles, metadata
from tests.helpers import BOTBOUT, botbout, wait_until
from tests.programs import need
from tests.release.stores import restore
from tests.report.stored import at_random, failing, store
from tests.store.test_schema import as_it_is
from tests.sweeps import postgresql_is_slow
from tests.web.conftest import CONNECT_FOUR
from tests.web.scripted import scripted_site
from tests.web.sites import running_site, shell_source

SOURCE = shell_source("P", before="# SECRET-SOURCE")


@pytest.fixture
def own_site(tmp_path, database_url):
    with scripted_site(tmp_path, CONNECT_FOUR, database=database_url) as site:
        yield site


def opened(site):
    return open_database(site.data, site.options.get("database"), create=False)


def values(site):
    """Every text and blob in the database."""
    with opened(site) as database, database.reading() as connection:
        rows = [
            row for each in metadata.tables.values() for row in connection.execute(each.select())
        ]
    return {
        value.encode() if isinstance(value, str) else bytes(value)
        for row in rows
        for value in row
        if isinstance(value, str | bytes)
    }


def logs_and_moves(site):
    return b"".join(zlib.decompress(each) for each in values(site) if each[:2] == b"\x78\x9c")


def on_disk(site):
    """All bytes of the data folder, or of the PostgreSQL database's own."""
    folder = site.data
    if url := site.options.get("database"):
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute("CHECKPOINT")
            query = (
                "SELECT current_setting('data_directory') || '/base/' || oid FROM pg_database "
                "WHERE datname = current_database()"
            )
            folder = Path(connection.execute(query).fetchone()[0])
    # A copy by another process, since closing a file would drop this one's locks on it.
    return subprocess.run(["cat", *folder.iterdir()], capture_output=True).stdout


def wait_for_erasures(site):
    with opened(site) as database, database.reading() as connection:
        wait_until(lambda: not erasures.waiting(connection))


def preview_roster(site, contest):
    with site.browser(site.token) as browser:
        files = {"file": ("roster.csv", b"Name\nSECRET-LISTED")}
        assert browser.submit(f"/contests/{contest}/roster/preview", files=files).status_code == 303


def eventful_contest(site, **fields):
    """Its id, one who has done all that an entrant can, and another."""
    contest = site.contest(**fields)
    gone = site.invite(contest, "SECRET-NAME", email="SECRET@example.org")
    site.team_mate(gone, "SECRET-MATE", email="SECRET-MATE@example.org", student_id="SECRET-ID")
    preview_roster(site, contest)
    other = site.invite(contest, "Grace")
    house = site.house_bot(contest, shell_source())
    site.upload(gone, b"SECRET-REJECTED", "SECRET-FILE.txt")
    site.upload(gone, SOURCE, "SECRET-FILE.sh")
    site.scripts[SOURCE] = failing(Fault("crash", 3, "SECRET-CRASH", stderr="SECRET-STDERR"))
    site.upload(other, shell_source("S"))
    site.practice(contest, gone, house)
    site.tried(gone, draft := site.draft(gone, SOURCE.decode() + "# DRAFT", "SECRET-DRAFT.sh"))
    site.draft(gone, "# typed over", base=draft)
    wait_until(lambda: site.get(f"/contests/{contest}/ladder/matches?entrant={gone.id}"))
    with site.engine_paused():
        site.freeze(contest)
        site.call("POST", f"/contests/{contest}/final")
        site.call("DELETE", f"/contests/{contest}/final")
    site.final(contest, house_bots=False)
    site.call("POST", f"/contests/{contest}/final")
    site.finished(contest)
    return contest, gone, other


def assert_erased(site, method, path):
    """Also what was packed or deflated, in which no word can be searched for."""
    before, stored = values(site), on_disk(site)
    assert b"SECRET-NAME" in stored and b"SECRET-SOURCE" in stored
    site.call(method, path)
    wait_for_erasures(site)
    left, kept = on_disk(site), b"\0".join(values(site))
    assert b"SECRET" not in left + kept and b"secret-name" not in left
    blobs = [each[-60:] for each in before if each[:2] in (b"PK", b"\x78\x9c")]
    dropped = [each for each in blobs if each not in kept]
    assert any(each in stored for each in dropped)
    assert not any(each in left for each in dropped)


def bundle_count(site):
    return sum(each.startswith(b"PK") for each in values(site))


@postgresql_is_slow
def test_a_removed_entrant_is_erased_and_a_final_keeps_an_unnamed_row(own_site, tmp_path):
    site = own_site
    contest, gone, other = eventful_contest(site)
    path = f"/contests/{contest}"
    rows = site.get(f"{path}/standings")["standings"]
    assert_erased(site, "DELETE", f"/entrants/{gone.id}")
    assert bundle_count(site) == 2
    assert site.get(f"{path}/standings")["standings"] == [
        row | {"bot": "(removed)"} if row["entrant"] == gone.id else row for row in rows
    ]
    for stage in ("ladder", "practice", "final"):
        match = site.get(f"{path}/{stage}/matches?entrant={gone.id}")[0]
        replay = site.get(f"{path}/{stage}/matches/{match['id']}/replay")
        assert len(replay["history"]) == match["rounds"] > 0
        assert replay["logs"] == [
            "" if seat["entrant"] == gone.id else f"LOG-OF-SEAT-{place}"
            for place, seat in enumerate(match["seats"])
        ]

    site.call("DELETE", f"/entrants/{other.id}")
    with site.browser(site.token) as browser:
        for page in ("", "/manage", "/projector", "/final/matches/1"):
            answer = browser.get(path + page)
            assert answer.status_code == 200 and "SECRET" not in answer.text
            assert f'/entrants/{gone.id}"' not in answer.text
    url = site.options["database"]
    botbout("report", "--out", site.data, *(["--database", url] if url else []))


def test_a_deleted_contest_is_erased_and_what_others_share_with_it_stays(own_site):
    site = own_site
    lasting = site.contest(name="Lasting")
    site.upload(site.invite(lasting, "Twin"), shell_source("S"))
    before = bundle_count(site)
    site.contest(name="SECRET-GAME", game="connect-four", rules={})
    site.call("DELETE", f"/contests/{lasting + 1}")
    contest, *_ = eventful_contest(site, name="SECRET-CUP", description="SECRET-TEXT")
    assert_erased(site, "DELETE", f"/contests/{contest}")
    assert bundle_count(site) == before == 1
    assert logs_and_moves(site) == b""
    with opened(site) as database:
        assert Store(database).tournament_ids() == []


@postgresql_is_slow
def test_a_removed_team_mate_and_a_removed_organiser_are_erased(own_site):
    site, details = own_site, {"email": "SECRET@example.org", "student_id": "SECRET-ID"}
    mate = site.team_mate(site.invite(contest := site.contest()), "SECRET-NAME", **details)
    organiser = site.call("POST", "/organisers", json={"name": "SECRET-HOST"})["link"]["token"]
    site.draft(mate, "pass")
    preview_roster(site, contest)
    assert b"SECRET-NAME" in on_disk(site)
    for token in (mate.token, organiser):
        site.call("DELETE", f"/people/{site.get('/me', token)['person']}")
    wait_for_erasures(site)
    assert b"SECRET" not in on_disk(site)
    assert len(site.get(f"/entrants/{mate.id}/drafts")) == 1


def test_a_league_in_the_same_database_is_left_alone(tmp_path):
    store(tmp_path / "data", 2)
    with scripted_site(tmp_path) as site:
        before = values(site)
        site.call("DELETE", f"/contests/{site.contest()}")
        assert before <= values(site)


def test_manage_forgets_whom_a_link_was_made_for(site):
    path = f"/contests/{site.contest()}"
    with site.browser(site.token) as browser:
        browser.submit(f"{path}/entrants", {"person": "SECRET-NAME", "once": "a" * 32})
        assert "the link for SECRET-NAME" in browser.get(f"{path}/manage").text
        site.call("DELETE", f"/entrants/{site.get(f'{path}/entrants')[0]['id']}")
        assert "SECRET-NAME" not in browser.get(f"{path}/manage").text


def test_one_who_is_playing_in_the_final_is_not_removed(site):
    contest = site.contest()
    bots = [site.house_bot(contest, shell_source(move), f"{move}.sh") for move in "RP"]
    site.freeze(contest)
    with site.engine_paused():
        site.call("POST", f"/contests/{contest}/final")
        refusal = site.ask("DELETE", f"/entrants/{bots[0]}", site.token)
    assert refusal.status_code == 409 and "Stop it, or let it finish" in refusal.text


@pytest.mark.parametrize("job", ["check", "ladder", "final"])
def test_work_that_ends_after_an_erasure_brings_nothing_back(tmp_path, job):
    playing, erased = threading.Event(), threading.Event()

    def slow(legal, round, chance):
        playing.set()
        erased.wait(90)
        return at_random(legal, round, chance)

    with scripted_site(tmp_path) as site:
        contest = site.contest()
        gone = site.invite(contest, "SECRET-NAME")
        if job != "check":
            site.upload(gone, SOURCE)
        if job == "final":
            site.house_bot(contest, shell_source())
            with site.engine_paused():
                site.freeze(contest)
                site.call("POST", f"/contests/{contest}/final")
                site.scripts[SOURCE] = slow
        elif job == "ladder":
            site.scripts[SOURCE] = slow
            site.send(site.invite(contest), shell_source())
        else:
            site.scripts[SOURCE] = slow
            site.send(gone, SOURCE)
        assert playing.wait(90)
        site.call("DELETE", f"/contests/{contest}" if job == "final" else f"/entrants/{gone.id}")
        erased.set()
        wait_for_erasures(site)
        assert b"SECRET" not in on_disk(site)
        assert bundle_count(site) == (job == "ladder") and logs_and_moves(site) == b""


def test_an_erasure_that_a_backup_holds_up_is_shown_and_finished_later(own_site, monkeypatch):
    site, url = own_site, own_site.options["database"]
    monkeypatch.setattr(sqlite, "_CHECKPOINT_SECONDS", 0.01)
    monkeypatch.setattr(postgres, "_PATIENCE_SECONDS", 0.1)
    monkeypatch.setattr(dispatch, "_RETRY_SECONDS", 0.02)
    gone = site.invite(site.contest(), "SECRET-NAME")
    backup = psycopg.connect(url) if url else sqlite3.connect(site.data / "botbout.db")
    with closing(backup):
        backup.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ" if url else "BEGIN")
        backup.execute("SELECT * FROM alembic_version")
        site.call("DELETE", f"/entrants/{gone.id}")
        [problem] = wait_until(lambda: site.get("/status")["problems"])
        assert problem.startswith("An erasure failed, and will be tried again")
        assert site.http.get("/healthz").status_code == 200
    wait_for_erasures(site)
    assert b"SECRET" not in on_disk(site)


@postgresql_is_slow
def test_what_a_release_removed_only_from_sight_is_erased(tmp_path, database_url):
    restore(Path(__file__).parents[1] / "release/format-2", "site", tmp_path / "data", database_url)
    with as_it_is(tmp_path / "data", database_url) as old, old.writing() as connection:
        stored = set(connection.scalars(sa.select(bundles.c.digest)))
        who = {"contest_id": 1, "house": False, "disqualified": True, "removed": True, "email": ""}
        entrants = sa.Table("entrants", sa.MetaData(), autoload_with=connection)
        connection.execute(entrants.insert().values(id=99, name="", name_key="\n99", **who))
        connection.execute(bundles.insert().values(digest="f" * 64, data=b"SECRET-SOURCE"))
    with scripted_site(tmp_path, database=database_url) as site:
        wait_for_erasures(site)
        assert b"SECRET-SOURCE" not in on_disk(site)
        with opened(site) as database, database.reading() as connection:
            assert stored and stored <= set(connection.scalars(sa.select(bundles.c.digest)))


C_BOT = rb"""#include <stdio.h>
int main(void) {
    char line[9999];
    while (fgets(line, sizeof line, stdin)) puts("{\"move\":\"R\"}"), fflush(stdout);
    return puts("SECRET-SOURCE");
}"""


@pytest.mark.slow
def test_the_engine_and_a_worker_clear_away_the_unpacked_bot_and_its_build(tmp_path, postgres_url):
    need("cc")
    caches = tmp_path / "site", tmp_path / "worker"
    env = os.environ | {"BOTBOUT_DATABASE": postgres_url, "XDG_CACHE_HOME": str(caches[0])}
    with running_site(tmp_path, "--cluster", "--jobs", "1", env=env) as site:
        env |= {"XDG_CACHE_HOME": str(caches[1]), "TMPDIR": site.temp}
        worker = subprocess.Popen([*BOTBOUT, "worker", "--jobs", "1"], env=env)

        def sources():
            search = ["grep", "-rl", "--include=bot.c", "SECRET-SOURCE", site.temp]
            return subprocess.run(search, capture_output=True).stdout.split()

        try:
            contest = site.contest()
            gone = site.invite(contest)
            site.house_bot(contest, shell_source())
            site.upload(gone, C_BOT, "bot.c")
            wait_until(lambda: site.get(f"/contests/{contest}/ladder/matches"))
            builds = [each for cache in caches for each in cache.glob("botbout/builds/*")]
            assert len(sources()) == len(builds) == 2
            site.call("DELETE", f"/entrants/{gone.id}")
            wait_until(lambda: not sources() and not any(map(Path.exists, builds)))
        finally:
            worker.terminate()
            worker.wait(90)
