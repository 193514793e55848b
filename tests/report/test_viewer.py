"""The viewer in Chromium. Each test is one sitting, whose steps are the functions before it."""

import json

import msgspec
import pytest
from playwright.sync_api import expect

from botbout.games.registry import load_game
from botbout.report import STATIC, make_environment
from botbout.tournament.audit import positions_of
from tests.games.drawn import game_drawing
from tests.games.playing import ROOT
from tests.report.stored import replays, report, store
from tests.report.test_pages import open_match
from tests.report.test_shared_parts import data_of_two_crashes

LIGHT_CYCLES = str(ROOT / "examples/light_cycles.py")
GAMES = {
    "dynamite": (2, {"target": 60, "dynamite": 9}),
    "rps": (2, {"rounds": 20}),
    "highest-card": (3, {"deals": 5}),
    LIGHT_CYCLES: (4, {}),
    "openspiel:othello": (2, {}),
    "openspiel:hearts": (4, {}),
}
_READ_BACKWARDS = """(text) => {
    const { picture, scores } = botbout.readPlay(JSON.parse(text));
    return [...scores.keys()].reverse().map((at) => structuredClone(picture(at))).reverse();
}"""
_PACE = """([gains, scoresMove]) => botbout.paceOf({
    scoresMove,
    scores: gains.reduce((rows, gain) => [...rows, [rows.at(-1)[0] + gain, 0]], [[0, 0]]),
})"""
PAGE = """
{% extends "base.html" %}
{% from "viewer.html" import viewer %}
{% block main %}{{ viewer(asset, data) }}{% endblock %}
"""


def flat(part):
    if isinstance(part, str):
        return {"type": "text", "items": part.lstrip("\n").split("\n")}
    if part["type"] == "grid":
        cells = [cell for row in part["rows"] for cell in row]
        return part | {"rows": len(part["rows"]), "items": cells}
    return part if part["type"] == "meter" else {"items": []} | part


def the_viewer_has_the_games_own_picture_of_every_position_and_it_fits(page, tmp_path, game):
    bots, rules = GAMES[game]
    played, *_ = store(tmp_path, bots, game, rules)
    report(tmp_path)
    open_match(page, tmp_path)
    drawn = [each.picture for each in positions_of(load_game(game), played.replay)]
    expected = [
        [
            flat(part)
            for part in (each["parts"] if isinstance(each, dict) and "parts" in each else [each])
        ]
        for each in msgspec.json.decode(msgspec.json.encode(drawn))
    ]
    assert page.evaluate(_READ_BACKWARDS, json.dumps(replays(tmp_path)[1])) == expected
    for width, height in ((360, 640), (1280, 720)):
        page.set_viewport_size({"width": width, "height": height})
        expect(page.get_by_role("button", name="Play")).to_be_in_viewport(ratio=1)
        areas = page.locator(".card").evaluate_all(
            "all => all.map(each => [each.offsetWidth * each.offsetHeight, each.className])"
        )
        assert max(areas)[1] == "card board"
        assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.locator(".chart").count() == (not game.startswith("openspiel"))


def a_games_text_stays_text_and_eight_seats_differ_in_shape_and_colour(page, tmp_path):
    picture = """
        text = "</pre></svg><img src=x onerror=alert(1)>"
        discs = [Cell(seat=seat, disc=True) for seat in range(8)]
        grid = Grid([discs, [Cell(text), Cell("constructor")] * 4], row_labels=[text, text])
        rest = [text, Row([Card(text), Token(text)], text), Meter(text, 1, 0), Caption(text, 7)]
        return Picture([grid, *rest] if self.round else [Caption("first")])
    """
    store(tmp_path, 8, game_drawing(tmp_path, picture), {"seats": 8})
    report(tmp_path)
    open_match(page, tmp_path)
    assert page.locator(".board").text_content().count("<img src=x") == 12
    assert page.locator("img").count() == 0
    shapes = page.locator(".cell .shape").evaluate_all(
        "all => all.map(each => each.getAttribute('d'))"
    )
    assert len(set(shapes)) == 8
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        fills = page.locator(".solid").evaluate_all("all => all.map(e => getComputedStyle(e).fill)")
        assert len(set(fills)) == 8
    page.get_by_role("slider").press("Home")
    expect(page.locator(".board")).to_have_text("first")
    expect(page.locator("output")).to_have_text("The start")


