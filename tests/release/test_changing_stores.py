"""Schema 0005's updates, gradings and games with several files. record_changes.py made the data."""

import json
import secrets
import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from botbout import load_replay, load_results
from botbout.bots.packing.archives import read_archive
from botbout.contest.older_games import store_older_games
from botbout.contest.options import Options
from botbout.games.registry import find_game
from botbout.store import Store, open_database
from botbout.store.contests import find
from botbout.store.site_tables import contests
from botbout.store.tables import tournaments
from tests.games.fog import GAME, WITHOUT_DATA, fog, guesser
from tests.helpers import botbout, botbout_json, wait_until, write
from tests.release.stores import as_json, assert_holds, assert_site_holds, restore, unpacked
from tests.web.scripted import scripted_site
from tests.web.sites import running_site

RELEASE = Path(__file__).with_name("format-2")
EXPECTED = json.loads(unpacked(RELEASE, "expected.json"))
PLAIN = WITHOUT_DATA.replace('"fog"', '"plain"')


def move_club(folder, url, club):
    """As if the store had been written in `club`. It is not migrated yet."""
    url = url.replace("postgresql:", "postgresql+psycopg:") if url else None
    engine = sa.create_engine(url or f"sqlite:///{folder}/botbout.db", poolclass=sa.NullPool)
    with engine.begin() as connection:
        for column in (tournaments.c.plan, contests.c.terms):
            moved = sa.func.replace(column, "/srv/club", str(club))
            connection.execute(column.table.update().values({column: moved}))


@pytest.fixture
def stored(tmp_path, database_url):
    flags = restore(RELEASE, "results", tmp_path / "out", database_url)
    move_club(tmp_path / "out", database_url, tmp_path)
    fog(tmp_path / "modules", main="fog.py")
    return "--out", tmp_path / "out", *flags


def test_an_update_a_grading_and_a_game_with_modules_open_whole(stored, database_url):
    then = EXPECTED["tournaments"]
    assert then["updated"]["export"]["reused"] == 3
    with_modules = "replay", 1, "--tournament", then["modules"]["export"]["id"], *stored
    assert "add --trust-game once" in botbout(*with_modules, status=2).stderr
    botbout(*with_modules, "--trust-game")
    for name in ("league", "updated", "grading", "modules"):
        where = {
            "out": stored[1],
            "tournament": then[name]["export"]["id"],
            "database": database_url,
        }
        assert_holds(as_json(load_results(**where)), then[name]["export"], name)
        assert_holds(as_json(load_replay(1, **where)), then[name]["replay"], name)
    assert botbout("report", "--tournament=4", *stored).stderr == ""
    now, whole = botbout_json("run", "--resume", *stored), then["unfinished"]["export"]
    assert_holds(now["standings"], whole["standings"])
    assert botbout_json("replay", "--verify", *stored)["differing"] == []


def test_an_old_class_is_graded_again_on_its_seeds(tmp_path):
    restore(RELEASE, "results", tmp_path / "results", None)
    then = EXPECTED["tournaments"]["grading"]["printed"]
    with open_database(tmp_path / "results", create=False) as database:
        for each in Store(database).tournament(then["tournament"]).plan.students:
            ((name, content),) = read_archive(Store(database).bundle(each.digest)).items()
            write(tmp_path / "class" / name, content.decode())
    words = ("class", "--game=rps", "--rule=rounds=12", "--against=sample:cycle", "--repeats=2")
    done = botbout("grade", *words, "--json", cwd=tmp_path)
    assert "an older botbout did not record its runtimes" in done.stderr
    assert_holds(json.loads(done.stdout), {key: then[key] for key in ("seed", "grades")})


def old_site(tmp_path, url):
    flags = restore(RELEASE, "site", tmp_path / "data", url)
    move_club(tmp_path / "data", url, tmp_path)
    with tarfile.open(RELEASE / "games.tar.gz") as archive:
        archive.extractall(tmp_path / "data", filter="data")
    return "--jobs=1", *flags


