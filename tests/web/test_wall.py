"""The projector's wall: a whole class fits on one screen, and can be read from the back."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from botbout.contest import models
from botbout.contest.live_standings import LiveStandings
from botbout.contest.results.room import Screen
from botbout.model.records import Played
from botbout.pairing import make_schedule
from botbout.web.rendering import render_part
from botbout.web.slides import slide_of
from tests.browser import broken_words
from tests.helpers import wait_until
from tests.sweeps import slow
from tests.web.sites import shell_source

_HIDDEN_OR_CUT = """() => [...document.querySelectorAll(".page")].flatMap((page) => {
    const room = page.firstElementChild.getBoundingClientRect();
    return [...page.querySelectorAll("tbody tr, .tie")].filter((each) => {
        const box = each.getBoundingClientRect();
        return box.bottom > Math.min(room.bottom, innerHeight) + 1 || box.right > room.right + 1;
    }).map((each) => each.textContent);
})"""
_LEGIBLE = """(names) => names.map((name) => [...name.children].map((part) => {
    const right = (each) => each.getBoundingClientRect().right;
    const edge = Math.min(right(part), right(name.closest(".name"))) + 1;
    const range = new Range();
    range.selectNodeContents(part);
    const room = right(range) > edge ? edge - parseFloat(getComputedStyle(part).fontSize) : edge;
    while (right(range) > room && range.toString()) {
        range.setEnd(part.firstChild, range.toString().length - 1);
    }
    return range.toString();
}).join(""))"""


def screen_of(bots, form="round-robin", seats=2, stages=0, state="open", join_url=None):
    """As if bots with long names had played so many stages, the lower number always winning."""
    names = [f"Team {n} " + "of the Extraordinarily Long Name " * (n % 3) for n in range(bots)]
    schedule = make_schedule(form, bots, seats=seats, dealt=False, repeats=1, seed="s")
    number = 0
    for _ in range(stages):
        for pairing in schedule.next_stage() or ():
            ranks = tuple(sorted(pairing.seats).index(bot) + 1 for bot in pairing.seats)
            number += 1
            schedule.record(Played(number, pairing.seats, ranks, (0,) * seats, (False,) * seats))
    if form == "knockout":
        schedule.next_stage()
    record = {"played": 300, "wins": 100, "draws": 100, "losses": 100, "disqualified": False}
    record |= {"forfeits": 0, "score_difference": 7}
    rows = [models.Standing(entrant=n, rank=n + 1, bot=names[n], **record) for n in range(bots)]
    terms = SimpleNamespace(seats=seats, by_score=False)
    contest = SimpleNamespace(
        id=1, name="Cup", format=form, terms=terms, frozen_by=[], deadline=None
    )
    shown = models.Standings.model_construct(
        stage="ladder", state=state, matches=1, verdict=None, standings=rows
    )
    event = SimpleNamespace(format=form)
    live = LiveStandings(contest, shown, list(range(bots)), names, None, schedule.rounds(), event)
    return Screen(contest, live, {n: bots - n for n in range(bots)}, "", [], join_url, None, {0})


def draw(page, screen):
    drawn = render_part(
        "screen.html", screen=screen, slide=slide_of(screen), bot_link=None, announcements=[]
    )
    page.locator(".screen").evaluate("(screen, html) => { screen.innerHTML = html; }", str(drawn))


def every_bot_is_on_a_page_and_every_page_fits_the_screen(page):
    tables = [screen_of(bots) for bots in (2, 13, 24, 60, 61, 130)]
    tables += [screen_of(60, join_url="http://example.org/join/a"), screen_of(60, state="finished")]
    tables += [swiss := screen_of(45, "swiss"), level := screen_of(9, "swiss", state="finished")]
    for row in swiss.live.shown.standings + level.live.shown.standings:
        row.rank, row.points, row.buchholz = 1, 12.25, 96
    brackets = [
        screen_of(bots, "knockout", seats) for bots, seats in ((2, 2), (17, 2), (60, 2), (60, 4))
    ]
    later = [screen_of(60, "knockout", stages=stages) for stages in (1, 3)]
    later += [screen_of(60, "knockout", seats, 9, "finished") for seats in (2, 4)]
    for screen in tables + brackets + later:
        draw(page, screen)
        assert page.evaluate(_HIDDEN_OR_CUT) == []
        assert page.evaluate("document.querySelector('.middle').offsetHeight / innerHeight") > 0.45
        named = set(page.locator(".page .name bdi").all_text_contents())
        assert named == set(screen.live.names) or (screen in later and named)


def byes_level_records_and_cut_names_are_explained(page):
    screen = screen_of(11, "knockout")
    screen.live.names[3] = "The Unbelievably Explosive Dynamite Squad B"
    screen.live.names[4] = "The Unbelievably Explosive Dynamite Squad A"
    draw(page, screen)
    expect(page.get_by_text("Bye", exact=True).filter(visible=True)).to_have_count(5)
    start, end = page.locator("bdi", has_text="Squad B").locator("span").all()
    assert start.evaluate("(span) => span.scrollWidth > span.clientWidth")
    expect(end).to_have_text("B")
    expect(end).to_be_in_viewport(ratio=0.99)

    swiss = screen_of(5, "swiss", stages=1)
    for row in swiss.live.shown.standings:
        row.points, row.buchholz = 1, 0
    draw(page, swiss)
    expect(page.locator("td.figure", has_text="*")).to_have_count(1)
    expect(page.locator(".page .caption")).to_contain_text("opponents' points. * Had a bye")

    draw(page, screen_of(5, state="finished"))
    expect(page.locator(".podium li", has_text="House bot")).to_have_id("place-0")
    expect(page.locator(".champion")).to_contain_text("Score difference +7")
    by_points = screen_of(3, state="finished")
    for row, wins, points in zip(by_points.live.shown.standings, (2, 1, 1), (2, 2, 1), strict=True):
        row.wins, row.points = wins, points
    draw(page, by_points)
    expect(page.locator(".podium li", has_text="Score difference")).to_have_count(2)
    expect(page.locator(".champion")).to_contain_text("Score difference")
    for host, warnings in (("127.0.0.1:8000", 1), ("localhost", 1), ("localhost.example.org", 0)):
        draw(page, screen_of(5, join_url=f"http://{host}/join/a"))
        expect(page.get_by_text("Only this computer")).to_have_count(warnings)


def named(screen, names):
    for row, name in zip(screen.live.shown.standings, names, strict=False):
        row.bot = screen.live.names[row.entrant] = name
    return screen


def names_are_cut_after_what_tells_them_apart_and_never_broken_in_a_word(page):
    school = "The Royal Grammar School of Newcastle upon Tyne, Year Ten"
    names = [f"{school} {team} of the Computing Club {n}" for team in ("Red", "Blue") for n in "12"]
    for screen in (screen_of(60), screen_of(16, "knockout")):
        draw(page, named(screen, names))
        read = page.locator(".name bdi", has_text="Royal").evaluate_all(_LEGIBLE)
        assert sorted((text[:3], "Red" in text, "Blu" in text, text[-1]) for text in read) == [
            ("The", is_red, not is_red, n) for is_red in (False, True) for n in "12"
        ]
    screen = screen_of(4, "knockout", stages=2, state="finished")
    screen.live.shown.standings[3].rank = 3
    draw(page, named(screen, ["Schwarzeneggermania", "Counterrevolution", "Oversimplifications"]))
    assert broken_words(page, ".podium h2") == []


def the_latest_results_have_every_seat(page):
    seats = [SimpleNamespace(bot=f"Bot {n}", rank=n, score=-n, fault=None) for n in (3, 1, 4, 2)]
    draw(page, screen_of(20, seats=4)._replace(latest=[SimpleNamespace(seats=seats)] * 4))
    sides = page.locator(".latest .tie").last.locator(".side")
    expect(sides).to_have_text(["1stBot 1 −1", "2ndBot 2 −2", "3rdBot 3 −3", "4thBot 4 −4"])
    expect(sides.last).to_be_in_viewport(ratio=0.99)
    assert page.evaluate(_HIDDEN_OR_CUT) == []


def a_disqualified_winner_is_named_beside_the_champion_and_struck_out_in_the_bracket(page):
    screen = named(screen_of(4, "knockout", stages=2, state="finished"), ["Ada", "Bob"])
    screen.live.shown.standings[0].disqualified = True
    draw(page, screen)
    expect(page.locator(".champion h2")).to_have_text("Bob")
    expect(page.locator(".champion")).to_contain_text("2nd in play. Ada is disqualified.")
    expect(page.locator(".side.out .name")).to_have_text(["Ada", "Ada"])
    expect(page.get_by_text("struck out: disqualified").filter(visible=True)).to_have_count(2)


def pages_turn_and_come_round_again(page):
    draw(page, screen_of(61))
    for shown, away in ((0, 60), (60, 0), (0, 60)):
        expect(page.locator(f"#entrant-{shown}")).to_be_in_viewport()
        expect(page.locator(f"#entrant-{away}")).not_to_be_in_viewport()
        page.clock.fast_forward(10_000)


def a_click_outlasts_a_redraw_that_moves_its_row(site, page):
    contest = site.contest()
    bots = [site.house_bot(contest, shell_source(move), f"{move}.sh") for move in "PR"]
    wait_until(lambda: site.get(f"/contests/{contest}/standings")["matches"])
    page.add_init_script("""
        const { addEventListener: listen } = EventSource.prototype;
        EventSource.prototype.addEventListener = function (name, then) {
            listen.call(this, name, (event) => { then(event); window.heard = event.data; });
        };""")
    page.goto(f"{site.url}/contests/{contest}/projector")
    page.get_by_role("link", name="R", exact=True).hover()
    page.mouse.down()
    site.call("DELETE", f"/entrants/{bots[0]}")
    wait_until(lambda: " 1 bot," in (page.evaluate("window.heard") or ""))
    page.mouse.up()
    page.wait_for_url(f"**/entrants/{bots[1]}")


@pytest.mark.parametrize(("width", "height"), [(1280, 720), slow(1920, 1080)])
def test_a_whole_class_is_shown_on_the_wall(site, page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.clock.install(time=0)
    page.clock.pause_at(3600)  # or a busy machine would outlast the longest press
    a_click_outlasts_a_redraw_that_moves_its_row(site, page)
    page.emulate_media(reduced_motion="reduce")
    page.route("**/live", lambda route: None)  # no news replaces what the test draws
    page.goto(f"{site.url}/contests/{site.contest()}/projector")
    page.route("**/projector", lambda route: route.abort())
    every_bot_is_on_a_page_and_every_page_fits_the_screen(page)
    byes_level_records_and_cut_names_are_explained(page)
    names_are_cut_after_what_tells_them_apart_and_never_broken_in_a_word(page)
    the_latest_results_have_every_seat(page)
    a_disqualified_winner_is_named_beside_the_champion_and_struck_out_in_the_bracket(page)
    pages_turn_and_come_round_again(page)
    page.unroute_all(behavior="ignoreErrors")
