"""The organiser's downloads and list, which name everyone."""

import io
import re
import zipfile

import pytest

from tests.helpers import botbout_json
from tests.web.acting import csv_rows
from tests.web.sites import shell_source


@pytest.fixture(scope="module")
def finished(site):
    """A contest with someone for each way of not playing."""
    contest = site.contest()

    def enter(name, source=None, filename="bot.sh", **fields):
        details = {"email": f"{name}@example.org", "student_id": f"ID-{name}"}
        person = site.invite(contest, name, **details, **fields)
        if source:
            site.upload(person, source, filename)
        return person

    site.team_mate(enter("ada", shell_source("P"), team="Red"), "=bo", student_id="ID-bo")
    enter("cy", shell_source("R"))
    enter("di")
    enter("ed", b"There is nothing to run here.", "bot.txt")
    site.call("PATCH", f"/entrants/{enter('flo', shell_source()).id}", json={"disqualified": True})
    site.house_bot(contest, shell_source())
    site.final(contest, house_bots=False)
    return f"/contests/{contest}"


def test_the_organisers_csv_has_every_person_and_why_they_did_not_play(site, finished):
    rows = csv_rows(site.ask("GET", f"{finished}/standings.csv", site.token).content)
    columns = ("rank", "bot", "name", "email", "student_id", "house", "not_played")
    assert [tuple(map(row.get, columns)) for row in rows] == [
        ("1", "Red", "ada", "ada@example.org", "ID-ada", "False", ""),
        ("1", "Red", "'=bo", "", "ID-bo", "False", ""),
        ("2", "cy", "cy", "cy@example.org", "ID-cy", "False", ""),
        ("", "di", "di", "di@example.org", "ID-di", "False", "no upload"),
        ("", "ed", "ed", "ed@example.org", "ID-ed", "False", "failed its check"),
        ("", "flo", "flo", "flo@example.org", "ID-flo", "False", "disqualified"),
        ("", "house", "", "", "", "True", "left out"),
    ]


def test_the_organisers_csv_fills_a_gradebook(site, finished, tmp_path):
    results = site.ask("GET", f"{finished}/standings.csv", site.token).content
    (tmp_path / "final.csv").write_bytes(results)
    rows = "".join(f"{name},ID-{name},\n" for name in ("ada", "bo", "cy", "di", "flo"))
    (tmp_path / "book.csv").write_text(f"Username,Student ID,Bot [Total Pts: 8 Score] |1\n{rows}")
    book = botbout_json("grade", "final.csv", "--gradebook=book.csv", cwd=tmp_path)
    marks = {each["student_id"]: each["mark"] for each in book["grades"]}
    assert marks == {"ada": 8, "bo": 8, "cy": 4, "di": None, "ID-ed": None, "flo": None}


def test_the_public_csv_has_none_of_that_also_when_the_organiser_downloads_it(site, finished):
    public = site.ask("GET", f"{finished}/standings.csv").content
    assert [row["bot"] for row in csv_rows(public)] == ["Red", "cy"]
    assert not re.search(rb"@|ID-|ada|house|not_played", public)
    with site.browser(site.token) as browser:
        button = re.search(r'href="([^"]+)">Download CSV', browser.get(finished).text)[1]
        assert browser.get(button).content == public


def test_the_entries_zip_says_whose_each_folder_is(site, finished):
    data = site.ask("GET", f"{finished}/entries.zip", site.token).content
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        rows = csv_rows(archive.read("people.csv"))
        assert archive.read(f"{rows[1]['folder']}/bot.sh") == shell_source("P")
    assert [(row["folder"], row["student_id"], row["email"]) for row in rows[:4]] == [
        ("red", "ID-ada", "ada@example.org"),
        ("red", "ID-bo", ""),
        ("cy", "ID-cy", "cy@example.org"),
        ("", "ID-di", "di@example.org"),
    ]


def test_the_organisers_csv_tells_no_place_that_is_held_back(site):
    contest = site.contest()
    for move in "RP":
        site.upload(site.invite(contest, move), shell_source(move))
    site.held_final(contest, "places")
    rows = csv_rows(site.ask("GET", f"/contests/{contest}/standings.csv", site.token).content)
    assert [(row["name"], row["rank"], row["not_played"]) for row in rows] == [
        (name, "", "not revealed yet") for name in "RP"
    ]


def test_manage_lists_a_page_of_entrants_and_finds_the_others(site):
    path = f"/contests/{site.contest()}"
    rows = "".join(f"Person {n},p{n}@example.org,S{n:04}\n" for n in range(1, 121))
    site.call(
        "POST", f"{path}/roster", files={"file": ("r.csv", f"Name,Email,ID\n{rows}".encode())}
    )
    with site.browser(site.token) as browser:

        def listed(**query):
            page = browser.get(f"{path}/manage", params=query).text
            assert len(page) < 100_000
            return [int(each) for each in re.findall(r"<b><bdi>Person (\d+)", page)]

        assert [each for page in "123" for each in listed(page=page)] == list(range(1, 121))
        assert listed(page=99) == listed(page=3) and listed(page="x") == listed()
        assert listed(find="P77@") == listed(find="s0077") == listed(find="person  77") == [77]
        last = site.get(f"{path}/entrants")[-1]["id"]
        back = browser.submit(f"/entrants/{last}/standing", {"disqualified": "true", "page": "3"})
        assert back.headers["location"] == f"{path}/manage?page=3#entrant-{last}"
