"""Whole contests in Chromium, as their people go through them."""

import io
import zipfile

import pytest
from playwright.sync_api import expect

from tests.helpers import python_bot, shell_bot
from tests.web.acting import (
    click,
    code,
    code_text,
    confirm,
    csv_rows,
    download,
    follow,
    sign_in,
    upload,
)
from tests.web.sites import shell_source

ADA = "Ada <img src=x onerror=alert(1)>"


@pytest.fixture
def room(browser):
    """A second browser, which nobody has signed in to."""
    with browser.new_context() as context:
        yield context.new_page()


@pytest.mark.slow
def test_a_contest_runs_from_its_creation_to_its_results(real_site, page, room, tmp_path):
    sign_in(page, real_site.link)
    follow(page, "New contest")
    page.get_by_label("Name").fill("Spring cup")
    page.get_by_label("Points to win").fill("ten")
    click(page, "Create the contest")
    expect(page.get_by_role("alert")).to_contain_text("“Points to win” must be a whole number")
    expect(page.get_by_label("Name")).to_have_value("Spring cup")
    page.get_by_label("Points to win").fill("10")
    click(page, "Create the contest")
    manage = page.url
    page.get_by_label("Sample").select_option("rock")
    click(page, "Add the sample")
    expect(page.locator("#entrants")).to_contain_text("Passed")
    click(page, "Make a join link")
    join_link = page.get_by_label("The join link").input_value()
    click(page, "Sign out")

    room.goto(manage.replace("/manage", "/projector"))
    expect(room.locator("tbody tr")).to_have_count(1)

    page.goto(join_link)
    assert "#" not in page.url
    page.get_by_label("Your name").fill(ADA)
    click(page, "Join")
    follow(page, "Read the rules")
    expect(page.locator("main")).to_contain_text("when a score reaches 10,")
    assert b"stdin" in download(page, "Python")

    follow(page, "My bot")
    upload(page, python_bot(tmp_path / "broken.py", "move = 1 / (3 - round) and 'R'"))
    expect(page.get_by_role("heading", name="Version 1")).to_contain_text("Failed")
    expect(page.locator(".steps")).to_contain_text("crash in round 3")
    expect(page.locator(".steps")).to_contain_text("ZeroDivisionError")
    upload(page, shell_bot(tmp_path / "paper.sh", "P"))
    expect(page.get_by_role("heading", name="Version 2")).to_contain_text("Passed")

    # The room's page has not been loaded again.
    expect(room.locator("tbody th")).to_have_text([ADA, "rock"])
    expect(room.locator("tbody tr.leader")).to_have_count(1)

    click(page, "Play a practice match")
    page.locator("#practice").get_by_role("link", name="Replay").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{ADA} wins")
    page.get_by_role("slider").press("Home")
    score = page.locator(".seat", has_text="Ada").locator(".score")
    expect(score).to_have_text("0")
    click(page, "Next round")
    expect(score).to_have_text("1")
    click(page, "Sign out")

    sign_in(page, real_site.link)
    page.goto(manage)
    click(page, "Freeze entries")
    expect(room.locator("main")).to_contain_text("Entries frozen")
    confirm(page, "Run the final")
    expect(page.get_by_role("heading", name="Head to head")).to_be_visible()
    expect(room.locator("main")).to_contain_text("Finished")
    follow(page, "Manage")
    results = csv_rows(download(page, "Results as CSV"))
    assert [(row["rank"], row["bot"], row["wins"]) for row in results] == [
        ("1", ADA, "1"),
        ("2", "rock", "0"),
    ]
    entries = zipfile.ZipFile(io.BytesIO(download(page, "All entries as a zip")))
    bot, people = map(entries.read, entries.namelist())
    assert bot == (tmp_path / "paper.sh").read_bytes()
    assert [row["name"] for row in csv_rows(people)] == [ADA]


def test_a_beginner_goes_from_the_join_link_to_the_ladder(real_site, page):
    contest = real_site.contest(game="dynamite", rules={"target": 5})
    real_site.house_bot(contest, shell_source("S"), "scissors.sh")
    page.goto(real_site.call("POST", f"/contests/{contest}/link")["url"])
    page.get_by_label("Your name").fill("Ada")
    click(page, "Join")
    follow(page, "Write my bot")
    expect(page.locator("#rules")).to_contain_text("when a score reaches 5,")
    expect(code(page)).to_be_editable()
    starter, result = code_text(page), page.locator("#result")

    code(page).fill(starter.replace("def choose_move", "def chose_move"))
    click(page, "Try")
    expect(result).to_contain_text("It has no function choose_move")
    expect(result).to_contain_text("a function that is called exactly choose_move")
    line = len(starter.splitlines())
    code(page).fill(starter.replace('    return "R"', '    return print("x " * 40_000) or "rock"'))
    click(page, "Try")
    expect(result).to_contain_text(f"Line {line}: 'rock' is not a move")
    expect(result.locator(".prints h3 + p")).to_contain_text("It printed too much")
    code(page).fill(starter.replace('    return "R"', "    return R"))
    click(page, "Try")
    expect(result).to_contain_text(f"Line {line}: NameError: name 'R' is not defined")
    expect(page.locator(".faulty")).to_have_attribute("data-line", str(line))
    expect(page.locator(".faulty")).to_be_in_viewport()
    click(page, f"Go to line {line}")
    page.keyboard.press("Backspace")
    page.keyboard.type('print("<b>at", view["my_score"]) or "R"')
    expect(page.locator(".faulty")).to_be_hidden()
    page.keyboard.press("Control+Enter")
    expect(result.get_by_role("heading", name="You win")).to_be_visible()
    expect(result.locator(".board")).to_contain_text("Rock")
    expect(result.locator(".prints td")).to_have_text([f"<b>at {score}" for score in range(5)])
    result.locator(".prints td").nth(1).click()
    expect(result.locator("output")).to_have_text("Round 2 of 5")
    assert len(real_site.get(f"/contests/{contest}/standings")["standings"]) == 1

    click(page, "Enter the contest")
    expect(result).to_contain_text("Version 1 is in the contest")
    assert len(real_site.get(f"/contests/{contest}/standings")["standings"]) == 2
