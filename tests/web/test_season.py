"""A small season in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.games.fog import fog
from tests.helpers import botbout, shell_bot
from tests.sweeps import slow
from tests.web.acting import click, confirm, csv_rows, download, file, follow, sign_in, upload
from tests.web.scripted import scripted_site
from tests.web.sites import site_with_real_bots

ROSTER = b"Name,Email,Student ID,Team\nAda,ada@example.org,007,Red\nCy,cy@example.org,008,Blue\n"
LADDER, FINAL = 1, 3  # the best move on each map

expect.set_options(timeout=30_000)


def shown_link(page):
    return page.locator(".secret input").input_value()


def become(page, link):
    page.context.clear_cookies()
    sign_in(page, link)


@pytest.mark.parametrize("open_site", [scripted_site, slow(site_with_real_bots)])
def test_a_season_runs_from_its_teams_to_its_archive(open_site, tmp_path, page):
    with open_site(tmp_path, fog(tmp_path / "fog")) as site:
        contest = f"{site.url}/contests/1"

        # The first organiser makes the contest, and invites a second.
        sign_in(page, site.link)
        follow(page, "New contest")
        page.get_by_label("Name").fill("Season")
        page.locator("[name='rule.map']").fill("private/final.txt")
        click(page, "Create the contest")
        page.goto(f"{site.url}/organisers")
        page.get_by_label("Their name").fill("Barbara")
        click(page, "Invite an organiser")
        barbara = shown_link(page)

        # She invites two teams, and one of them grows.
        become(page, barbara)
        page.goto(f"{contest}/manage")
        page.get_by_label("Roster").set_input_files(file("class.csv", ROSTER))
        click(page, "Preview")
        click(page, "Invite all")
        ada, cy = (row["link"] for row in csv_rows(download(page, "Download as CSV")))
        become(page, ada)
        page.get_by_label("Their name").fill("Bo")
        click(page, "Invite a team-mate")
        for link, guess in ((shown_link(page), LADDER), (cy, FINAL)):
            become(page, link)
            upload(page, shell_bot(tmp_path / "bot.sh", guess))
            expect(page.get_by_role("heading", name="Version 1")).to_contain_text("Passed")

        # A sprint is played on the public map.
        become(page, barbara)
        page.goto(f"{contest}/tournaments")
        page.get_by_label("Name").fill("Week 1")
        click(page, "Create the tournament")
        expect(page.locator("main")).to_contain_text("Red wins")

        # The rules change, and Blue challenges Red under them.
        page.goto(f"{contest}/manage")
        page.locator("#edition [name='rule.rounds']").fill("4")
        confirm(page, "Start a new edition")
        become(page, cy)
        page.goto(contest)
        expect(page.locator(".league tbody th")).to_have_count(2)
        page.locator(".league").get_by_role("link", name="Red").click()
        click(page, "Challenge this bot")
        expect(page.locator("#practice").get_by_role("link", name="Replay")).to_be_visible()
        become(page, ada)
        expect(page.locator("main")).to_contain_text("Challenges from rivals")
        page.locator("#practice").get_by_role("link", name="Replay").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Red wins")
        expect(page.get_by_role("slider")).to_have_attribute("max", "4")

        # The final is played on the private map, where the other team is right.
        become(page, site.link)
        page.goto(f"{contest}/manage")
        click(page, "Freeze entries")
        confirm(page, "Run the final")
        expect(page.locator("main")).to_contain_text("Blue wins")
        follow(page, "Manage")
        rows = csv_rows(download(page, "Results as CSV"))
        places = [(row["rank"], row["name"], row["email"]) for row in rows]
        assert places == [
            ("1", "Cy", "cy@example.org"),
            ("2", "Ada", "ada@example.org"),
            ("2", "Bo", ""),
        ]

    botbout("archive", 1, "--data", site.data, "--out", tmp_path / "archive")
    front = (tmp_path / "archive/1-season/index.html").as_uri()
    for name, verdict in (("Week 1", "Red wins"), ("Final", "Blue wins")):
        page.goto(front)
        page.get_by_role("link", name=name).first.click()
        expect(page.locator("main")).to_contain_text(verdict)
    published = "".join(path.read_text() for path in (tmp_path / "archive").rglob("*.html"))
    assert "private/final" not in published and "example.org" not in published
