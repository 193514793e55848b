"""Live pages, links and forms, in Chromium. A test's steps are the functions before it."""

import re
from contextlib import contextmanager
from datetime import UTC, datetime

from playwright.sync_api import expect

from botbout.model.records import Fault
from tests.games.playing import cycling
from tests.report.stored import failing
from tests.web.acting import (
    click,
    confirm,
    file,
    follow,
    manage,
    open_as,
    upload,
)
from tests.web.sites import shell_source

PHONE = {"width": 360, "height": 740}


@contextmanager
def scripts_held(page, address):
    """Opens a page. Deferred scripts run in order, so holding the first holds them all."""
    held = []
    page.route("**/site*.js*", lambda route: held.append(route), times=1)
    with page.expect_request("**/site*.js*"):
        page.goto(address, wait_until="commit")
    yield held
    assert held
    page.unroute_all()  # with a route, nothing is cached


def the_new_contest_form_warns_of_a_past_deadline_and_keeps_what_was_typed(site, page):
    open_as(site, page, site.token, "/contests/new?game=rps")
    page.get_by_label("Name").fill("Earlier")
    page.get_by_label("Description").fill("Kept")
    page.get_by_label("Deadline").fill("2020-01-01T10:00")
    expect(page.get_by_text("That time has passed")).to_be_visible()
    follow(page, "Dynamite")
    expect(page.get_by_label("Name")).to_have_value("Earlier")


def what_is_typed_before_the_scripts_arrive_is_kept_and_leaves_no_draft_once_sent(site, page):
    with scripts_held(page, form := page.url) as held:
        page.get_by_label("Name").fill("Later")
        held[0].continue_()
    expect(page.get_by_label("Description")).to_have_value("Kept")
    expect(page.get_by_label("Name")).to_have_value("Later")

    with scripts_held(page, form):
        page.get_by_label("Name").fill("Last")
        click(page, "Create the contest")
    expect(page.locator("#status")).to_be_visible()
    assert site.get("/contests")[0]["name"] == "Last"
    page.goto(form)
    expect(page.get_by_label("Name")).to_have_value("")


