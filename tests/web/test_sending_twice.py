"""Every form, sent twice over a slow network, and then reloaded and gone back from."""

import re
from copy import copy
from functools import partial

import httpx
import pytest
from playwright.sync_api import expect

from botbout.web.app import ROUTERS
from tests.helpers import wait_until
from tests.web.acting import csv_rows, download, file, follow, sign_in, yes
from tests.web.network import network_to
from tests.web.sites import shell_source
from tests.web.tabs import Tab


@pytest.fixture
def network(site):
    with network_to(site) as network:
        yield network


def twice(page, network, name, *, asks=False):
    """The site acts on the first sending, but its answer is still on its way at the second."""
    button, earlier = page.get_by_role("button", name=name, exact=True), len(network.posts)
    if asks:
        button.click()
        button = yes(page)
        expect(button).to_be_visible()
        assert len(network.posts) == earlier
    button.focus()  # not the mouse, since a live page may move the button

    def has_answered(count):
        page.wait_for_timeout(1)  # Playwright lets a request go only while it is being called
        return sum(bool(post.answer) for post in network.posts[earlier:]) == count

    # Also the page's own refresh, which would show what the first did and take the button away.
    network.flowing.clear()
    with page.expect_event("load"):
        for count in (1, 2):
            page.keyboard.press("Enter")
            wait_until(partial(has_answered, count))
        network.flowing.set()
    first, second = network.posts[earlier:]
    assert first.answer == second.answer and first.answer[0] == 303, name

    address, heading = page.url, page.locator("h1").inner_text()
    for step in (page.reload, page.go_back, page.go_forward):
        step()
        expect(page.locator(".brand")).to_be_visible()
    assert (page.url, page.locator("h1").inner_text()) == (address, heading)
    assert page.locator("main > [role=alert]").count() == 0
    assert len(network.posts) == earlier + 2


def role(site, link):
    return site.ask("GET", "/me", link.rpartition("#")[2]).json().get("role")


def shown_link(page):
    return page.locator(".secret input").input_value()