def the_viewer_works_under_a_strict_content_security_policy(page):
    template = make_environment().from_string(PAGE)
    html = template.render(data=data_of_two_crashes(), home="/", asset="/static/{}".format)
    headers = {"Content-Security-Policy": "default-src 'self'", "Content-Type": "text/html"}
    page.route("http://localhost/", lambda route: route.fulfill(body=html, headers=headers))
    page.route(
        "http://localhost/static/*",
        lambda route: route.fulfill(path=STATIC / route.request.url.rpartition("/")[2]),
    )
    page.goto("http://localhost/")
    expect(page.locator(".notice").first).to_contain_text('"ann"> forfeits in round 3')
    expect(page.locator("output")).to_have_text("Round 2 of 2")
    expect(page.locator(".chart polyline")).to_have_count(2)


def the_pace_slows_for_a_large_pot_and_for_the_finish(page):
    seconds = page.evaluate(_PACE, [[*[1] * 500, 0, 0, 0, 0, 5, *[1] * 500], True])
    slow = [at for at, each in enumerate(seconds) if each > 0.5]
    assert slow == [0, 502, 503, 504, 505, 1002, 1003, 1004, 1005]
    assert 40 < sum(seconds) < 60
    on_a_board = page.evaluate(_PACE, [[*[0] * 119, 1], False])
    assert min(on_a_board) == 0.75


def a_match_is_watched_from_its_start_with_no_word_of_its_end(page, tmp_path):
    bots = {"paper": lambda *_, chance: "P", "rock": lambda *_, chance: "R"}
    store(tmp_path, bots, rules={"rounds": 777})
    report(tmp_path)
    page.clock.install(time=0)
    page.clock.pause_at(60)
    page.goto((tmp_path / "public/tournament-1/match.html").as_uri() + "#1/watch")
    expect(page.locator(".score")).to_have_text(["0", "0"])
    page.clock.run_for(20_000)
    assert 100 < max(map(int, page.locator(".score").all_text_contents())) < 700
    assert "777" not in page.locator("main").inner_text() + page.title()
    expect(page.get_by_role("heading")).to_have_count(0)
    expect(page.locator(".board")).to_be_in_viewport(ratio=1)

    page.get_by_role("button", name="Pause").click()
    position = page.locator("output").text_content()
    page.clock.run_for(5000)
    assert page.locator("output").text_content() == position
    page.get_by_role("button", name="Play").click()
    page.clock.run_for(40_000)
    expect(page.get_by_role("heading")).to_have_text("paper wins")
    page.get_by_role("link", name="Close").click()
    expect(page.locator("output")).to_have_text("Round 777 of 777")
    page.get_by_role("link", name="Watch it from the start").click()
    expect(page.locator("output")).to_have_text("The start")


def test_each_kind_of_picture_is_shown_and_a_match_is_played_to_a_room(page, folder):
    for game in ("dynamite", "highest-card", LIGHT_CYCLES, "openspiel:othello"):
        the_viewer_has_the_games_own_picture_of_every_position_and_it_fits(page, folder(), game)
    a_games_text_stays_text_and_eight_seats_differ_in_shape_and_colour(page, folder())
    the_pace_slows_for_a_large_pot_and_for_the_finish(page)
    the_viewer_works_under_a_strict_content_security_policy(page)
    a_match_is_watched_from_its_start_with_no_word_of_its_end(page, folder())


@pytest.mark.slow
@pytest.mark.parametrize("game", ["rps", "openspiel:hearts"])
def test_the_other_games_pictures_are_shown(page, tmp_path, game):
    the_viewer_has_the_games_own_picture_of_every_position_and_it_fits(page, tmp_path, game)
