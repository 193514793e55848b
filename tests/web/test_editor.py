"""The editor, in Chromium. Each test is one sitting, whose steps are the functions before it."""

import pytest
from playwright.sync_api import expect

from tests.helpers import wait_until
from tests.web.acting import click, code, confirm, expect_code, follow, open_as
from tests.web.sites import shell_source

PHONE = {"has_touch": True, "is_mobile": True, "viewport": {"width": 360, "height": 740}}


def write(page, text):
    code(page).fill(text)
    expect(page.locator("#saved")).to_have_text("Saved")


def type_offline(page, text):
    # Not by a route, which a request that is sent as the page closes gets past.
    page.evaluate("() => { window.fetch = () => Promise.reject(new TypeError()); }")
    code(page).fill(text)
    page.keyboard.press("Control+s")
    expect(page.locator("#warnings")).to_contain_text("kept in this browser")


def tab_to(page, control, key="Tab"):
    for _ in range(20):
        page.keyboard.press(key)
        if control.evaluate("(e) => e.getRootNode().activeElement === e"):
            return
    pytest.fail(f"the keyboard never reached {control}")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def open_editor(site, page, person, query=""):
    open_as(site, page, person.token, f"/entrants/{person.id}/editor{query}")
    expect(code(page)).to_be_editable()


def a_paste_over_her_line_keeps_both_and_each_is_told(site, ada, hers, his):
    write(hers, "# start\n# her line")
    his.evaluate("dispatchEvent(new Event('focus'))")
    expect(his.locator("#rival")).to_contain_text("Ada also changed this draft")
    expect_code(his, "# start")
    write(his, "# pasted")
    expect(his.locator("#author")).to_have_count(0)
    hers.evaluate("dispatchEvent(new Event('focus'))")
    expect(hers.locator("#rival")).to_contain_text("<b>Bo also changed this draft")
    expect_code(hers, "# start\n# her line")
    assert site.texts(ada) == [["# pasted", "# start\n# her line", "# start"]]


def on_a_phone_he_compares_takes_her_text_and_tries_it(his):
    button(his, "Compare").tap()
    expect(his.get_by_label("The changes").locator("del")).to_have_text(["# pasted"])
    expect(his.get_by_text("In conflict", exact=True)).to_have_count(2)
    for each in (his.get_by_role("radio", checked=True), button(his, "Use this text")):
        expect(each).to_be_in_viewport(ratio=1)
    button(his, "Use this text").tap()
    button(his, "Indent").tap()
    expect_code(his, "    # start\n# her line")
    button(his, "Try").tap()
    expect(his.locator("#result h2").first).to_be_in_viewport()
    assert his.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


def on_a_phone_a_mistake_is_shown_below_its_line(his):
    fault = {"state": "rejected", "line": 1, "problem": "It went wrong."}
    his.route("**/tries", lambda route: route.fulfill(json=fault))
    write(his, "# wrong")
    his.evaluate("scrollTo(0, 0)")
    his.keyboard.press("Control+Enter")
    expect(his.get_by_text("It went wrong.")).to_be_in_viewport(ratio=0.9)


def test_two_windows_lose_no_line_and_one_is_a_phone(site, browser, page, ada):
    site.draft(ada, "# start")
    open_editor(site, page, ada)
    with browser.new_context(**PHONE) as phone:
        # A first route that is added to a loaded page can miss its next request.
        phone.route("**/tries", lambda route: route.continue_())
        open_editor(site, his := phone.new_page(), site.team_mate(ada, "<b>Bo"))
        expect(his.locator("#author")).to_contain_text("Ada saved this text")
        a_paste_over_her_line_keeps_both_and_each_is_told(site, ada, page, his)
        on_a_phone_he_compares_takes_her_text_and_tries_it(his)
        on_a_phone_a_mistake_is_shown_below_its_line(his)


def code_that_was_tried_is_got_back_after_it_is_typed_over(page):
    keys = page.keyboard
    tab_to(page, code(page))
    for text, key in (("# tried", "Control+Enter"), ("# typed over", "Control+s")):
        keys.press("Control+a")
        keys.insert_text(shell_source(before=text).decode())
        keys.press(key)
        expect(page.locator("#result")).to_contain_text("Your bot played itself")
    keys.press("Escape")
    tab_to(page, button(page, "History"), "Shift+Tab")
    keys.press("Enter")
    expect(page.get_by_role("radio", name="On your screen")).to_be_focused()
    expect(page.get_by_label("The changes").locator("ins")).to_have_text(["# typed over"])
    keys.press("ArrowDown")
    expect(page.get_by_role("radio", name="Ada Played against itself")).to_be_checked()
    expect(button(page, "Use this text")).to_be_enabled()
    tab_to(page, button(page, "Use this text"))
    keys.press("Enter")
    expect_code(page, shell_source(before="# tried").decode())


