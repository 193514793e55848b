"""A contest plays its stored copy of the game until the organiser starts a new edition."""

import shutil
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from botbout.bots import pack_upload
from botbout.contest import contests, editions, games, inputs
from botbout.contest.access import Site, Visit
from botbout.contest.engine.jobs import Jobs
from botbout.contest.entries import entries
from botbout.contest.options import Options
from botbout.contest.people import people
from botbout.contest.refusals import Conflict, NotFound
from botbout.contest.results import standings
from botbout.errors import InputError
from botbout.games.registry import find_game
from botbout.model.environments import EntryPoint
from botbout.model.records import BotRef
from botbout.store import Store, open_database, uploads
from botbout.store import contests as stored_contests
from botbout.store.tokens import ORGANISER
from tests.bots.bench import zipped
from tests.cluster.rig import Rig
from tests.games.fog import GAME, fog, guesser
from tests.helpers import botbout, wait_until, write
from tests.sweeps import slow
from tests.tournament.scripted import Hosts
from tests.web.scripted import ScriptedMachine, scripted_site
from tests.web.sites import running_site, site_with_real_bots
from tests.web.tabs import open_tab

WITHOUT_THREE = GAME.replace("[1, 2, 3]", "[1, 2]")


def enter(site, contest, *moves):
    people = [site.invite(contest, f"Guesses {move}") for move in moves]
    for person, move in zip(people, moves, strict=True):
        assert site.upload(person, guesser(move).encode())["state"] == "passed"
    return people


def ladder(site, contest, query=""):
    return wait_until(lambda: site.get(f"/contests/{contest}/ladder/matches{query}"))


def scores(match):
    return {seat["bot"]: seat["score"] for seat in match["seats"]}


@pytest.mark.parametrize("where", ["scripted", slow("here"), slow("cluster")])
def test_a_mended_game_plays_new_matches_and_each_old_replay_stays(tmp_path, request, where):
    flags = ["--jobs=1", "--game", game := fog(tmp_path / "fog")]
    with ExitStack() as stack:
        if where == "cluster":
            url = request.getfixturevalue("postgres_url")
            flags += ["--cluster", "--database", url]
            stack.enter_context(closing(rig := Rig(url, tmp_path)))
            rig.worker("--trust-game", runtimes=("sh", "bash"))
        if where == "scripted":
            site = stack.enter_context(scripted_site(tmp_path, game))
        else:
            site = stack.enter_context(running_site(tmp_path, *flags))
        contest = site.contest(game="fog", rules={})
        base = f"/contests/{contest}"
        enter(site, contest, 1, 2)
        old = [f"{base}/ladder/matches/{each['id']}" for each in ladder(site, contest)]
        old = [f"/api{each}{end}" for each in old for end in ("", "/replay")] + old
        before = [site.http.get(each).content for each in old]
        assert b"The number is 1." in before[-1]

        site.stop()
        fog(tmp_path / "fog", target=2, points=10)
        site.start()
        assert "has changed in maps/ladder.txt and scoring.py" in site.log.read_text()
        (late,) = enter(site, contest, 3)
        assert max(scores(ladder(site, contest, f"?entrant={late.id}")[0]).values()) in (0, 2)
        shutil.rmtree(tmp_path / "fog")
        assert site.call("POST", f"{base}/editions")["edition"] == 2
        first = site.get(f"{base}/standings?edition=1")
        assert first["standings"][0]["bot"] == "Guesses 1"

        wait_until(lambda: site.get(f"{base}/standings")["matches"] > 2)
        for match in ladder(site, contest):
            assert scores(match) == {bot: 20 * (bot == "Guesses 2") for bot in scores(match)}
        assert [site.http.get(each).content for each in old] == before
        assert site.get(f"{base}/standings?edition=1") == first
        assert site.final(contest)["standings"][0]["bot"] == "Guesses 2"


