"""What the forms and their pages say and do, where no script has a part in it."""

import re

from botbout.model.records import Fault
from tests.report.stored import failing
from tests.web.acting import csv_rows
from tests.web.sites import shell_source
from tests.web.tabs import open_tab

ALERT, LEAD = "*[@role='alert']", "*[@class='lead']"


def test_the_new_contest_form_speaks_plainly_and_keeps_what_was_typed(site, tab):
    tab.open("/contests/new?game=dynamite")
    assert tab.page.find(".//*[@name='rule.max_draws']").get("placeholder") == "1,000"
    for game in ("Dynamite", "Highest Card"):
        tab.follow(game)
        assert "_" not in tab.text()
    typed = {"name": "Kept", "description": "Be **kind**\nand <b>fair</b>", "move_ms": "2,000"}
    tab.press("Create the contest", typed | {"deadline": "2020-01-01T10:00", "rule.deals": "1.000"})
    assert "“Deals” must be a whole number" in tab.text(ALERT)
    tab.press("Create the contest", {"rule.deals": "1,000", "rule.n_players": "1"})
    assert re.search("“Players”.*at least 2", tab.text(ALERT))
    tab.press("Create the contest", {"rule.n_players": ""})
    assert "because the deadline passed" in tab.text("*[@id='status']")
    made = site.get("/contests")[0]
    assert (made["name"], made["rules"]["deals"], made["limits"]["move_ms"]) == ("Kept", 1000, 2000)
    tab.follow("Rules")
    assert re.search(r"Be <strong>kind</strong><br ?/?>\nand &lt;b&gt;fair&lt;/b&gt;", tab.html)


def test_a_sample_is_added_as_a_house_bot(site, tab):
    tab.open(f"/contests/{(contest := site.contest())}/manage")
    tab.press("Add the sample", {"sample": "rock"})
    [house] = site.get(f"/contests/{contest}/entrants")
    assert (house["name"], house["house"]) == ("rock", True)


def test_a_rosters_preview_shows_its_columns_which_can_be_changed(site, tab):
    contest = site.contest()
    site.invite(contest, "Ada Lovelace", email="ada@example.org")
    tab.open(f"/contests/{contest}/manage")
    roster = b"7,Ada,Lovelace,other@example.org\n8,Wei,Wang,\n9,Wei,Wang,\n"
    tab.press("Preview", file=("class.csv", roster))
    assert "which column" in tab.text(ALERT)
    tab.press("Read it this way", {"student_id": "1", "name": "2", "surname": "3", "email": "4"})
    assert "3 people: 2 new, and 1 in the contest already" in tab.text(LEAD)
    assert "changes from ada@example.org" in tab.text("*[@class='card people']/li")
    assert len(site.get(f"/contests/{contest}/entrants")) == 1
    tab.press("Invite all", {"first_line": "2"})
    assert "2 people: 2 new" in tab.text(LEAD)
    tab.press("Read it this way", {"first_line": "1"})
    assert "another person with that name" in tab.text("input[@name='overrule.1']/..")
    tab.press("Invite all", {"overrule.1": "on"})
    rows = csv_rows(tab.download("Download as CSV"))
    assert [(row["name"], row["student_id"]) for row in rows] == [
        ("Ada Lovelace (2)", "7"),
        ("Wei Wang", "8"),
        ("Wei Wang (2)", "9"),
    ]


def test_a_roster_gives_a_file_of_links_that_sign_in(site, tab):
    tab.open(f"/contests/{site.contest()}/manage")
    roster = "Class 9b;\n\nName;E-mail\n=Zoë;zoe@example.org\n"
    tab.press("Preview", file=("class.csv", roster.encode()))
    tab.press("Invite all")
    [row] = csv_rows(tab.download("Download as CSV"))
    assert (row["name"], row["email"]) == ("'=Zoë", "zoe@example.org")
    tab.sign_in(row["link"])
    assert tab.text("h1") == "=Zoë"


def test_a_join_link_has_no_form_once_entries_are_frozen(site, contest):
    link = site.call("POST", f"/contests/{contest}/link")["url"]
    site.freeze(contest)
    with open_tab(site) as tab:
        tab.open(link)
        assert "Entries are frozen" in tab.text() and "Your name" not in tab.text()


def test_an_entrant_is_offered_to_sign_in_to_another_contest(site, ada, tab):
    tab.sign_in(ada.link)
    tab.open(f"/contests/{site.contest()}")
    assert "My bot" not in tab.text("nav")
    tab.follow("Sign in to this contest")
    assert tab.text("h1") == "Sign in"


def test_an_entrants_page_shows_where_their_check_failed_and_their_name_as_text(site, contest, tab):
    ada = site.invite(contest, name := "Ada <img src=x onerror=alert(1)>")
    site.scripts[source := b"echo"] = failing(Fault("crash", 3, "it ended", stderr="<b>Oops"))
    assert site.upload(ada, source)["state"] == "failed"
    tab.sign_in(ada.link)
    steps = tab.text("*[@class='steps']")
    assert "crash in round 3" in steps and "<b>Oops" in steps
    assert tab.text("h1") == name
    site.upload(ada, shell_source())
    for page in ("", "/projector"):
        tab.open(f"/contests/{contest}{page}")
        assert name in tab.text("tbody") and tab.page.find(".//img") is None
