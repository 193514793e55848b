"""Rosters as spreadsheets save them."""

import html
import re

import pytest

from botbout.contest.people.roster import read_roster
from botbout.contest.people.roster_sheet import Choices
from botbout.contest.refusals import Conflict
from botbout.errors import InputError

PEOPLE = [("Ada Lovelace", "ada@example.org"), ("Zoë O'Neil", "zoe@example.org")]
ROWS = "Ada Lovelace;ada@example.org\nZoë O'Neil;zoe@example.org\n"


def people(text, saved_in="utf-8", **choices):
    roster = read_roster(text.encode(saved_in), Choices(**choices))
    return [(person.name, person.email) for person in roster]


def ids(text, **choices):
    return {each.name: each.student_id for each in read_roster(text.encode(), Choices(**choices))}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "text",
    [
        f"name;email\n{ROWS}",
        ROWS,
        f"Class 9b, autumn;\n;\n\n Full Name ;E-Mail\n\n{ROWS};\n\n".replace("\n", "\r\n"),
        f"Students\nName;Email\n{ROWS}Name;Email\n{ROWS}",
        f"```csv\nname;email\n---;---\n{ROWS}```\n",
        f"sep=;\nname;email\n{ROWS}",
        ";Surname;First name;Email address;Mark\n;Lovelace;Ada;ada@example.org;1\n"
        ";O'Neil;Zoë;zoe@example.org;2",
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(text, delimiter, encoding):
    assert people(text.replace(";", delimiter), encoding) == PEOPLE


@pytest.mark.parametrize("first", ["Ada", "Class Clown", "Class 10B", "Imię", "Group 1", "R2D2"])
def test_without_a_header_or_an_email_the_organiser_says_where_the_people_begin(first):
    text = f"{first}\n\nGrace\nPlayer\n"
    with pytest.raises(
        InputError, match=rf"whether line 1, '{first}', is a person.* \?first_line="
    ):
        people(text)
    assert people(text, first_line=1) == [(first, ""), ("Grace", ""), ("Player", "")]
    assert people(text, first_line=2) == [("Grace", ""), ("Player", "")]


def test_under_headings_that_are_not_known_the_organiser_names_the_columns():
    text = "Sukunimi;Etunimi;Osoite\nLovelace;Ada;ada@example.org\n"
    with pytest.raises(InputError, match=r"Etunimi \(column 2\).* add \?first_line=\.{3}&name="):
        people(text)
    assert people(text, first_line=2, name=2, surname=1) == PEOPLE[:1]


@pytest.mark.parametrize(
    ("heading", "one", "other"),
    [
        ("Matrikel", "001", "002"),
        ("Ref no.", "1", "2"),
        ("Code", "21/CS/001", "21/CS/002"),
        ("Matricule", "2023.1001", "123 456 789"),
    ],
)
def test_a_column_that_looks_like_ids_is_not_dropped_unless_the_organiser_says(heading, one, other):
    text = f"Name,{heading}\nAda,{one}\nBo,{other}"
    with pytest.raises(InputError, match=r"\(column 2\) looks like IDs.* \?student_id="):
        ids(text)
    assert ids(text, student_id=2) == {"Ada": one, "Bo": other}
    assert ids(text, student_id=0) == {"Ada": "", "Bo": ""}


@pytest.mark.parametrize("heading", ["Student ID", "Matrikel"])
def test_of_several_columns_of_ids_the_organiser_says_which(heading):
    text = f"ID,Name,{heading}\n1,Ada,0900\n2,Bo,0901"  # a form numbers its answers
    with pytest.raises(InputError, match=r"\(column 3\) looks like IDs.* \?student_id="):
        ids(text)
    assert ids(text, student_id=3) == {"Ada": "0900", "Bo": "0901"}
    assert ids(text, student_id=1) == {"Ada": "1", "Bo": "2"}


def test_marks_dates_and_a_shared_year_are_no_ids():
    text = "Name,Mark,Born,Year\nAda,100,2010-03-01,2026\nBo,71,2010-11-30,2026"
    assert ids(text) == {"Ada": "", "Bo": ""}


def test_canvas_s_gradebook_gives_its_students_with_the_ids_that_grading_uses():
    text = (
        "Student,ID,SIS User ID,Section,Task (7)\n,,,,Manual Posting\n    Points Possible,,,,5.00\n"
        '"Byron, Ada",31,0900,B,\n"Young, Cy",32,0901,B,'
    )
    assert ids(text) == {"Byron, Ada": "31", "Young, Cy": "32"}


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Paweł", "windows-1250"),
        ("Dvořák", "windows-1250"),
        ("Yıldız", "windows-1254"),
        ("Иван", "windows-1251"),
        ("Søren", "windows-1252"),
        ("José", "macintosh"),
        ("René", "cp850"),
        ("山田", "cp932"),
    ],
)
def test_letters_that_read_in_two_ways_are_not_guessed(name, encoding):
    text = f"Name;Reg No\n{name};001"
    with pytest.raises(InputError, match=r"not saved as CSV UTF-8.* add \?encoding="):
        people(text, encoding)
    assert people(text, encoding, encoding=encoding) == people(text) == [(name, "")]


