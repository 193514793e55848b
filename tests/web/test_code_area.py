"""CodeMirror on the editor's page, under the site's content security policy."""

import pytest
from playwright.sync_api import expect

from botbout.bots.starters import STARTER_LANGUAGES
from tests.web.acting import click, code, expect_code, open_as

COLOUR = "(element) => getComputedStyle(element).color"
ANOTHER_AREA = """([language, text]) => {
    document.getElementById("another")?.remove();
    const box = botbout.html("div", { id: "another", "data-language": language });
    document.body.prepend(box);
    window.another = editor.codeArea(box);
    another.open(text);
}"""
SHOW_CHANGES = """([before, after]) => {
    if (!window.changes) document.body.prepend(botbout.html("div", { id: "changes" }));
    editor.showChanges(changes, before, after, "python");
}"""


@pytest.fixture
def page(site, page, ada):
    open_as(site, page, ada.token, f"/entrants/{ada.id}/editor")
    expect(code(page)).to_be_editable()
    return page


def it_indents_undoes_and_lets_the_keyboard_through(page):
    keys, try_button = page.keyboard, page.get_by_role("button", name="Try")
    try_button.focus()
    keys.press("Shift+Tab")
    expect(code(page)).to_be_focused()
    keys.press("Tab")
    expect(try_button).to_be_focused()

    keys.press("Shift+Tab")
    keys.press("Control+a")
    keys.type("if a:\nb\nc\n")
    keys.press("Backspace")
    keys.type("d")
    expect_code(page, typed := "if a:\n    b\n    c\nd")
    expect(page.locator(".cm-lineNumbers > :visible")).to_have_text(["1", "2", "3", "4"])
    keys.press("Shift+ArrowUp")
    keys.press("Tab")
    expect_code(page, "if a:\n    b\n        c\n    d")
    keys.press("Control+z")
    expect_code(page, typed)
    keys.press("Control+a")
    keys.press("Shift+Tab")
    expect_code(page, "if a:\nb\nc\nd")
    click(page, "Undo")
    expect_code(page, typed)
    keys.press("Escape")
    keys.press("Tab")
    expect(try_button).to_be_focused()


def it_closes_and_matches_brackets_and_replaces(page):
    code(page).fill("rock = ")
    page.keyboard.type("[rock")
    expect_code(page, "rock = [rock]")
    expect(page.locator(".cm-matchingBracket")).to_have_text(["[", "]"])
    click(page, "Find")
    page.keyboard.type("rock")
    expect(page.locator(".cm-searchMatch")).to_have_count(2)
    page.get_by_placeholder("Replace").press_sequentially("paper")
    click(page, "replace all")
    page.keyboard.press("Escape")
    expect(code(page)).to_be_focused()
    expect_code(page, "paper = [paper]")


def each_language_with_a_starter_is_highlighted_in_light_and_dark(page):
    box = page.locator("#another")
    for language in STARTER_LANGUAGES:
        page.evaluate(ANOTHER_AREA, [language, 'x = "rock"'])
        string = box.get_by_text('"rock"', exact=True)
        assert (light := string.evaluate(COLOUR)) != box.evaluate(COLOUR), language
    page.emulate_media(color_scheme="dark")
    assert string.evaluate(COLOUR) not in (light, box.evaluate(COLOUR))


def a_block_is_indented_as_the_rest_of_the_text_is(page):
    for language, text, indent in [("sh", "if a; then", "    "), ("go", "\tb\nfunc a() {", "\t")]:
        page.evaluate(ANOTHER_AREA, [language, text])
        page.evaluate("another.goTo(9)")
        page.keyboard.press("Enter")
        assert page.evaluate("another.area.value") == f"{text}\n{indent}"


def a_fault_is_marked_on_its_line_and_in_the_gutter_until_the_text_changes(page):
    page.evaluate(ANOTHER_AREA, ["python", "a\nb\nc\n"])
    page.evaluate("another.goTo(2)")
    line, dot = page.locator(".faulty"), page.locator(".faults .fault")
    expect(line).to_have_text("b")
    assert abs(dot.bounding_box()["y"] - line.bounding_box()["y"]) < 8
    page.keyboard.type("!")
    expect(line.or_(dot)).to_have_count(0)


def changes_are_shown_and_cannot_be_typed_in(page):
    page.evaluate(SHOW_CHANGES, ["a\nfirst", "a\nsecond"])
    page.evaluate(SHOW_CHANGES, ["a\r\n<b>old\r\nz", "a\nnew\nz"])
    changes = page.get_by_label("The changes")
    changes.press("x")
    expect(changes.locator("del")).to_have_text(["<b>old"])
    expect(changes.locator("ins")).to_have_text(["new"])
    expect(changes.locator(".cm-line")).to_have_text(["a", "new", "z"])


@pytest.mark.slow
def test_code_is_typed_searched_and_shown_with_its_syntax_its_fault_and_its_changes(page):
    it_indents_undoes_and_lets_the_keyboard_through(page)
    it_closes_and_matches_brackets_and_replaces(page)
    each_language_with_a_starter_is_highlighted_in_light_and_dark(page)
    a_block_is_indented_as_the_rest_of_the_text_is(page)
    a_fault_is_marked_on_its_line_and_in_the_gutter_until_the_text_changes(page)
    changes_are_shown_and_cannot_be_typed_in(page)


@pytest.mark.slow
def test_code_is_typed_on_a_phone(site, browser, ada):
    # On Android, CodeMirror takes its input in another way.
    android = "Mozilla/5.0 (Linux; Android 14) Chrome/140.0.0.0 Mobile Safari/537.36"
    phone = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
    with browser.new_context(user_agent=android, **phone) as context:
        open_as(site, page := context.new_page(), ada.token, f"/entrants/{ada.id}/editor")
        expect(code(page)).to_be_editable()
        page.locator(".code").tap()
        page.keyboard.press("Control+a")
        page.keyboard.type("f(a")
        expect_code(page, "f(a)")
        page.get_by_role("button", name="Indent").tap()
        page.keyboard.type("b")
        expect_code(page, "    f(ab)")
        expect(page.locator("#saved")).to_have_text("Saved")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
