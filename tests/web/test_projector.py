"""The projector: staying up to date, an address to join at, a match, and a reveal."""

import re

from playwright.sync_api import expect

from botbout.contest.results.reveals import _place_steps
from tests.helpers import wait_until
from tests.web.acting import click, confirm, manage, yes
from tests.web.network import network_to
from tests.web.sites import shell_source
from tests.web.test_reveal import new_class

JOIN = "*[@class='card join']"


def test_sixty_places_take_fifteen_steps_and_a_tie_takes_one():
    assert [step.shown for step in _place_steps(list(range(1, 61)))] == [
        10,
        20,
        30,
        40,
        *range(50, 61),
    ]
    assert [step.shown for step in _place_steps([1, 2, 3, 3, 5])] == [1, 3, 4, 5]


def a_projector_shows_a_new_title_and_says_when_its_stream_falls_silent(site, page):
    contest = site.contest()
    offline = page.locator("[data-offline]")
    with network_to(site) as network:
        page.goto(f"{network.url}/contests/{contest}/projector")
        site.call("PATCH", f"/contests/{contest}", json={"name": "Plate"})
        expect(page.locator("h1")).to_have_text("Plate")
        expect(page).to_have_title("Projector · Plate")
        network.flowing.clear()
        wait_until(lambda: page.clock.fast_forward(13_000) or offline.is_visible())
        network.flowing.set()
        page.clock.fast_forward(5000)
        expect(offline).to_be_hidden()
        site.call("PATCH", f"/contests/{contest}", json={"hidden": True})
        page.clock.fast_forward(13_000)
        expect(page.get_by_text("the organiser has hidden it")).to_be_visible()


def a_projector_that_is_refused_a_stream_stays_up_to_date(site, page):
    contest = site.contest()
    page.route("**/live", lambda route: route.fulfill(status=429))
    with page.expect_response(lambda response: response.request.resource_type == "fetch") as poll:
        page.goto(f"{site.url}/contests/{contest}/projector")
    poll.value.body()
    site.freeze(contest)
    page.clock.fast_forward(5000)
    expect(page.locator("main")).to_contain_text("Entries frozen")
    expect(page.locator("[data-offline]")).to_be_hidden()

    page.route("**/projector", lambda route: route.abort())
    page.clock.fast_forward(5000)
    expect(page.locator("[data-offline]")).to_be_visible()


def test_a_projector_keeps_up_over_a_poor_network(site, page):
    page.clock.install()
    a_projector_shows_a_new_title_and_says_when_its_stream_falls_silent(site, page)
    a_projector_that_is_refused_a_stream_stays_up_to_date(site, page)


def any_match_is_put_on_the_projector_without_its_logs(site, page):
    contest = site.contest()
    ada = site.invite(contest, "Ada")
    site.upload(ada, shell_source("P"))
    house = site.house_bot(contest, shell_source("R"))
    wait_until(lambda: site.get(f"/contests/{contest}/standings")["matches"] > 1)
    screen = site.http.get(path := f"/contests/{contest}/projector").text
    assert re.search(r"Latest results.*?won.*?Ada.*?>5<", screen, re.DOTALL)

    page.goto(site.url + path)
    with site.browser(site.token) as organiser:
        match = site.get(f"/contests/{contest}/ladder/matches")[0]["id"]
        assert organiser.submit(path, {"stage": "ladder", "match": match}).status_code == 303
        expect(page.locator(".show")).to_be_visible()
        click(page, "Skip to the end")
        expect(page.locator(".show h1")).to_have_text("Ada wins")

        practice = site.practice(contest, ada, house)["id"]
        organiser.submit(path, {"stage": "practice", "match": practice})
        expect(page.locator(".show")).to_have_count(0)
        assert site.http.get(f"{path}/match").status_code == 404
        seen = organiser.get(f"{path}/match")
        assert (seen.json()["rounds"], "LOG-OF-SEAT" in seen.text) == (5, False)
        own_page = organiser.get(f"/contests/{contest}/practice/matches/{practice}")
        assert "LOG-OF-SEAT" in own_page.text
        assert organiser.submit(path, {"stage": "final", "match": 1}).status_code == 404