def a_try_during_a_check_does_not_hide_that_it_failed(site, page, ada):
    keys = page.keyboard
    tab_to(page, code(page))
    keys.press("Control+a")
    keys.insert_text(shell_source("X").decode())
    keys.press("Escape")
    with site.engine_paused():
        tab_to(page, button(page, "Enter the contest"))
        keys.press("Enter")
        expect(page.locator("#result")).to_contain_text("Version 1 is being checked")
        keys.press("Control+Enter")
        wait_until(lambda: site.get(f"/entrants/{ada.id}/drafts")[0]["tried"])
    expect(page.locator("#result")).to_contain_text("Your bot forfeits")
    expect(page.locator("#entry")).to_contain_text("Version 1 did not pass its check")
    tab_to(page, button(page, "Show the check"), "Shift+Tab")
    keys.press("Enter")
    expect(page.locator("#result")).to_contain_text("Nothing has changed on the ladder")


def each_press_is_answered_for_the_text_on_the_screen(site, page, ada):
    site.draft(ada, "# A\r\n")
    waiting = []
    page.route("**/tries", lambda route: waiting.append(route))
    open_editor(site, page, ada)
    click(page, "History")
    expect(page.get_by_text("This is the text on your screen.")).to_be_visible()
    click(page, "Close")
    for text in ("# A", "# B", "# A"):
        code(page).fill(text)
        with page.expect_request("**/tries"):
            page.keyboard.press("Control+Enter")
    type_offline(page, "# C")
    click(page, "Enter the contest")
    expect(page.locator("#result")).to_contain_text("press Enter the contest again")
    for route in waiting:
        route.abort()


def test_a_bot_is_tried_got_back_and_entered_by_keyboard_alone(site, page, ada):
    open_editor(site, page, ada, "?language=sh")
    code_that_was_tried_is_got_back_after_it_is_typed_over(page)
    a_try_during_a_check_does_not_hide_that_it_failed(site, page, ada)
    each_press_is_answered_for_the_text_on_the_screen(site, page, site.invite(site.contest()))


def a_version_opens_beside_the_draft_and_a_tablet_shows_its_try(site, page, ada):
    earlier = "\n\t# é </script>\r\n" + shell_source().decode()
    site.upload(ada, earlier.encode("cp1252"))
    page.get_by_text("Open", exact=True).click()
    expect(version := page.get_by_role("link", name="Version 1")).to_be_visible()
    type_offline(page, "# mine")
    page.get_by_text("Open", exact=True).click()
    version.click()
    expect_code(page, earlier.replace("\r", ""))
    assert site.texts(ada) == [["# mine"]]
    page.set_viewport_size({"width": 820, "height": 1180})
    click(page, "Try")
    expect(page.locator("#result .board")).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#result h2").first).to_be_in_viewport()


def what_the_site_refuses_is_offered_as_a_file(page):
    type_offline(page, "# no \0 text")
    page.get_by_text("Language: ").click()
    follow(page, "JavaScript")
    expect(page.locator("#warnings")).to_contain_text("is not one file of text")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download bot.sh").click()
    assert download.value.path().read_text() == "# no \0 text"
    click(page, "Discard it")
    assert page.evaluate("localStorage.length") == 0


def a_draft_outlasts_an_ended_session(site, page, ada):
    link = site.call("POST", f"/entrants/{ada.id}/link")
    code(page).fill("// signed out")
    expect(page.locator("#warnings")).to_contain_text("You are signed out.")
    page.request.post(f"{site.url}/sign-in", form={"token": link["token"]}, max_redirects=0)
    page.keyboard.press("Control+s")
    expect(page.locator("#saved")).to_have_text("Saved")
    assert site.texts(ada)[0] == ["// signed out"]


def all_that_the_browser_keeps(page):
    return page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def signing_out_asks_and_then_leaves_no_draft_in_any_tab(site, page):
    (second := page.context.new_page()).goto(page.url)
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


def the_next_entrant_finds_no_draft_of_an_ended_session(site, page):
    open_editor(site, page, ada := site.invite(site.contest()))
    type_offline(page, "# secret three")
    site.call("DELETE", f"/entrants/{ada.id}/link")
    page.goto(site.invite(site.contest(), "Bob").link)
    expect(page.get_by_text("If another entrant signs in first")).to_be_visible()
    click(page, "Sign in")
    expect(page.get_by_role("heading", name="Bob")).to_be_visible()
    assert "secret" not in all_that_the_browser_keeps(page)


def test_no_text_is_lost_between_pages_or_left_to_the_next_person(site, page, ada):
    open_editor(site, page, ada)
    a_version_opens_beside_the_draft_and_a_tablet_shows_its_try(site, page, ada)
    what_the_site_refuses_is_offered_as_a_file(page)
    a_draft_outlasts_an_ended_session(site, page, ada)
    signing_out_asks_and_then_leaves_no_draft_in_any_tab(site, page)
    the_next_entrant_finds_no_draft_of_an_ended_session(site, page)