def test_an_encoding_must_be_known_and_fit():
    with pytest.raises(InputError, match="one of windows-1252, windows-1250"):
        people("Name\nZoë", "cp1252", encoding="zlib")
    with pytest.raises(InputError, match=r"line 2 .* a letter that its encoding lacks"):
        people("Name\nZoë", "cp1252", encoding="cp932")


def test_excel_s_empty_columns_and_rows_count_for_nothing():
    text = "".join(f"{row}{';' * 16_382}\n" for row in ["Name;Email", *ROWS.splitlines()])
    assert people(text + ";;\n" * 1_000_000) == PEOPLE


def test_a_quoted_name_keeps_its_comma():
    assert people('name,email\n"Lovelace, Ada",\n') == [("Lovelace, Ada", "")]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "lists nobody"),
        ("PK\x03\x04", "save it as CSV"),
        ("Ada,Lovelace\nGrace,Hopper\n", "which column"),
        ("name\nLovelace, Ada\n", "Line 2 .* more cells"),
        ("name,email\nAda,a@example.org\n,b@example.org\n", "name on line 3 .* empty"),
        ("name,email\nLovelace,Ada\n", "Line 2 .* 'Ada' as an email"),
        ("Name;Vorname\nLovelace;Ada", "which column"),
        ("Class 10B\nCy,c@x.org", "whether line 1"),
        ("Ada,a@x.org\nName,Email\nCy,c@x.org", "whether line 1"),
        ("Etunimi,Surname\nAda,Lovelace", "which column"),
        ("Name,Matricule\nAda,1001\nBo,1002\nCy,n/a", "looks like IDs"),
        pytest.param("Name" + ",x" * 1000, "more than 1,000 columns", id="wide"),
        ('name\n"Ada\nGrace\n', "never closed"),
    ],
)
def test_a_roster_that_could_be_misread_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        people(text)