@pytest.mark.parametrize("open_site", [scripted_site, slow(site_with_real_bots)])
def test_a_final_that_a_bug_decided_is_run_again_and_keeps_its_rounds(open_site, tmp_path):
    with open_site(tmp_path, fog(tmp_path / "fog")) as site:
        contest = site.contest(game="fog", rules={"rounds": 3})
        *_, three = enter(site, contest, 1, 2, 3)
        assert site.final(contest)["standings"][0]["bot"] == "Guesses 1"
        site.stop()
        mended = WITHOUT_THREE.replace("rounds", "turns").replace(
            "    private_", "    version = 2\n    private_"
        )
        fog(tmp_path / "fog", target=2, source=mended)
        site.start()

        with open_tab(site, f"{site.url}/sign-in#{site.token}") as tab:
            tab.open(manage := f"/contests/{contest}/manage")
            assert "has changed in game.py and maps/ladder.txt" in tab.text("*[@id='status']")
            assert "no longer has rounds = 3" in tab.text("*[@id='edition']")
            tab.press("Start a new edition", {"rule.turns": "4"})
            wait_until(lambda: site.get("/status")["queued_checks"] == 0)
            tab.open(manage)
            assert "are mended: Guesses 3." in tab.text("*[@id='status']")
            with site.browser(three.token) as own:
                assert "version 1 fails its check there" in own.get(f"/entrants/{three.id}").text
            assert site.get(f"/contests/{contest}/final/matches/1")["rounds"] == 3

            tab.press("Run it again")
            wait_until(lambda: site.get(f"/contests/{contest}")["final_edition"] == 2)
            rows = site.finished(contest)["standings"]
            assert [row["bot"] for row in rows] == ["Guesses 2", "Guesses 1"]
            assert site.get(f"/contests/{contest}/final/matches/1")["rounds"] == 4
            tab.follow("Standings")
            assert "Guesses 1 wins" in tab.text("*[@class='replaced']")
            tab.follow("Ladder of edition 1")
            assert "as it ended" in tab.text()
    assert botbout("report", "--out", site.data, "--tournament=1").stderr == ""
    assert botbout("replay", "--verify", "--out", site.data).stdout.endswith("0 differ.\n")


@pytest.fixture
def offering(tmp_path):
    """Gives the organiser's visit to a site that was started with this game."""
    with open_database(tmp_path / "data", create=True) as database:

        def restart(kits=None, **changes):
            offered = {"fog": find_game(str(fog(tmp_path / "fog", **changes)))}
            options = Options(data=str(tmp_path / "data"), games=offered, kits=kits or {})
            return Visit(Site(database, options, SimpleNamespace(runtimes=[])), ORGANISER)

        yield restart


def new_contest(visit, *names, **rules):
    number = contests.create(visit, inputs.NewContest(name="Cup", game="fog", rules=rules)).id
    for name in names:
        entrant = people.invite(visit, number, inputs.NewEntrant(name=name)).entrant
        passes(visit, entries.submit(visit, entrant.id, "bot.sh", b"").id)
    return number


def passes(visit, upload, edition=1, passed=True):
    with visit.database.writing() as connection:
        digest = str(upload) if passed else None
        uploads.finish(
            connection, upload, passed=passed, digest=digest, steps="[]", edition=edition
        )


def move_on(visit, contest, **fields):
    return editions.begin(visit, contest, inputs.NewEdition(**fields))


def test_chosen_rules_stay_and_the_others_follow_the_new_defaults(offering):
    contest = new_contest(offering(), map="private/final.txt")
    visit = offering(source=GAME.replace("rounds: int = 2", "rounds: int = 5"))
    assert move_on(visit, contest).rules == {"rounds": 5, "map": "private/final.txt"}
    assert move_on(visit, contest, rules={"rounds": 7}).rules["map"] == "private/final.txt"
    with pytest.raises(Conflict, match="neither the game nor a rule has changed"):
        move_on(visit, contest)


def test_a_chosen_rule_that_was_renamed_is_not_dropped_without_a_word(offering):
    contest = new_contest(offering(), rounds=3)
    visit = offering(source=GAME.replace("rounds", "turns"))
    with pytest.raises(InputError, match="no longer has the rule rounds = 3"):
        move_on(visit, contest)
    assert move_on(visit, contest, rules={"turns": 3}).rules["turns"] == 3