NEVER_ANSWER_A_STEP = """() => {
  const send = fetch;
  window.fetch = (address, options) => {
    const answer = send(address, options);
    return address.includes("/reveal") ? new Promise(() => {}) : answer;
  };
}"""
# A step is only noted, and a copy of the page comes only when the test says so.
PRETEND_TO_STEP = """() => {
  Object.assign(window, { steps: [], copies: [] });
  window.fetch = async (address) => {
    if (!address.includes("/reveal")) return new Promise((...ends) => copies.push(ends));
    steps.push(address.split("&").pop());
    return { type: "opaqueredirect", text: async () => "" };
  };
}"""


def no_step_is_sent_until_the_last_one_is_shown(page):
    with page.context.new_page() as tab:
        tab.goto(page.url)
        tab.evaluate(PRETEND_TO_STEP)
        tab.keyboard.press("ArrowLeft")
        tab.keyboard.press("ArrowLeft")
        tab.evaluate("() => copies.forEach(([, fail]) => fail())")
        tab.keyboard.press("ArrowRight")
        yes(tab).click()
        assert tab.evaluate("steps") == ["shown=0"]


def a_knockout_is_revealed_to_a_room_by_the_organisers_keys(site, page, browser):
    contest, _ = new_class(site, format="knockout")
    site.freeze(contest)
    manage(site, page, contest)
    page.get_by_label("Its results").select_option("rounds")
    confirm(page, "Run the final")
    expect(page.locator("#room")).to_contain_text("Revealed so far: 0 of 2 rounds")
    with browser.new_context() as context:
        for each in (page, stranger := context.new_page()):
            each.goto(f"{site.url}/contests/{contest}/projector")
            expect(each.locator(".bracket h3")).to_have_text(["Semi-finals", "Final"])
            expect(each.locator(".won")).to_have_count(0)
        page.get_by_label("A match of the next round").focus()
        page.evaluate(NEVER_ANSWER_A_STEP)  # later presses must not wait for it
        page.keyboard.press("ArrowRight")
        for each in (page, stranger):
            expect(each.locator(".won")).to_have_count(2)
        no_step_is_sent_until_the_last_one_is_shown(page)

        page.clock.install()
        click(page, "Play it")
        expect(page.locator(".show .score")).to_have_text(["0", "0"])
        expect(page.locator(".show .result")).to_be_empty()
        page.clock.run_for(30_000)
        expect(page.locator(".show h1")).to_have_text("Ada wins")
        expect(stranger.locator(".show, [data-match]")).to_have_count(0)

        page.keyboard.press("PageDown")
        yes(page).click()
        for each in (page, stranger):
            expect(each.locator(".champion h2")).to_have_text("Ada")
            expect(each.locator(".podium li")).to_have_count(4)  # two share third place
        expect(page.locator(".show")).to_have_count(0)


def test_an_organiser_runs_the_room(site, page, browser):
    any_match_is_put_on_the_projector_without_its_logs(site, page)
    a_knockout_is_revealed_to_a_room_by_the_organisers_keys(site, page, browser)


def test_the_address_to_join_at_is_the_organisers_to_show_and_ends_when_hidden(site, contest, tab):
    tab.open(projector := f"/contests/{contest}/projector")
    tab.press("Show an address to join at")
    tab.open(projector)
    assert tab.page.find(f".//{JOIN}//svg") is not None
    address = "http://" + tab.text(f"{JOIN}//p")
    code = address.rpartition("/")[2]
    assert code not in site.http.get(projector).text

    with site.browser() as pupil:
        form, _, token = pupil.get(f"/join/{code.upper()}").headers["location"].partition("#")
        joined = pupil.post(form, data={"name": "Ada", "token": token}, follow_redirects=True)
        assert "Write my bot" in joined.text
    assert site.ask("GET", f"/contests/{contest}/projector", code).status_code == 403

    tab.press("Hide the address to join at")
    tab.open(projector)
    assert tab.page.find(f".//{JOIN}") is None
    assert site.http.get(address).status_code == 404
    assert site.ask("GET", "/me", code).status_code == 401
    for method, path, fields in [
        ("DELETE", "/link", None),
        ("POST", "/link", None),
        ("PATCH", "", {"frozen": True}),
    ]:
        shown = site.call("PATCH", f"/contests/{contest}/projector", json={"join": True})
        site.call(method, f"/contests/{contest}{path}", json=fields)
        assert site.http.get(shown["join_url"]).status_code == 404