def test_a_roster_can_be_sent_again_and_is_taken_whole_or_not_at_all(site):
    path = f"/contests/{site.contest()}"

    def send(rows):
        files = {"file": ("roster.csv", f"name;email\n{rows}".encode())}
        return site.ask("POST", f"{path}/roster", site.token, files=files)

    token = send(ROWS).json()[0]["link"]["token"]
    assert [bool(each["link"]) for each in send(ROWS + "Alan;").json()] == [False, False, True]
    assert site.get("/me", token)["role"] == "entrant"
    assert send("Grace;\nAda Lovelace;no email").status_code == 422
    assert len(site.get(f"{path}/entrants")) == 3
    assert send("".join(f"Person {n};\n" for n in range(998))).status_code == 409
    assert len(site.get(f"{path}/entrants")) == 3


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Name\nLi Na\nLina", [("Li Na", ""), ("Lina", "")]),
        ("Name\nWei Wang\nWei Wang", [("Wei Wang", "")] * 2),
        ("Name,Email\nCy,c@x.org\nCy,c@x.org", [("Cy", "c@x.org")]),
        ("Name,School email\nCy,c@x.org", [("Cy", "c@x.org")]),
        ("Name,Parent email,Contact\nCy,p@x.org,c@x.org", [("Cy", "c@x.org")]),
        ("Preferred name,Surname,Email\nCy,Young,c@x.org", [("Cy Young", "c@x.org")]),
        ("Full name,Surname,Email\nCy Young,Young,c@x.org", [("Cy Young", "c@x.org")]),
        ("Name,Surname\nCy Young,Young\nLi,Li", [("Cy Young", ""), ("Li Li", "")]),
        ("Student,Name,Email\n1001,Cy,c@x.org", [("Cy", "c@x.org")]),
        ("Student,First name\n1001,Cy", [("Cy", "")]),
        ("# Exported today\nClass 10B\nName\nAda", [("Ada", "")]),
        ("Class Clown,c@x.org\nAda,", [("Class Clown", "c@x.org"), ("Ada", "")]),
        ("Ada,a@x.org\nStudent,s@x.org", [("Ada", "a@x.org"), ("Student", "s@x.org")]),
        ("Vorname\nAda", [("Ada", "")]),
        ("Nachname;Vorname;E-Mail-Adresse\nYoung;Cy;c@x.org", [("Cy Young", "c@x.org")]),
        ("Name,Preferred name,Surname\nCyrus,,Young", [("Cyrus Young", "")]),
        ("Student,Surname\nAda,Byron", [("Ada Byron", "")]),
        ("Students\nName\nAda", [("Ada", "")]),
        ("ID,Name,Email\n7,Ada,\n7,Ada,a@x.org\n8,Ada,a@x.org", [("Ada", "a@x.org")] * 2),
        ("Pupil name\nCy", [("Cy", "")]),
        ("Student First Name,Student Last Name\nCy,Young", [("Cy Young", "")]),
    ],
)
def test_nobody_is_dropped_or_misnamed(text, expected):
    assert people(text) == expected


def test_too_long_a_roster_is_refused_before_its_end_is_read():
    with pytest.raises(Conflict, match="at most 1,000"):
        people("Name\n" + "Ada\n" * 2000 + "x" * 200_000)  # a cell that is too long for csv


@pytest.mark.parametrize(
    ("first", "again", "expected"),
    [
        (
            "1,Wei Wang,\n2,Wei Wang,",
            "2,Wei Wang,b@x\n1,Wei Wang,",
            ["Wei Wang", "Wei Wang (2) b@x"],
        ),
        (",Wei,a@x\n,Wei,b@x", ",Wei,c@x\n,Wei,a@x", ["Wei a@x", "Wei (2) c@x"]),
        (",Li Na,\n,Lina,", ",Lina,\n,Li Na,", ["Li Na", "Lina"]),
        (",Ada,a@x\n,Cy,", ",Ada,b@x\n,Cy,c@x", ["Ada b@x", "Cy c@x"]),
        ("007,Ada,a@x", "7.0,Ada,", ["Ada a@x"]),
        ("1,Ada,a@x", "1,Ada King,a@x", ["Ada a@x"]),
        (",Bots (1),", ",Bots (2),", ["Bots (1)", "Bots (2)"]),
        (",Wei,\n,Wei,", ",Wei (2),b@x", ["Wei", "Wei (2) b@x"]),
        ("1,Ada,", "2,Ada,", ["Ada", "Ada (2)"]),
        ("1,Ada,\n,Bo,home@x", "1,Cy,\n,Di,home@x", ["Ada", "Bo home@x", "Cy", "Di home@x"]),
    ],
)
def test_a_second_roster_updates_the_same_people_and_merges_no_others(site, first, again, expected):
    path = f"/contests/{site.contest()}"
    for rows in (first, again):
        files = {"file": ("roster.csv", f"Student ID,Name,Email\n{rows}".encode())}
        site.call("POST", f"{path}/roster?namesakes=same", files=files)
    listed = site.get(f"{path}/entrants")
    assert [f"{each['name']} {each['email']}".strip() for each in listed] == expected
    assert {each["student_id"] for each in site.ask("GET", f"{path}/entrants").json()} == {None}