def test_a_game_that_fails_its_check_starts_no_edition(offering):
    contest = new_contest(offering(), "Ada")
    visit = offering(source=GAME.replace("self.round += 1", "self.round += 1 / 0"))
    with pytest.raises(InputError, match=r"No new edition was begun.*ZeroDivisionError"):
        move_on(visit, contest)
    assert contests.get(visit, contest).edition == 1
    assert people.of_contest(visit, contest)[0].active_version == 1
    with pytest.raises(NotFound, match="no edition 2"):
        standings.current(visit, contest, edition=2)


def test_no_edition_begins_during_a_final(offering):
    contest = new_contest(visit := offering(), "Ada", "Bob")
    contests.change(visit, contest, inputs.ContestChange(frozen=True))
    contests.start_final(visit, contest, inputs.NewFinal())
    with pytest.raises(Conflict, match="The final is under way"):
        move_on(offering(target=2), contest)


def test_a_final_always_waits_for_the_checks_of_a_new_edition(offering):
    contest = new_contest(offering(), "Ada", "Bob", "Cy")
    move_on(visit := offering(target=2), contest)
    passes(visit, 1, edition=2), passes(visit, 2, edition=2)
    contests.change(visit, contest, inputs.ContestChange(frozen=True))
    with pytest.raises(Conflict, match="still being checked: Cy"):
        contests.start_final(visit, contest, inputs.NewFinal(wait_for_checks=False))


def test_entries_can_be_reopened_after_a_final_only_under_a_new_edition(offering):
    contest = new_contest(visit := offering(), "Ada", "Bob")
    contests.change(visit, contest, inputs.ContestChange(frozen=True))
    Store(visit.database).finish(contests.start_final(visit, contest, inputs.NewFinal()).tournament)
    with pytest.raises(Conflict, match="The final has begun"):
        contests.change(visit, contest, inputs.ContestChange(frozen=False))
    move_on(visit := offering(target=2), contest)
    assert contests.change(visit, contest, inputs.ContestChange(frozen=False)).state == "open"
    assert entries.submit(visit, 1, "mended.sh", b"").version == 2


def test_entries_stay_frozen_while_a_secret_that_a_final_has_shown_is_in_use(offering):
    contest = new_contest(visit := offering(), "Ada", "Bob", map="private/final.txt")
    contests.change(visit, contest, inputs.ContestChange(frozen=True))
    Store(visit.database).finish(contests.start_final(visit, contest, inputs.NewFinal()).tournament)
    move_on(visit := offering(target=2), contest)
    with pytest.raises(Conflict, match="have shown the private rule map"):
        contests.change(visit, contest, inputs.ContestChange(frozen=False))


def test_a_held_final_does_not_hide_that_an_earlier_one_showed_the_secret(offering):
    contest = new_contest(visit := offering(), "Ada", "Bob", map="private/final.txt")
    contests.change(visit, contest, inputs.ContestChange(frozen=True))
    for edition, reveal in ((2, None), (3, "places")):
        final = contests.start_final(visit, contest, inputs.NewFinal(reveal=reveal))
        Store(visit.database).finish(final.tournament)
        move_on(visit := offering(target=edition), contest)
        passes(visit, 1, edition), passes(visit, 2, edition)
    with pytest.raises(Conflict, match="have shown the private rule map"):
        contests.change(visit, contest, inputs.ContestChange(frozen=False))
    move_on(visit, contest, rules={"map": "maps/ladder.txt"})
    assert contests.change(visit, contest, inputs.ContestChange(frozen=False)).state == "open"


def test_no_kit_hands_out_a_file_that_has_since_been_made_private(offering, tmp_path):
    write(secret := tmp_path / "fog/maps/final.txt", "3")
    contest = new_contest(offering(), map="maps/final.txt")
    assert b"fog/maps/final.txt" in games.kit(offering({"fog": []}, target=2), contest)[1]
    secret.rename(tmp_path / "fog/private/final.txt")
    with pytest.raises(Conflict, match="until the organiser starts a new edition"):
        games.kit(visit := offering({"fog": []}), contest)
    move_on(visit, contest, rules={"map": "private/final.txt"})
    assert b"final.txt" not in games.kit(visit, contest)[1]