@pytest.mark.slow
def test_every_form_acts_once_and_loses_no_link(site, page, network):
    def send(name, **options):
        twice(page, network, name, **options)

    def names():
        return [each["name"] for each in site.get(f"{path}/entrants")]

    def manage():
        page.goto(f"{network.url}{path}/manage")

    page.goto(network.through(site.link))
    send("Sign in")
    before = len(site.get("/contests"))
    page.goto(f"{network.url}/contests/new?game=rps")
    page.get_by_label("Name").fill("Twice")
    page.get_by_label("Rounds").fill("3")
    send("Create the contest")
    contests = site.get("/contests")
    assert len(contests) == before + 1
    path = f"/contests/{contests[0]['id']}"

    send("Add the sample")
    [house] = site.get(f"{path}/entrants")
    assert len(site.get(f"/entrants/{house['id']}/uploads")) == 1
    page.locator("#edition").get_by_label("Rounds").fill("4")
    send("Start a new edition", asks=True)
    assert site.get(path)["edition"] == 2
    page.get_by_label("Description").fill("Be kind")
    send("Save")

    page.get_by_label("Roster").set_input_files(file("class.csv", b"Name\nAda\nGrace\n"))
    send("Preview")
    send("Invite all")
    first_links = [row["link"] for row in csv_rows(download(page, "Download as CSV"))]
    assert [role(site, link) for link in first_links] == ["entrant"] * 2
    manage()
    page.get_by_role("link", name="2 links, made").click()
    assert [row["link"] for row in csv_rows(download(page, "Download as CSV"))] == first_links
    manage()
    send("Fresh links for everyone")
    first_links += [row["link"] for row in csv_rows(download(page, "Download as CSV"))]
    manage()
    send("Replace everyone's links", asks=True)
    links = [row["link"] for row in csv_rows(download(page, "Download as CSV"))]
    assert [role(site, link) for link in first_links + links] == [None] * 4 + ["entrant"] * 2

    manage()
    page.get_by_label("Their name").fill("Alan")
    send("Invite")
    assert role(site, shown_link(page)) == "entrant"
    manage()
    page.locator("#entrants .small").get_by_role("link", name="Alan", exact=True).click()
    alan = page.url
    page.get_by_label("Student ID").fill("7")
    send("Save")
    send("Replace the links", asks=True)
    assert role(site, link := shown_link(page)) == "entrant"
    page.goto(alan)
    send("Revoke the links", asks=True)
    assert role(site, link) is None
    manage()
    send("Disqualify: Alan")
    follow(page, "Edit: Alan")
    page.get_by_label("Name in the standings").fill("Turing")
    send("Save")
    send("Remove: Turing", asks=True)
    assert names()[1:] == ["Ada", "Grace"]

    page.goto(f"{network.url}/organisers")
    page.get_by_label("Their name").fill("Barbara")
    send("Invite an organiser")
    assert role(site, link := shown_link(page)) == "organiser"
    follow(page, "Back to the organisers")
    follow(page, "Barbara")
    send("Remove: Barbara", asks=True)
    assert role(site, link) is None

    manage()
    send("Make a join link")
    join_link = shown_link(page)
    send("Sign out")
    page.goto(join_link)
    page.get_by_label("Your name").fill("Edsger")
    send("Join")
    assert names()[1:] == ["Ada", "Grace", "Edsger"]
    assert role(site, old := shown_link(page)) == "entrant"
    follow(page, "Go to my bot")
    own = page.url.removeprefix(network.url)
    page.get_by_label("Their name").fill("Tony")
    send("Invite a team-mate")
    follow(page, "Back to my bot")
    send("Another link: Edsger")
    follow(page, "Go to my bot")
    follow(page, "Replace my links: Edsger")
    send("Replace the links", asks=True)
    token = shown_link(page).rpartition("#")[2]
    assert (role(site, old), role(site, token)) == (None, "entrant")
    follow(page, "Go to my bot")
    for move in "PR":
        page.get_by_label("Your bot").set_input_files(file("bot.sh", shell_source(move)))
        send("Upload")
    expect(page.get_by_role("heading", name="Version 2")).to_contain_text("Passed")
    send("Use again: version 1")
    expect(page.get_by_role("heading", name="Version 3")).to_contain_text("Passed")
    [newest, _, _] = site.get(f"{own}/uploads")
    assert site.ask("GET", f"/uploads/{newest['id']}/source", site.token).content == shell_source(
        "P"
    )
    send("Play a practice match")
    assert len(site.get(f"{path}/practice/matches")) == 1
    site.call("POST", f"{own}/drafts", token, files={"file": ("idea.py", b"pass")})
    page.reload()
    send("Delete: idea.py", asks=True)
    assert site.get(f"{own}/drafts") == []

    sign_in(page, network.through(site.link))
    manage()
    send("Revoke it", asks=True)
    assert role(site, join_link) is None
    send("Show an address to join at")
    assert site.get(f"{path}/projector")["join_url"]
    page.goto(f"{network.url}{path}/announcements")
    page.get_by_label("A new announcement").fill("Lunch")
    send("Post")
    expect(page.get_by_text("Lunch")).to_have_count(1)
    send("Remove: Lunch", asks=True)
    page.goto(f"{network.url}{path}/tournaments")
    page.get_by_label("Name").fill("Sprint")
    page.get_by_label("Begins").fill("2999-01-01T12:00")
    send("Create the tournament")
    assert len(site.get(f"{path}/tournaments")) == 1
    send("Cancel the tournament", asks=True)
    assert site.get(f"{path}/tournaments") == []
    # The sample plays at random, and after a tie there would be only the last step to reveal.
    site.call("DELETE", f"/entrants/{house['id']}")
    site.house_bot(contests[0]["id"], shell_source("R"))
    manage()
    send("Freeze entries")
    with site.engine_paused():
        send("Run the final", asks=True)
        manage()
        send("Stop the final", asks=True)
    assert site.get(path)["state"] == "frozen"
    site.held_final(contests[0]["id"], "places")
    manage()
    send(page.locator("button.next").inner_text())
    assert site.get(path)["reveal"]["shown"] == 1
    send("Delete the contest", asks=True)
    assert len(site.get("/contests")) == before

    sent_twice = {a.path for a, b in zip(network.posts, network.posts[1:], strict=False) if a == b}
    forms = [
        route.path
        for router in ROUTERS
        for route in router.routes
        if "POST" in route.methods and not route.path.startswith("/api")
    ]
    assert {re.sub(r"\d+", "N", each) for each in sent_twice} == {
        re.sub(r"{\w+}", "N", each) for each in forms
    }


def test_new_links_are_shown_only_to_their_maker_and_only_while_they_work(site):
    contest = site.contest()
    with site.browser(site.token) as browser, site.browser(site.token) as other:
        made = browser.submit(f"/contests/{contest}/entrants", {"person": "Ada", "once": "1"})
        address = made.headers["location"]
        token = re.search(r"sign-in#(\w+)", browser.get(address).text)[1]
        assert token.encode() not in site.stored_bytes()
        assert other.get(address).status_code == 404
        with site.browser(site.invite(contest, "Bo").token) as student:
            assert (student.get(address).status_code, site.http.get(address).status_code) == (
                404,
                401,
            )
        site.call("DELETE", f"/entrants/{site.get('/me', token)['entrant']}/link")
        text = browser.get(address).text
    assert token not in text and "replaced or revoked" in text


def test_a_script_that_sends_a_form_still_reads_the_link_from_the_answer(site):
    with site.browser(site.token) as browser:
        answer = browser.submit(f"/contests/{site.contest()}/entrants", {"person": "Ada"})
    assert role(site, re.search(r"sign-in#\w+", answer.text)[0]) == "entrant"


def test_joining_and_making_a_new_link_each_show_one_link_that_works(site, contest):
    def send_twice(name, typed=None):
        cookies, first = httpx.Cookies(client.cookies), copy(tab)
        first.press(name, typed)
        client.cookies = cookies  # its answer never arrived
        tab.press(name, typed)
        assert (tab.url, tab.shown_link()) == (first.url, first.shown_link())

    link = site.call("POST", f"/contests/{contest}/link")
    with site.browser() as client:
        (tab := Tab(client)).open(link["url"])
        send_twice("Join", {"name": "Ada", "token": link["token"]})
        assert role(site, old := tab.shown_link()) == "entrant"
        tab.follow("Go to my bot")
        tab.follow("Replace my links: Ada")
        send_twice("Replace the links")
    assert (role(site, old), role(site, tab.shown_link())) == (None, "entrant")
