"""The editor, in Chromium. Each test is one sitting, whose steps are the functions before it."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.web.acting import click, code, confirm, expect_code, follow, open_as, sign_in
from tests.web.sites import shell_source

SAVES = "**/api/entrants/*/drafts*"


def write(page, text):
    code(page).fill(text)
    expect(page.locator("#saved")).to_have_text("Saved")


def type_offline(page, text):
    # Not by a route, which a request that is sent as the page closes gets past.
    page.evaluate("() => { window.fetch = () => Promise.reject(new TypeError()); }")
    code(page).fill(text)
    expect(page.locator("#warnings")).to_contain_text("kept in this browser")


def type_offline_and_leave(page, text):
    type_offline(page, text)
    page.goto("about:blank")


@pytest.fixture
def desk(site, page):
    """Ada at her editor."""
    ada = site.invite(site.contest(), "Ada")
    open_as(site, page, ada.token, f"/entrants/{ada.id}/editor")
    expect(code(page)).to_be_editable()

    def saved():
        kept = site.get(f"/entrants/{ada.id}/drafts")
        return sorted(site.get(f"/drafts/{each['id']}")["text"] for each in kept)

    return SimpleNamespace(ada=ada, address=page.url, saved=saved)


def another_language_or_an_earlier_version_leaves_the_draft_whole(site, page, desk):
    earlier = "\n\t# é </textarea>\r\n" + shell_source().decode()
    site.upload(desk.ada, earlier.encode("cp1252"))
    code(page).fill("# mine")  # and leave at once
    page.get_by_text("Language: Python").click()
    follow(page, "JavaScript")
    expect(page.get_by_text("Language: JavaScript")).to_be_visible()
    page.set_viewport_size({"width": 820, "height": 1180})  # a tablet
    click(page, "Try")
    expect(page.locator("#result")).to_contain_text("Your bot played itself")
    expect(page.locator("#result .board")).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#result h2").first).to_be_in_viewport()

    page.get_by_text("Open", exact=True).click()
    page.get_by_role("link", name="Version 1").click()
    expect_code(page, earlier.replace("\r", ""))
    page.get_by_text("Open", exact=True).click()
    page.locator("#openable").get_by_role("link", name="my_bot.py").click()
    expect_code(page, "# mine")


def test_a_bot_is_typed_and_others_are_opened_beside_it(site, page, desk):
    another_language_or_an_earlier_version_leaves_the_draft_whole(site, page, desk)


def a_draft_outlasts_a_dropped_connection_a_reload_and_a_move(browser, page, desk):
    type_offline_and_leave(page, "# typed offline")
    page.route(SAVES, lambda route: route.abort())
    page.goto(desk.address)
    expect_code(page, "# typed offline")
    assert desk.saved() == []
    page.unroute(SAVES)
    expect(page.locator("#saved")).to_have_text("Saved")
    assert page.evaluate("localStorage.length") == 0

    with browser.new_context(has_touch=True, viewport={"width": 768, "height": 1024}) as tablet:
        sign_in(other := tablet.new_page(), desk.ada.link)
        other.goto(desk.address)
        expect_code(other, "# typed offline")
        other.get_by_role("button", name="Indent").tap()
        expect_code(other, "    # typed offline")
        expect(other.get_by_role("button", name="Try")).to_be_in_viewport(ratio=1)
        expect(other.locator("#saved")).to_have_text("Saved")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect_code(page, "    # typed offline")


def a_save_whose_answer_is_lost_makes_no_second_draft(page, desk):
    write(page, "# one")
    page.route(SAVES, lambda route: route.fetch() and route.abort())
    code(page).fill("# two")
    expect(page.locator("#saved")).to_have_text("Not saved yet")
    page.unroute(SAVES)
    write(page, "# three")
    assert desk.saved() == ["# three"]


def a_draft_that_was_deleted_elsewhere_is_not_called_saved(site, page, desk):
    write(page, text := "#" * 256 + "mustard")  # where a tar file has its mark
    [draft] = site.get(f"/entrants/{desk.ada.id}/drafts")
    site.call("DELETE", f"/drafts/{draft['id']}")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#saved")).to_have_text("Not saved yet")
    click(page, "Try")
    expect(page.locator("#saved")).to_have_text("Saved")
    assert desk.saved() == [text]


def a_draft_outlasts_an_ended_session(site, page, desk):
    link = site.call("POST", f"/entrants/{desk.ada.id}/link")["url"]
    code(page).fill("# signed out")
    expect(page.locator("#warnings")).to_contain_text("You are signed out.")
    sign_in(page.context.new_page(), link)
    expect(page.locator("#saved")).to_have_text("Saved")
    assert desk.saved() == ["# signed out"]


def test_one_draft_comes_through_every_mishap(site, browser, page, desk):
    a_draft_outlasts_a_dropped_connection_a_reload_and_a_move(browser, page, desk)
    a_save_whose_answer_is_lost_makes_no_second_draft(page, desk)
    a_draft_that_was_deleted_elsewhere_is_not_called_saved(site, page, desk)
    a_draft_outlasts_an_ended_session(site, page, desk)


def what_a_closed_page_could_not_save_is_saved_or_else_offered(page, desk):
    type_offline_and_leave(page, "# precious")
    page.route(SAVES, lambda route: route.abort())
    page.goto(f"{desk.address}?language=javascript")
    type_offline_and_leave(page, "// no \0 text")
    page.unroute(SAVES)
    page.goto(f"{desk.address}?language=sh")
    expect(page.locator("#stuck")).to_contain_text("is not one file of text")
    assert desk.saved() == ["# precious"]
    with page.expect_download() as download:
        page.get_by_role("link", name="Download my_bot.js").click()
    assert download.value.path().read_text() == "// no \0 text"
    click(page, "Discard it")
    assert page.evaluate("localStorage.length") == 0
    follow(page, "Open my_bot.py")
    expect_code(page, "# precious")


def two_tabs_keep_both_texts_and_say_so(page, desk):
    write(page, "# one")
    second = page.context.new_page()
    for each in (page, second):
        each.route("**/api/drafts/*", lambda route: route.abort())  # so that neither catches up
    second.goto(desk.address)
    write(second, "# in the second tab")
    write(page, "# in the first tab")
    assert desk.saved() == ["# in the first tab", "# in the second tab"]
    follow(page, "Open the other one")
    expect_code(page, "# in the second tab")


def all_that_the_browser_keeps(page):
    return page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def signing_out_asks_and_then_leaves_no_draft_in_any_tab(site, page, desk):
    (second := page.context.new_page()).goto(desk.address)
    type_offline(second, "# secret one")
    type_offline(page, "# secret two")
    click(page, "Sign out")
    click(page, "Cancel")
    assert "secret one" in all_that_the_browser_keeps(page)
    expect_code(page, "# secret two")
    confirm(page, "Sign out")
    for each in (page, second):
        each.wait_for_url(f"{site.url}/")
        assert "secret" not in all_that_the_browser_keeps(each)


def the_next_entrant_finds_no_draft_of_an_ended_session(site, page, desk):
    sign_in(page, desk.ada.link)
    page.goto(desk.address)
    type_offline_and_leave(page, "# secret three")
    site.call("DELETE", f"/entrants/{desk.ada.id}/link")
    page.goto(site.invite(site.contest(), "Bob").link)
    expect(page.get_by_text("If another entrant signs in first")).to_be_visible()
    click(page, "Sign in")
    expect(page.get_by_role("heading", name="Bob")).to_be_visible()
    assert "secret" not in all_that_the_browser_keeps(page)


def test_no_text_is_lost_between_pages_or_left_to_the_next_person(site, page, desk):
    what_a_closed_page_could_not_save_is_saved_or_else_offered(page, desk)
    two_tabs_keep_both_texts_and_say_so(page, desk)
    signing_out_asks_and_then_leaves_no_draft_in_any_tab(site, page, desk)
    the_next_entrant_finds_no_draft_of_an_ended_session(site, page, desk)