def test_a_slip_in_a_private_rule_is_refused_at_once_with_the_games_own_line(offering):
    with pytest.raises(InputError, match=r"\(game.py, line 21\).*: 'private/finl.txt'"):
        new_contest(offering(), map="private/finl.txt")


def test_a_bot_that_one_edition_failed_is_checked_again_by_the_next(offering):
    contest = new_contest(visit := offering(), "Ada")
    passes(visit, entries.submit(visit, 1, "second.sh", b"").id)
    move_on(offering(target=2), contest)
    passes(visit, 2, edition=2, passed=False)
    assert people.get(visit, 1).active_version is None  # the first has not passed here either
    move_on(offering(target=3), contest)
    assert [each.state for each in entries.versions(visit, 1)] == ["queued", "passed"]
    passes(visit, 2, edition=3)
    assert people.get(visit, 1).active_version == 2


async def test_a_match_that_outlasts_its_edition_counts_in_no_ladder(offering):
    contest = new_contest(visit := offering(), "Ada", "Bob")
    with visit.database.reading() as connection:
        before, field = (
            stored_contests.find(connection, contest),
            uploads.active(connection, contest),
        )
    jobs = Jobs(Store(visit.database), hosts := Hosts(), hosts, hosts, visit.site.options)
    await jobs.rate(before, field)
    move_on(offering(target=2), contest)
    await jobs.rate(before, field)
    assert [standings.current(visit, contest, edition=n).shown.matches for n in (1, 2)] == [1, 0]


async def test_a_new_edition_passes_a_stored_bot_that_would_be_refused_as_a_new_one(offering):
    contest = new_contest(visit := offering())
    entrant = people.invite(visit, contest, inputs.NewEntrant(name="Ada")).entrant
    data = zipped({"ada.sh": guesser(1), "old.py": "def choose_move(view): return 1"})
    stored, store = pack_upload("ada.zip", data), Store(visit.database)
    store.add_bundle(stored.digest, stored.data)
    upload = entries.submit(visit, entrant.id, "ada.zip", data).id
    found = {"digest": stored.digest, "entry_point": EntryPoint("ada.sh", "wire")}
    with visit.database.writing() as connection:
        uploads.finish(connection, upload, passed=True, steps="[]", **found)
    move_on(visit := offering(target=2), contest)
    jobs = Jobs(store, machine := ScriptedMachine({}), machine, machine, visit.site.options)
    await jobs.check(await jobs.read(lambda each: stored_contests.find(each, contest)), upload)
    (player,) = await jobs.read(lambda each: uploads.active(each, contest))
    assert player.bot == BotRef("Ada", **found)


async def test_an_upload_keeps_the_entry_point_that_its_admission_found(offering):
    class Finding(ScriptedMachine):
        async def admit(self, bundle, terms):
            return replace(await super().admit(bundle, terms), entry_point=found)

    found, contest = EntryPoint("ada.sh", "wire"), new_contest(visit := offering())
    entrant = people.invite(visit, contest, inputs.NewEntrant(name="Ada")).entrant
    upload = entries.submit(visit, entrant.id, "ada.zip", zipped({"ada.sh": guesser(1)})).id
    jobs = Jobs(Store(visit.database), machine := Finding({}), machine, machine, visit.site.options)
    await jobs.check(await jobs.read(lambda each: stored_contests.find(each, contest)), upload)
    (player,) = await jobs.read(lambda each: uploads.active(each, contest))
    assert player.bot.entry_point == found


def test_a_final_does_not_run_unasked_on_a_default_that_the_kit_shows(offering):
    visit = offering(kits={"fog": []})
    exposed, secret = (
        new_contest(visit, "A", "B"),
        new_contest(visit, "A", "B", map="private/final.txt"),
    )
    for contest in (exposed, secret):
        contests.change(visit, contest, inputs.ContestChange(frozen=True))
    with pytest.raises(Conflict, match="private rule map is at its default"):
        contests.start_final(visit, exposed, inputs.NewFinal())
    assert contests.start_final(visit, exposed, inputs.NewFinal(known_rules=True)).state == "final"
    assert contests.start_final(visit, secret, inputs.NewFinal()).state == "final"
