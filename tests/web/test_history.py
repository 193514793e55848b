"""What a ladder remembers: versions, rivals and filtered lists. The tests stage its matches."""

import html
import re
from functools import partial
from random import Random
from types import SimpleNamespace

import pytest
import sqlalchemy as sa
from msgspec.structs import replace

from benchmarks.direct_client import get
from botbout.contest import contests, inputs, live_standings
from botbout.contest.access import Site, Visit
from botbout.contest.options import Options
from botbout.contest.people import people
from botbout.contest.rating_book import RatingBook
from botbout.contest.results import standings
from botbout.model.records import Fault, GameRef
from botbout.store import contest_matches, editions, entrants, open_database, uploads
from botbout.store import contests as stored_contests
from botbout.store.ladders import LadderKey
from botbout.store.site_tables import ladders, ratings
from botbout.store.tokens import ORGANISER
from botbout.web.app import make_app
from tests.store.examples import finished_match
from tests.sweeps import slow
from tests.web.sites import shell_source


class Stage:
    """A contest with no engine. Its entrants are numbered from 1, and each has one version."""

    def __init__(self, visit, size, **fields):
        self.visit, self.database = visit, visit.database
        self.ask = partial(get, make_app(visit.site))
        contests.create(visit, inputs.NewContest(name="Cup", **fields))
        for number in range(1, size + 1):
            with self.database.writing() as connection:
                entrants.add(connection, 1, f"<b>Team {number}", house=False)
            self.upload(number)
        self.book = RatingBook(LadderKey(1, 1), self.contest.terms)

    @property
    def contest(self):
        return self.visit.read_contest(1)

    def upload(self, entrant, passed=True):
        with self.database.writing() as connection:
            stored_contests.change(connection, 1)
            version = len(uploads.of_entrant(connection, entrant)) + 1
            upload = uploads.add(connection, entrant, version, "bot.sh", b"")
            outcome = {
                "passed": passed,
                "digest": "d",
                "edition": self.book.ladder.edition if version > 1 else 1,
            }
            uploads.finish(connection, upload.id, steps="[]", **outcome)

    def play(self, *matches, forfeit=None, then=lambda: None):
        """Each is a rank by entrant."""
        with self.database.writing() as connection:
            stored_contests.change(connection, 1)
            field = {each.entrant: each for each in uploads.active(connection, 1)}
            for ranks in matches:
                result = finished_match(1)[2]
                seats = [
                    replace(
                        result.seats[0],
                        rank=rank,
                        fault=Fault("crash", 1, "") if who == forfeit else None,
                    )
                    for who, rank in ranks.items()
                ]
                table = [field[who] for who in ranks]
                contest_matches.add_ladder_match(connection, 1, table, replace(result, seats=seats))
                self.book.store(connection)
            then()

    def get(self, path):
        return self.ask(f"/api{path}").raise_for_status().json()

    def page(self, path):
        return self.ask(path).raise_for_status().text

    def rows(self):
        return {row["entrant"]: row for row in self.get("/contests/1/standings")["standings"]}


@pytest.fixture
def stage(tmp_path, request):
    url = (
        request.getfixturevalue("database_url") if "database_url" in request.fixturenames else None
    )
    with open_database(tmp_path, url, create=True) as database:
        games = {name: GameRef(name) for name in ("dynamite", "highest-card")}
        engine = SimpleNamespace(sandbox="full", runtimes=[])
        visit = Visit(Site(database, Options(data=str(tmp_path), games=games), engine), ORGANISER)
        yield lambda size, **fields: Stage(visit, size, **fields)


def beats(winner, loser, times=1):
    return [{winner: 1, loser: 2}] * times


def record(row):
    return row["wins"], row["draws"], row["losses"]


def test_a_new_upload_keeps_the_leaders_place_and_everyones_past(stage):
    cup = stage(3)
    cup.play(*beats(1, 2, 30), *beats(1, 3, 30), *beats(2, 3, 3))
    before = cup.rows()
    cup.upload(1, passed=False)
    cup.upload(1)
    now = cup.rows()
    assert (now[1]["rank"], now[1]["rating"]) == (1, before[1]["rating"])
    assert (before[1]["provisional"], now[1]["provisional"], now[1]["version"]) == (False, True, 3)
    assert now[1]["rating_low"] < before[1]["rating_low"] - 100
    assert [record(now[each]) for each in (1, 2, 3)] == [(0, 0, 0), (3, 0, 30), (0, 0, 33)]
    first, third = cup.get("/entrants/1/versions")
    assert (first["number"], record(first), first["rating"]) == (1, (60, 0, 0), before[1]["rating"])
    assert (third["number"], third["rating_high"]) == (3, now[1]["rating_high"])
    row = re.search(r'<tr class="leader" id="entrant-1">.*?</tr>', cup.page("/contests/1"), re.S)[0]
    assert "Provisional" in row and "<span>1</span>" in row


