"""What a site has taken is on its disk. One that can't store says so, and goes on once it can."""

import os
import shutil
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import sqlalchemy as sa

from botbout.contest.engine import dispatch
from botbout.store import open_database
from tests.helpers import BOTBOUT, descendants, wait_until
from tests.programs import need
from tests.web import sites
from tests.web.scripted import scripted_site
from tests.web.sites import running_site, shell_source

FULL = {
    "sqlite": """CREATE TRIGGER no_room BEFORE UPDATE ON contests
        BEGIN INSERT INTO nowhere VALUES (1); END""",
    "postgresql": """CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN RAISE disk_full; END';
        CREATE TRIGGER no_room BEFORE UPDATE ON contests EXECUTE FUNCTION no_room()""",
}


@contextmanager
def refusing_writes(site, url):
    """PostgreSQL gives the error of a full disk, and SQLite one that has nothing to do with it."""
    with open_database(site.data, url, create=False) as database:
        with database.writing() as connection:
            connection.exec_driver_sql(FULL[database.engine.name])
        yield "its disk is full" if url else "no such table"
        with database.writing() as connection:
            connection.exec_driver_sql("DROP TRIGGER no_room" + (" ON contests" if url else ""))


def health(site):
    return site.http.get("/healthz").status_code


def test_what_people_hand_in_waits_for_the_disk(tmp_path, database_url):
    url = database_url and f"{database_url}?options=-csynchronous_commit%3Doff"
    setting, waits = ("SHOW synchronous_commit", "local") if url else ("PRAGMA synchronous", 2)
    settings = {}

    def note(connection, statement, *_):
        if getattr(statement, "is_insert", False):
            settings[statement.table.name] = connection.exec_driver_sql(setting).scalar()

    with scripted_site(tmp_path, database=url) as site:
        sa.event.listen(site._jobs.store.database.engine, "before_execute", note)
        contest = site.contest()
        ada = site.invite(contest)
        site.house_bot(contest, shell_source())
        site.upload(ada, shell_source("P"))
        site.draft(ada, "")
        wait_until(lambda: "bouts" in settings)
    assert settings["entrants"] == settings["uploads"] == settings["drafts"] == waits
    assert settings["bouts"] != waits  # a ladder match can be played again


def test_any_failure_to_write_is_shown_and_the_work_waits(tmp_path, database_url, monkeypatch):
    monkeypatch.setattr(dispatch, "_RETRY_SECONDS", 0.02)
    with scripted_site(tmp_path, database=database_url) as site, site.browser(site.token) as own:
        contest = site.contest()
        ada = site.invite(contest)
        with ExitStack() as failing:
            with site.engine_paused():
                upload = site.send(ada, shell_source()).json()
                cause = failing.enter_context(refusing_writes(site, database_url))
            wait_until(lambda: site.supervisor.troubles.cant_store)
            assert health(site) == site.send(ada, shell_source("P")).status_code == 503
            manage = own.get(f"/contests/{contest}/manage").text
            assert "A check failed" in manage and cause in manage
        assert site.checked(upload)["state"] == "passed"
        wait_until(lambda: health(site) == 200 and not site.get("/status")["problems"])


def test_a_database_with_no_room_refuses_an_upload_and_says_so_until_it_has_some(
    site, contest, ada, tab
):
    def leave_no_room(connection, *_):
        connection.execute("PRAGMA max_page_count = 1")  # which gives the error of a full disk

    engine = site._jobs.store.database.engine
    with site.engine_paused():
        sa.event.listen(engine, "checkout", leave_no_room)
        refusal = site.send(ada, os.urandom(1 << 19))
        assert refusal.status_code == 503 and "nothing was saved" in refusal.text
        assert health(site) == 503 and str(site.data) not in site.http.get("/healthz").text
        tab.open(f"/contests/{contest}/manage")
        assert "botbout.db is full" in tab.text()
        sa.event.remove(engine, "checkout", leave_no_room)
        engine.dispose()
        site.call("PATCH", f"/contests/{contest}", json={"name": "Plate"})
    assert (site.upload(ada, shell_source())["version"], health(site)) == (1, 200)


@pytest.mark.slow
def test_a_real_disk_that_fills_is_shown_and_the_site_goes_on_by_itself(tmp_path, monkeypatch):
    data = tmp_path / "data"
    data.mkdir()
    rights = ("--cap-add", "ALL") if os.geteuid() == 0 else ()
    disk = "--size", str(8 << 20), "--tmpfs", data
    wrapped = [need("bwrap"), "--dev-bind", "/", "/", "--die-with-parent", *rights, *disk]
    monkeypatch.setattr(sites, "BOTBOUT", [*wrapped, *BOTBOUT])
    with (
        running_site(tmp_path, "--jobs", "1", "--sandbox", "none", own_process=True) as site,
        site.browser(site.token) as own,
    ):
        server = descendants(site.process.pid)[0]
        filler = Path(f"/proc/{server}/root{data}/filler")
        assert shutil.disk_usage(filler.parent).total == 8 << 20
        contest = site.contest()
        ada = site.invite(contest)
        site.house_bot(contest, shell_source())
        upload = site.send(ada, shell_source("P", before="sleep 0.2")).json()
        with pytest.raises(OSError, match="No space"):
            filler.write_bytes(bytes(8 << 20))

        assert health(site) == 503 and str(data) not in site.http.get("/healthz").text
        assert "botbout.db is full" in own.get(f"/contests/{contest}/manage").text
        refusal = site.send(ada, os.urandom(3 << 20))
        assert refusal.status_code == 503 and "nothing was saved" in refusal.text

        filler.unlink()
        assert site.checked(upload)["state"] == "passed"
        assert site.upload(ada, shell_source("S"))["version"] == 2
        wait_until(lambda: health(site) == 200 and not site.get("/status")["problems"])