def save(page):
    """Also waits for the next page's scripts, which run after it shows "Saved"."""
    with page.expect_event("load"):
        click(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Saved")


def settings_are_in_the_browsers_time_zone_and_undo_no_change_made_elsewhere(site, page):
    devtools = page.context.new_cdp_session(page)
    devtools.send("Emulation.setTimezoneOverride", {"timezoneId": "America/New_York"})
    path = f"/contests/{(contest := site.contest())}"
    site.call("PATCH", path, json={"deadline": "2090-01-15T12:00:30Z", "description": "a\nb"})
    manage(site, page, contest)
    expect(page.get_by_label("Deadline")).to_have_value("2090-01-15T07:00")
    newer = {"name": "Plate", "deadline": "2091-01-01T12:00:00Z", "description": "c"}
    site.call("PATCH", path, json=newer)
    page.get_by_label("Matches a pairing").fill("7")
    save(page)
    assert site.get(path).items() >= (newer | {"repeats": 7}).items()

    page.get_by_label("Deadline").fill("2099-07-15T07:00")
    save(page)
    expect(page.get_by_label("Deadline")).to_have_value("2099-07-15T07:00")
    assert site.get(path)["deadline"] == "2099-07-15T11:00:00Z"


def a_redraw_and_a_freeze_keep_what_the_organiser_chose(site, page):
    contest = site.contest()
    site.house_bot(contest, shell_source())
    people = [site.invite(contest, name) for name in ("Ada", "Grace")]
    site.upload(people[0], shell_source())
    manage(site, page, contest)
    page.get_by_label("Description").fill("Not saved")
    with site.engine_paused():
        site.send(people[1], shell_source("P"))
        click(page, "Freeze entries")
        page.get_by_label("with the house bots").uncheck()
        expect(page.get_by_label("without waiting")).to_be_visible()
    expect(page.get_by_label("without waiting")).to_be_hidden()
    expect(page.get_by_label("Description")).to_have_value("Not saved")
    expect(page.get_by_text("Not saved yet")).to_be_visible()
    save(page)
    expect(page.get_by_text("Not saved yet")).to_be_hidden()
    confirm(page, "Run the final")
    expect(page.locator(".league tbody th")).to_have_text(["Grace", "Ada"])

    site.finished(contest)
    site.call("PATCH", f"/entrants/{people[1].id}", json={"disqualified": True})
    expect(page.locator(".league tbody th").first).to_have_text("Grace Disqualified")
    expect(page.locator(".leader")).to_have_count(0)
    page.goto(f"{site.url}/contests/{contest}/manage")
    page.get_by_label("with the house bots").check()
    page.get_by_label("with the house bots").press("Enter")
    click(page, "Cancel")
    assert len(site.get(f"/contests/{contest}/standings")["standings"]) == 2
    confirm(page, "Run it again")
    expect(page.get_by_role("heading", name="Head to head")).to_be_visible()  # its last reload
    level = [f"{name} Score difference 0" for name in ("house", "Ada")]
    expect(page.locator("[data-live] .league tbody th")).to_have_text(level)
    expect(page.locator(".replaced tbody th")).to_have_text(["Grace Disqualified", "Ada"])


def a_refused_form_is_not_sent_again_by_a_reload_or_by_back(site, page):
    site.invite(contest := site.contest(), "Ada")
    page.goto(address := f"{site.url}/contests/{contest}/manage")
    methods = []
    page.on("request", lambda request: methods.append(request.method))
    page.get_by_label("Their name").fill("Ada")
    click(page, "Invite")
    expect(page.get_by_role("alert")).to_contain_text("is taken")
    page.wait_for_url(address)
    follow(page, "Rules")
    page.go_back()
    page.reload()
    expect(page.get_by_label("Their name")).to_have_value("Ada")
    assert methods.count("POST") == 1


def a_page_that_is_open_says_when_its_browser_was_signed_out(site, page):
    made = site.call("POST", "/organisers", json={"name": "Grace"})
    open_as(site, page, made["link"]["token"], f"/contests/{site.contest()}/manage")
    site.call("DELETE", f"/people/{made['person']['id']}")
    page.evaluate("site.refresh().then(() => null)")
    expect(page.get_by_role("status")).to_contain_text("This browser was signed out")
    expect(page.get_by_role("navigation")).to_have_text("Sign in")


def test_an_organiser_sets_up_a_contest_and_runs_its_final(site, page):
    the_new_contest_form_warns_of_a_past_deadline_and_keeps_what_was_typed(site, page)
    what_is_typed_before_the_scripts_arrive_is_kept_and_leaves_no_draft_once_sent(site, page)
    settings_are_in_the_browsers_time_zone_and_undo_no_change_made_elsewhere(site, page)
    a_redraw_and_a_freeze_keep_what_the_organiser_chose(site, page)
    a_refused_form_is_not_sent_again_by_a_reload_or_by_back(site, page)
    a_page_that_is_open_says_when_its_browser_was_signed_out(site, page)


def a_join_link_is_judged_at_once_and_outlasts_a_reload(site, page):
    contest, other = site.contest(), site.contest()
    link, foreign = (site.call("POST", f"/contests/{each}/link") for each in (contest, other))
    for wrong in ("0" * 40, foreign["token"]):
        page.goto("about:blank")
        page.goto(link["url"].replace(link["token"], wrong))
        expect(page.get_by_text("That join link does not work")).to_be_visible()
        expect(page.get_by_label("Your name")).to_be_hidden()
    page.goto(link["url"])
    page.wait_for_url(lambda url: "#" not in url)
    page.reload()
    page.get_by_label("Your name").fill("Ada")
    click(page, "Join")
    expect(page.locator("main")).to_contain_text("You are signed in as Ada")
    page.go_back()
    expect(page.locator("main")).to_contain_text("You have joined already, as Ada")


def a_link_works_after_a_dead_one_and_says_whom_it_would_sign_out(site, page):
    spring, autumn = site.contest(name="Spring"), site.contest(name="Autumn")
    first, second = site.invite(spring, "Ada"), site.invite(autumn, "Ada")
    open_as(site, page, site.token, "/sign-in")
    page.get_by_label("Your sign-in link").fill("dead")
    click(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("valid link")
    page.goto(f"{site.url}/sign-in#dead")
    expect(page.get_by_text("That link does not work")).to_be_visible()
    page.goto(first.link)
    expect(page.locator(".notice.bad:visible")).to_have_count(0)
    expect(page.locator("[data-signed-in]:visible")).to_contain_text("signed in as the organiser")
    click(page, "Sign in")
    expect(page.get_by_role("heading", name="Upload to Spring")).to_be_visible()
    page.goto(first.link)
    expect(page.locator("[data-signed-in]")).to_be_hidden()
    page.goto("about:blank")
    page.goto(second.link)
    expect(page.locator("[data-signed-in]:visible")).to_contain_text("as Ada in Spring")


def an_entrants_page_follows_the_contest_and_keeps_their_opponent(site, page):
    contest = site.contest()
    ada = site.invite(contest, "Ada")
    site.house_bot(contest, shell_source("R"), "rock.sh")
    paper = site.house_bot(contest, shell_source("P"), "paper.sh")
    open_as(site, page, ada.token, f"/entrants/{ada.id}")
    upload(page, file("bot.sh", shell_source("R")))
    expect(page.get_by_role("heading", name="Version 1")).to_contain_text("Passed")
    page.get_by_label("Against").select_option(label="paper")
    click(page, "Play a practice match")
    expect(page.locator("#practice").get_by_role("link", name="Replay")).to_be_visible()
    expect(page.locator("#standing")).to_contain_text(re.compile("[23] of 3"))
    page.get_by_label("Your bot").set_input_files(file("next.sh", b""))

    site.house_bot(contest, shell_source("P", before="# another"), "more.sh")
    site.call("PATCH", f"/contests/{contest}", json={"name": "Plate"})
    expect(page.locator("#standing")).to_contain_text(re.compile("[34] of 4"))
    expect(page).to_have_title("Ada · Plate")
    expect(page.get_by_label("Against")).to_have_value(str(paper))
    expect(page.get_by_label("Your bot")).to_have_value(re.compile("next.sh"))
    site.call("PATCH", f"/contests/{contest}", json={"deadline": datetime.now(UTC).isoformat()})
    expect(page.locator("main")).to_contain_text("Entries are frozen")

    page.route(page.url.partition("#")[0], lambda route: route.abort())
    expect(page.locator("[data-offline]")).to_be_visible()
    page.unroute_all()


def a_student_finds_their_row_and_forfeit_and_the_scoreboard_agrees(site, page):
    contest = site.contest(game="dynamite", rules={"target": 30, "dynamite": 20})
    start = "The Incredible Winning Team "
    red, blue = (site.invite(contest, start + colour) for colour in ("Red", "Blue"))
    site.upload(red, b"?", "bot.txt")
    site.upload(red, reckless := shell_source("R", before="# reckless"))
    site.scripts[reckless] = failing(Fault("illegal_move", 21, "It played X."), cycling("R"))
    site.upload(blue, shell_source("S"))
    site.final(contest)
    page.set_viewport_size(PHONE)
    open_as(site, page, red.token, f"/contests/{contest}")
    follow(page, "Find my row")
    expect(page.locator("tr.own")).to_be_in_viewport()
    expect(page.locator("tr.own .tag:visible")).to_have_text("1 forfeit")
    is_cut = "(each) => each.some((cell) => cell.scrollWidth > cell.clientWidth)"
    assert not page.locator(".heat tbody th").evaluate_all(is_cut)
    follow(page, "My bot")
    follow(page, "1 forfeit")
    expect(page.locator("tbody tr")).to_contain_text(
        [re.compile(r"Blue \(v1\) 30.*Red \(v2\) 20", re.S)]
    )
    expect(page.locator("tbody time")).to_contain_text(str(datetime.now().year))
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    page.get_by_role("link", name="Replay").click()
    expect(page.locator("h1")).to_have_text(f"{start}Blue wins")
    expect(page.locator("#versions")).to_contain_text("Red, version 2")
    offender, winner = (page.locator(".seat", has_text=each) for each in ("…Red", "…Blue"))
    expect(offender.locator(".score")).to_have_text("20")
    expect(winner.locator(".score")).to_have_text("30")
    expect(offender.locator(".tag.bad")).to_be_visible()
    expect(winner.locator(".award")).to_have_text("0 until a forfeit ended play")
    expect(winner.locator(".tag.bad")).to_be_hidden()


def test_a_student_gets_in_follows_their_bot_and_reads_the_results(site, page):
    a_join_link_is_judged_at_once_and_outlasts_a_reload(site, page)
    a_link_works_after_a_dead_one_and_says_whom_it_would_sign_out(site, page)
    an_entrants_page_follows_the_contest_and_keeps_their_opponent(site, page)
    a_student_finds_their_row_and_forfeit_and_the_scoreboard_agrees(site, page)