def best_score_of_a_newcomer(site, contest, move):
    site.upload(person := site.invite(contest, secrets.token_hex(4)), guesser(move).encode())
    path = f"/contests/{contest}/ladder/matches?entrant={person.id}"
    seats = wait_until(lambda: site.get(path))[0]["seats"]
    return next(seat["score"] for seat in seats if seat["entrant"] == person.id)


def mended_fog(tmp_path):
    source = GAME.replace("    private_", "    version = 2\n    private_")
    return fog(tmp_path / "new/fog", source=source)


def test_a_site_with_copies_of_its_games_gives_the_same_answers(tmp_path):
    old_site(tmp_path, None)
    with scripted_site(tmp_path, mended_fog(tmp_path)) as site:
        for path, answer in EXPECTED["site"]["api"].items():
            assert_site_holds(site.get(path, EXPECTED["site"]["organiser"]), answer, path)


@pytest.mark.slow
def test_a_site_with_copies_of_its_games_goes_on_with_them(tmp_path, database_url):
    """The files that it was made with are gone, and both games are offered with a mend."""
    plain = fog(tmp_path / "new/plain", source=PLAIN, points=100)
    flags = (*old_site(tmp_path, database_url), "--game", plain, "--game", mended_fog(tmp_path))
    with running_site(tmp_path, *flags) as site:
        site.token = EXPECTED["site"]["organiser"]
        for path, answer in EXPECTED["site"]["api"].items():
            assert_site_holds(site.get(path), answer, path)
        assert site.log.read_text().count("until you start a new edition") == 3
        assert [best_score_of_a_newcomer(site, contest, 1) for contest in (2, 3)] == [20, 2]
        site.call("POST", "/contests/2/editions")
        assert best_score_of_a_newcomer(site, 2, 1) == 200
        for path, answer in EXPECTED["site"]["api"].items():
            if path.endswith("replay"):
                assert_holds(site.get(path), answer, path)
    assert botbout("report", "--out", site.data, *flags[1:-4]).stderr == ""


@pytest.mark.slow
def test_a_contest_whose_game_reads_data_goes_on_where_it_lies_until_it_is_offered(tmp_path):
    fog(tmp_path / "modules", main="fog.py")
    flags = old_site(tmp_path, None)
    with running_site(tmp_path, *flags) as site:
        site.token = EXPECTED["site"]["organiser"]
        assert "Contest 3, Cup, has no stored copy" in site.log.read_text()
        assert [best_score_of_a_newcomer(site, contest, 1) for contest in (2, 3)] == [20, 2]
        site.stop()
        with closing(sqlite3.connect(site.data / "botbout.db")) as database, database:
            latest = "SELECT max(id) FROM bouts WHERE contest_id = 3"  # damage must not stop it
            database.execute(f"UPDATE bouts SET detail = x'00' WHERE id = ({latest})")
        (tmp_path / "modules/fog.py").rename(tmp_path / "modules/game.py")
        site.flags += ("--game", fog(tmp_path / "modules", target=2))
        site.start()
        assert site.log.read_text().count("has no stored copy") == 2  # that map did not play
        site.stop()
        fog(tmp_path / "modules")
        site.log.write_text("")
        site.start()
        assert "Contest 3" not in site.log.read_text()
        assert best_score_of_a_newcomer(site, 3, 1) == 2


def test_a_mended_game_is_not_stored_as_the_one_that_played(tmp_path):
    """The site's copies are gone too, so only the offered game could stand for it."""
    old_site(tmp_path, None)
    shutil.rmtree(tmp_path / "data/games")
    for points, is_stored in ((100, False), (1, True)):
        write(tmp_path / "plain/game.py", PLAIN)
        write(tmp_path / "plain/scoring.py", f"POINTS = {points}")
        offered = find_game(str(tmp_path / "plain"))
        options = Options(data=str(tmp_path / "data"), games={"plain": offered})
        with open_database(tmp_path / "data", create=False) as database:
            store_older_games(Store(database), options)
            with database.reading() as connection:
                assert bool(find(connection, 1).terms.game_digest) == is_stored
