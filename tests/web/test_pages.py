"""Live pages, links and forms, in Chromium. A test's steps are the functions before it."""

import re
from contextlib import contextmanager
from datetime import UTC, datetime

from playwright.sync_api import expect

from botbout.model.records import Fault
from tests.games.playing import cycling
from tests.helpers import write
from tests.report.stored import failing
from tests.web.acting import (
    click,
    confirm,
    csv_rows,
    download,
    file,
    follow,
    manage,
    open_as,
    sign_in,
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


def the_new_contest_form_speaks_plainly_and_keeps_what_was_typed(site, page):
    open_as(site, page, site.token, "/contests/new?game=dynamite")
    page.get_by_label("Name").fill("Kept")
    page.get_by_label("Description").fill("Be **kind**\nand <b>fair</b>")
    page.get_by_label("Deadline").fill("2020-01-01T10:00")
    page.get_by_label("A move").fill("2,000")
    expect(page.get_by_text("That time has passed")).to_be_visible()
    expect(page.get_by_label("Most draws in a row")).to_have_attribute("placeholder", "1,000")
    for game in ("Dynamite", "Highest Card"):
        follow(page, game)
        assert "_" not in page.locator("main").inner_text()
    page.get_by_role("textbox", name="Deals").fill("1.000")
    click(page, "Create the contest")
    expect(page.get_by_role("alert")).to_contain_text("“Deals” must be a whole number")
    page.get_by_role("textbox", name="Deals").fill("1,000")
    page.get_by_label("Players").fill("1")
    click(page, "Create the contest")
    expect(page.get_by_role("alert")).to_contain_text(re.compile("“Players”.*at least 2"))
    page.get_by_label("Players").fill("")
    click(page, "Create the contest")
    expect(page.locator("#status")).to_contain_text("because the deadline passed")
    made = site.get("/contests")[0]
    assert (made["name"], made["rules"]["deals"], made["limits"]["move_ms"]) == ("Kept", 1000, 2000)
    follow(page, "Rules")
    assert page.locator(".lead p").inner_html() == (
        "Be <strong>kind</strong><br>\nand &lt;b&gt;fair&lt;/b&gt;"
    )
    page.goto(f"{site.url}/contests/new?game=dynamite")
    expect(page.get_by_label("Name")).to_have_value("")


def what_is_typed_before_the_scripts_arrive_is_kept_and_leaves_no_draft_once_sent(site, page):
    open_as(site, page, site.token, "/contests/new?game=dynamite")
    page.get_by_label("Name").fill("Earlier")
    page.get_by_label("Description").fill("Kept")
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
    click(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Saved")
    assert site.get(path).items() >= (newer | {"repeats": 7}).items()

    page.get_by_label("Deadline").fill("2099-07-15T07:00")
    with page.expect_event("load"):
        click(page, "Save")
    expect(page.get_by_label("Deadline")).to_have_value("2099-07-15T07:00")
    assert site.get(path)["deadline"] == "2099-07-15T11:00:00Z"


def a_rosters_preview_shows_its_columns_which_can_be_changed(site, page):
    contest = site.contest()
    site.invite(contest, "Ada Lovelace", email="ada@example.org")
    manage(site, page, contest)
    roster = b"7,Ada,Lovelace,other@example.org\n8,Wei,Wang,\n9,Wei,Wang,\n"
    page.get_by_label("Roster").set_input_files(file("class.csv", roster))
    click(page, "Preview")
    expect(page.get_by_role("alert")).to_contain_text("which column")
    for field, column in (("student_id", "1"), ("name", "2"), ("surname", "3"), ("email", "4")):
        page.locator(f"select[name={field}]").select_option(column)
    click(page, "Read it this way")
    expect(page.locator(".lead")).to_contain_text("3 people: 2 new, and 1 in the contest already")
    expect(page.locator(".people li").first).to_contain_text("changes from ada@example.org")
    assert len(site.get(f"/contests/{contest}/entrants")) == 1
    page.get_by_label("People begin").fill("2")
    click(page, "Invite all")
    expect(page.locator(".lead")).to_contain_text("2 people: 2 new")
    page.get_by_label("People begin").fill("1")
    click(page, "Read it this way")
    page.get_by_label("another person with that name").check()
    click(page, "Invite all")
    rows = csv_rows(download(page, "Download as CSV"))
    assert [(row["name"], row["student_id"]) for row in rows] == [
        ("Ada Lovelace (2)", "7"),
        ("Wei Wang", "8"),
        ("Wei Wang (2)", "9"),
    ]


def a_roster_gives_a_file_of_links_that_sign_in(site, page, tmp_path):
    manage(site, page, site.contest())
    roster = write(tmp_path / "class.csv", "Class 9b;\n\nName;E-mail\n=Zoë;zoe@example.org\n")
    page.get_by_label("Roster").set_input_files(roster)
    click(page, "Preview")
    click(page, "Invite all")
    [row] = csv_rows(download(page, "Download as CSV"))
    assert (row["name"], row["email"]) == ("'=Zoë", "zoe@example.org")
    sign_in(page, row["link"])
    expect(page.get_by_role("heading", level=1)).to_have_text("=Zoë")


def a_page_that_is_open_says_when_its_browser_was_signed_out(site, page):
    made = site.call("POST", "/organisers", json={"name": "Grace"})
    open_as(site, page, made["link"]["token"], f"/contests/{site.contest()}/manage")
    site.call("DELETE", f"/people/{made['person']['id']}")
    page.evaluate("site.refresh().then(() => null)")
    expect(page.get_by_role("status")).to_contain_text("This browser was signed out")
    expect(page.get_by_role("navigation")).to_have_text("Sign in")


def test_an_organiser_sets_up_a_contest_and_invites_a_class(site, page, tmp_path):
    the_new_contest_form_speaks_plainly_and_keeps_what_was_typed(site, page)
    what_is_typed_before_the_scripts_arrive_is_kept_and_leaves_no_draft_once_sent(site, page)
    settings_are_in_the_browsers_time_zone_and_undo_no_change_made_elsewhere(site, page)
    a_rosters_preview_shows_its_columns_which_can_be_changed(site, page)
    a_roster_gives_a_file_of_links_that_sign_in(site, page, tmp_path)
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
    site.freeze(other)
    page.goto(foreign["url"])
    expect(page.locator("main")).to_contain_text("Entries are frozen")
    expect(page.get_by_label("Your name")).to_have_count(0)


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
    page.goto(f"{site.url}/contests/{autumn}")
    expect(page.get_by_role("link", name="My bot")).to_have_count(0)
    follow(page, "Sign in to this contest")
    page.goto(second.link)
    expect(page.locator("[data-signed-in]:visible")).to_contain_text("as Ada in Spring")


def an_entrants_page_follows_the_contest_and_keeps_their_opponent(site, page):
    contest = site.contest()
    ada = site.invite(contest, "Ada")
    site.house_bot(contest, shell_source("R"), "rock.sh")
    paper = site.house_bot(contest, shell_source("P"), "paper.sh")
    site.upload(ada, shell_source("R"))
    open_as(site, page, ada.token, f"/entrants/{ada.id}")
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


def test_a_student_gets_in_and_follows_their_bot(site, page):
    a_join_link_is_judged_at_once_and_outlasts_a_reload(site, page)
    a_link_works_after_a_dead_one_and_says_whom_it_would_sign_out(site, page)
    an_entrants_page_follows_the_contest_and_keeps_their_opponent(site, page)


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
    click(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Saved")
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
    expect(page.locator("[data-live] tbody th")).to_have_text(["house", "Ada"])
    expect(page.locator(".replaced tbody th")).to_have_text(["Grace Disqualified", "Ada"])
    expect(page.get_by_role("heading", name="Head to head")).to_be_visible()  # its last reload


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


def test_a_final_is_run_and_its_results_are_read(site, page):
    a_redraw_and_a_freeze_keep_what_the_organiser_chose(site, page)
    a_student_finds_their_row_and_forfeit_and_the_scoreboard_agrees(site, page)