def test_the_api_does_not_guess_whether_a_namesake_is_the_same_person(site):
    path = f"/contests/{site.contest()}"

    def send(email, query=""):
        files = {"file": ("roster.csv", f"Name,Email\nWei,{email}".encode())}
        return site.ask("POST", f"{path}/roster{query}", site.token, files=files)

    assert [send("a@x").status_code, send("A@x").status_code] == [201, 201]
    assert "add ?namesakes=same" in send("b@x").json()["detail"]
    assert send("b@x", "?namesakes=new").json()[0]["link"]
    assert [each["email"] for each in site.get(f"{path}/entrants")] == ["A@x", "b@x"]


def test_the_api_refuses_an_unclear_roster_and_takes_the_columns_as_arguments(site):
    path = f"/contests/{site.contest()}"

    def send(query):
        files = {"file": ("roster.csv", "Paweł;Nowak;007\n".encode("cp1250"))}
        return site.ask("POST", f"{path}/roster?{query}", site.token, files=files)

    assert "?encoding=...&first_line=...&name=...&student_id=... " in send("").json()["detail"]
    query = "encoding=windows-1250&first_line=1&name=1&student_id=3"
    assert send(f"{query}&surename=2").status_code == 422 and not site.get(f"{path}/entrants")
    [invited] = send(f"{query}&surname=2").json()
    assert (invited["entrant"]["name"], invited["entrant"]["student_id"]) == ("Paweł Nowak", "007")


def test_the_preview_invites_nobody_by_a_reading_that_it_has_not_shown(site):
    path = f"/contests/{site.contest()}"
    files = {"file": ("roster.csv", "Name;Matrikel\nPaweł;007\n".encode("cp1250"))}
    with site.browser(site.token) as browser:

        def invite_all(preview):
            """Presses that button with the same choices, whatever the page shows."""
            hidden = re.findall(r'name="(roster|shown)" value="(.*?)"', preview)
            fields = {name: html.unescape(value) for name, value in hidden}
            fields |= {"student_id": "2", "encoding": "windows-1250"}
            return browser.submit(f"{path}/roster", fields, follow_redirects=True).text

        first = browser.submit(f"{path}/roster/preview", files=files, follow_redirects=True).text
        assert "encoding is not clear" in first and "looks like IDs" in first
        second = invite_all(first)
        assert "Paweł" in second and "not clear" not in second and "looks like" not in second
        assert not site.get(f"{path}/entrants")
        invite_all(second)
    assert [(e["name"], e["student_id"]) for e in site.get(f"{path}/entrants")] == [
        ("Paweł", "007")
    ]


def test_an_id_keeps_the_zeros_that_a_spreadsheet_dropped(site):
    path = f"/contests/{site.contest()}"
    for rows in ("007,Ada", "7,Ada"):
        site.call("POST", f"{path}/roster", files={"file": ("r.csv", f"ID,Name\n{rows}".encode())})
    assert [each["student_id"] for each in site.get(f"{path}/entrants")] == ["007"]


@pytest.mark.parametrize(
    ("text", "choices", "cause"),
    [
        (f"Name;Email;Mark\n{ROWS};;\nTotal;;7", {}, "Line 5, 'Total', may be a total"),
        (f"Name;Email\n{ROWS}\nGroup B;\nName;Email\nBo;b@example.org", {}, "'Group B', may be"),
        (f"Name;Email\n{ROWS}", {"surname": 9}, "no column 9"),
        ("Name;Matrikelnummer\nAda;2.02601E+11", {}, "a spreadsheet has rounded"),
        ("Name;Vorname\nLovelace;Ada", {}, "give that as the surname"),
    ],
)
def test_what_would_invite_the_wrong_people_is_refused(text, choices, cause):
    with pytest.raises(InputError, match=cause):
        people(text, **choices)
