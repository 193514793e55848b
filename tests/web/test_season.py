"""A small season, through the pages' own links and forms."""

import io
import json
import re
import zipfile

import pytest

from tests.games.fog import fog, guesser
from tests.helpers import botbout, wait_until
from tests.sweeps import slow
from tests.web.acting import csv_rows
from tests.web.scripted import scripted_site
from tests.web.sites import site_with_real_bots
from tests.web.tabs import open_tab

ROSTER = b"Name,Email,Student ID,Team\nAda,ada@example.org,007,Red\n"
LADDER, FINAL = 1, 3  # the best move on each map
CONTEST = "/contests/1"


def wait_for(site, tab, words):
    """Loads the page again once the engine has nothing that anyone waits for."""

    def is_shown():
        status = site.get("/status")
        if not status["queued_checks"] + status["queued_practice"]:
            tab.open(tab.url)
        return words in tab.text()

    wait_until(is_shown)


@pytest.mark.parametrize("open_site", [scripted_site, slow(site_with_real_bots)])
def test_a_season_runs_from_its_teams_to_its_archive(open_site, tmp_path):
    with open_site(tmp_path, fog(tmp_path / "fog")) as site, open_tab(site, site.link) as tab:
        # The first organiser makes the contest, and invites a second.
        tab.follow("New contest")
        tab.press("Create the contest", {"name": "Season", "rule.map": "private/final.txt"})
        tab.open("/organisers")
        tab.press("Invite an organiser", {"person": "Barbara"})
        barbara = tab.shown_link()

        # She invites one team, which grows, and another joins by a link.
        tab.sign_in(barbara)
        tab.open(f"{CONTEST}/manage")
        tab.press("Preview", file=("class.csv", ROSTER))
        tab.press("Invite all")
        [ada] = (row["link"] for row in csv_rows(tab.download("Download as CSV")))
        tab.follow("Manage")
        tab.press("Make a join link")
        join_link = tab.shown_link()
        tab.press("Sign out")
        tab.open(join_link)
        typed = {"name": "Cy", "email": "cy@example.org", "team": "Blue"}
        tab.press("Join", typed | {"token": join_link.partition("#")[2]})
        cy = tab.shown_link()
        tab.sign_in(ada)
        tab.press("Invite a team-mate", {"person": "Bo"})
        for link, guess in ((tab.shown_link(), LADDER), (cy, FINAL)):
            tab.sign_in(link)
            tab.press("Upload", file=("bot.sh", guesser(guess).encode()))
            wait_for(site, tab, "Passed")

        # A sprint is played on the public map.
        tab.sign_in(barbara)
        tab.open(f"{CONTEST}/tournaments")
        tab.press("Create the tournament", {"name": "Week 1"})
        wait_for(site, tab, "Red wins")

        # The rules change, and Blue challenges Red under them.
        tab.follow("Manage")
        tab.press("Start a new edition", {"rule.rounds": "4"})
        wait_until(lambda: not site.get("/status")["queued_checks"])
        tab.sign_in(cy)
        tab.follow("Standings")
        tab.follow("Red")
        tab.press("Challenge this bot")
        wait_until(lambda: not site.get("/status")["queued_practice"])
        tab.sign_in(ada)
        assert "Challenges from rivals" in tab.text()
        tab.open(re.search(r'href="([^"]+/practice/matches/\d+)"', tab.html)[1])
        match = json.loads(tab.page.find(".//*[@id='viewer']").get("data-match"))
        assert match["play"], match["problem"]
        assert match["rounds"] == 4
        assert [seat["bot"] for seat in match["seats"] if seat["rank"] == 1] == ["Red"]

        # The final is played on the private map, where the other team is right.
        tab.sign_in(site.link)
        tab.open(f"{CONTEST}/manage")
        tab.press("Freeze entries")
        tab.press("Run the final")
        wait_for(site, tab, "Blue wins")
        tab.follow("Manage")
        rows = csv_rows(tab.download("Results as CSV"))
        assert [(row["rank"], row["name"], row["email"]) for row in rows] == [
            ("1", "Cy", "cy@example.org"),
            ("2", "Ada", "ada@example.org"),
            ("2", "Bo", ""),
        ]
        entries = zipfile.ZipFile(io.BytesIO(tab.download("All entries as a zip")))
        assert guesser(FINAL).encode() in map(entries.read, entries.namelist())

    botbout("archive", 1, "--data", site.data, "--out", tmp_path / "archive")
    front = tmp_path / "archive/1-season/index.html"
    for name, verdict in (("Week 1", "Red wins"), ("Final", "Blue wins")):
        address = re.search(rf'href="([^"]+)">(<\w+>)*{name}<', front.read_text())[1]
        assert verdict in re.sub("<.*?>", "", (front.parent / address).read_text())
    published = "".join(path.read_text() for path in (tmp_path / "archive").rglob("*.html"))
    assert "private/final" not in published and "example.org" not in published