@pytest.mark.parametrize(
    ("wins", "losses", "sentence"),
    [
        (2, 0, "It is too early to say whether version 2 is better than version 1."),
        (55, 5, "Version 2 is better than version 1: it is rated"),
        (5, 55, "Version 2 is worse than version 1: it is rated"),
        (32, 28, "The ladder can't tell whether version 2 is better than version 1: it is rated"),
    ],
)
def test_the_page_says_whether_the_newest_version_is_better(stage, wins, losses, sentence):
    cup = stage(2)
    cup.play(*beats(1, 2, 15), *beats(2, 1, 15))
    assert 'id="progress"' not in cup.page("/entrants/1")
    cup.upload(1)
    cup.play(*beats(1, 2, wins), *beats(2, 1, losses))
    page = html.unescape(cup.page("/entrants/1"))
    assert sentence in page
    old, new = map(float, re.findall(r'<circle[^>]* cy="([\d.]+)%"', page))
    assert (new < old) == (wins > losses)


@pytest.mark.parametrize(
    ("seats", "database_url"),
    [(2, "sqlite"), (3, "sqlite"), slow(2, "postgresql"), slow(3, "postgresql")],
    indirect=["database_url"],
)
def test_each_count_leads_to_exactly_its_matches(stage, seats, database_url):
    cup, chance = stage(4, **({"game": "highest-card"} if seats == 3 else {})), Random(seats)
    for turn in range(4):
        tables = [chance.sample(range(1, 5), seats) for _ in range(10)]
        scores = [{who: chance.randrange(3) for who in table} for table in tables]
        cup.play(
            *(
                {who: 1 + sum(s > own for s in each.values()) for who, own in each.items()}
                for each in scores
            ),
            forfeit=turn,
        )
        cup.upload(turn // 2 + 1) if turn < 3 else people.remove(cup.visit, 4)
    every = cup.get("/contests/1/ladder/matches")
    pages = cup.page("/entrants/1") + cup.page("/entrants/1/record?version=2")
    links = set(
        re.findall(
            r'<a href="([^"]+)" aria-label="(\d+) (?:won|drawn|lost|played|forfeited)"', pages
        )
    )
    assert len(links) > 20 and "&lt;b&gt;Team 2" in pages and "<b>Team" not in pages

    def fits(match, result=None, version=None, opponent=None, forfeits=None, entrant=None):
        seated = {str(seat["entrant"]): seat for seat in match["seats"]}
        if not (own := seated.pop(entrant, None)) or opponent not in (None, *seated):
            return False
        lead = (
            min(seat["rank"] for who, seat in seated.items() if opponent in (None, who))
            - own["rank"]
        )
        ended = "won" if lead > 0 else "lost" if lead else "drawn"
        is_its = version in (None, str(own["version"])) and (own["fault"] or not forfeits)
        return is_its and result in (None, ended)

    for address, count in links:
        address = html.unescape(address)
        wanted = dict(re.findall(r"(\w+)=(\w+)", address))
        ids = [match["id"] for match in every if fits(match, **wanted)]
        page = cup.page(address)
        assert list(map(int, re.findall(r'<tr id="ladder-(\d+)"', page))) == ids, address
        assert len(ids) == int(count), address
        if result := wanted.get("result"):
            assert re.findall(r'"tag ended[^>]*>(\w+)', page) == [result.title()] * len(ids)


def test_older_matches_keep_the_filter(stage):
    cup = stage(2)
    cup.play(*(beats(1, 2, 11) + beats(2, 1)) * 5)
    first = cup.page("/contests/1/ladder/matches?entrant=1&result=won&version=")
    older = html.unescape(re.search(r'href="(\?before=[^"]+)"', first)[1])
    assert cup.page(f"/contests/1/ladder/matches{older}").count(">Won<") - 1 == 5  # and its option


@pytest.mark.parametrize(
    "query", ["result=won", "entrant=1&result=tied", "entrant=1&opponent=1", "entrant=1&version=0"]
)
def test_a_filter_that_makes_no_sense_is_refused(stage, query):
    assert stage(2).ask(f"/api/contests/1/ladder/matches?{query}").status_code in (400, 422)


def test_each_edition_has_its_own_history(stage):
    cup = stage(2)
    cup.play(*beats(1, 2, 3))
    with cup.database.writing() as connection:
        editions.begin(connection, cup.contest, cup.contest.terms, {})
        for upload in (1, 2):
            uploads.finish(connection, upload, passed=True, digest="d", steps="[]", edition=2)
    cup.book = RatingBook(LadderKey(1, 2), cup.contest.terms)
    assert cup.get("/entrants/1/versions")[0]["rating"] == 1500
    cup.play(*beats(2, 1))
    for query, wins, losses in (("", 0, 1), ("edition=1", 3, 0)):
        assert [record(each) for each in cup.get(f"/entrants/1/versions?{query}")] == [
            (wins, 0, losses)
        ]
        assert (
            len(cup.get(f"/contests/1/ladder/matches?entrant=1&opponent=2&{query}"))
            == wins + losses
        )


def test_a_long_ladder_has_pages_and_the_api_has_all_of_it(stage):
    cup = stage(size := live_standings.PAGE + 2)
    cup.play(*beats(size, 1))
    first, second = (cup.page(f"/contests/1?page={page}") for page in (1, 99))
    shown = re.findall(r'id="entrant-(\d+)"', first + second)
    assert list(map(int, shown)) == list(cup.rows()) == [size, *range(1, size)]
    assert f"{size} bots" in second and 'data-live="/contests/1/live?page=2"' in second
    assert 'href="/contests/1?page=2"' in first


def test_a_match_whose_write_failed_is_not_rated(stage):
    cup = stage(2)
    cup.play(*beats(1, 2))
    with pytest.raises(ZeroDivisionError):
        cup.play(*beats(1, 2), then=lambda: 1 / 0)
    cup.play(*beats(2, 1))
    assert [(record(row), row["rating"]) for row in cup.rows().values()] == [((1, 0, 1), 1500)] * 2


def test_the_projector_knows_the_ratings_before_the_latest_matches(stage):
    cup = stage(3)
    cup.play(*beats(1, 2))
    then = {who: row["rating"] for who, row in cup.rows().items() if row["played"]}
    cup.upload(2)
    cup.play(*beats(2, 1, 2), *beats(3, 2))
    assert standings.ladder_ratings(cup.visit, cup.contest, without_latest=3) == then


def test_ratings_are_erased_with_their_entrant_and_their_contest(stage):
    cup = stage(3)
    cup.play(*beats(1, 2), *beats(1, 3))
    people.remove(cup.visit, 3)
    cup.play(*beats(1, 2))
    assert record(cup.rows()[1]) == (3, 0, 0)
    assert cup.ask("/api/entrants/3/versions").status_code == 404
    with cup.database.reading() as connection:
        assert set(connection.scalars(sa.select(ratings.c.entrant_id))) == {1, 2}
        contests.delete(cup.visit, 1)
        assert [connection.execute(each.select()).all() for each in (ratings, ladders)] == [[], []]


def test_a_hidden_contest_hides_its_history(stage):
    cup = stage(1)
    contests.change(cup.visit, 1, inputs.ContestChange(hidden=True))
    for path in ("/api/entrants/1/versions", "/entrants/1/record"):
        assert cup.ask(path).status_code == 404


def test_practice_and_a_final_are_filtered_alike(site):
    contest = site.contest()
    site.upload(ada := site.invite(contest), shell_source("P"))
    rock, scissors = (site.house_bot(contest, shell_source(move), f"{move}.sh") for move in "RS")
    for opponent in (rock, scissors):
        site.practice(contest, ada, opponent)
    site.final(contest)
    for stage in ("practice", "final"):
        for query, met in (
            ("result=won", [rock]),
            ("result=lost&version=1", [scissors]),
            (f"opponent={rock}", [rock]),
            (f"opponent={rock}&result=lost", []),
            ("version=2", []),
        ):
            found = site.get(f"/contests/{contest}/{stage}/matches?entrant={ada.id}&{query}")
            seats = [seat["entrant"] for match in found for seat in match["seats"]]
            assert [each for each in seats if each != ada.id] == met, (stage, query)
    with site.browser() as browser:
        assert 'result=won" aria-label="1 won"' in browser.get(f"/entrants/{ada.id}").text
