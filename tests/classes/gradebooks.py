"""One class as each learning system gives it, and what each system's import would make of a file.

Jo and Al are a group, two students are called Wei Wang, Mia handed in nothing, and Zoë handed in
again, late. Against rock, paper scores 1, rock 0.5 and scissors 0.
"""

import csv
import io
import re

from tests.classes.downloads import bot

PAPER, ROCK, SCISSORS = (bot("own", f'"{move}"') for move in "PRS")
ROCK_TOO = bot("other", '"RR"[0]')
PEOPLE = [
    ("Jo", "Doe", "Team A"),
    ("Al", "Roe", "Team A"),
    ("Wei", "Wang", ""),
    ("Wei", "Wang", ""),
    ("Mia", "Moe", ""),
    ("Zoë", "Ünal", ""),
]


def sheet(rows, delimiter=",", encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def cells(data):
    text = data.decode("utf-16" if data.startswith(b"\xff\xfe") else "utf-8-sig")
    delimiter = max(",;\t", key=text.splitlines()[0].count)
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


def worksheet(people=PEOPLE, first=15):
    header = ["Identifier", "Full name", "ID number", "Status", "Group", "Grade", "Maximum Grade"]
    header += ["Grade can be changed", "Last modified (grade)", "Feedback comments"]
    return [header] + [
        [f"Participant {n}", f"{a} {b}", f"00{n}", "Submitted", group, "", "20.00", "Yes", "-", ""]
        for n, (a, b, group) in enumerate(people, first)
    ]


def canvas_export(people=PEOPLE):
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Bot (42)"]
    return [
        [*header, "Current Score"],
        ["", "", "", "", "", "Manual Posting", ""],
        ["    Points Possible", "", "", "", "", "20.00", "(read only)"],
        *(
            [f"{b}, {a}", str(n), f"00{n}", f"u{n}", "A", "", "1.50"]
            for n, (a, b, _) in enumerate(people, 15)
        ),
    ]


_BLACKBOARD = ["Last Name", "First Name", "Username", "Student ID"]
_BLACKBOARD += ["Total [Total Pts: up to 1,020 Score] |7", "Bot [Total Pts: 20 Score] |42"]
_BLACKBOARD += ["Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format"]
_BRIGHTSPACE = ["OrgDefinedId", "Username", "Last Name", "First Name", "Project Groups"]
_BRIGHTSPACE += ["Bot Points Grade <Numeric MaxPoints:20 Weight:5>", "End-of-Line Indicator"]
EXPORTS = {
    # Each of the others works alone, in a group of their own.
    "Moodle": sheet(
        worksheet([(a, b, group or f"Solo_{n}") for n, (a, b, group) in enumerate(PEOPLE)]),
        encoding="utf-8-sig",
    ),
    "Canvas": sheet(canvas_export(), ";"),
    "Blackboard": sheet(
        [_BLACKBOARD]
        + [
            [b, a, f"u{n}", f"00{n}", "3.00", "Needs Grading" * (a != "Mia"), "", "", "", ""]
            for n, (a, b, _) in enumerate(PEOPLE, 15)
        ],
        "\t",
        "utf-16",
        quoting=csv.QUOTE_ALL,
    ),
    "Brightspace": sheet(
        [_BRIGHTSPACE]
        + [
            [f"#00{n}", f"#u{n}", b, a, group, "", "#"]
            for n, (a, b, group) in enumerate(PEOPLE, 15)
        ]
    ),
}
GROUPS = {
    "Canvas": "name,canvas_user_id,user_id,login_id,group_name,group_id\n"
    '"Doe, Jo",15,0015,u15,Team A,\n"Roe, Al",16,0016,u16,Team A,\n"Moe, Mia",19,0019,u19,,\n',
    "Blackboard": "id,group\nu15,Team A\nu16,Team A\n",
}
_FILES = "assignsubmission_file/bot.py"
DOWNLOADS = {
    # Each group's number is also that of a participant who is not in it.
    "Moodle": {
        f"Team A_19_{_FILES}": PAPER,
        f"Solo 2_18_{_FILES}": ROCK,
        f"Solo 3_17_{_FILES}": SCISSORS,
        f"Solo 5_15_{_FILES}": ROCK_TOO,
    },
    "Canvas": {
        "teama_16_500_bot.py": PAPER,
        "wangwei_17_501_bot.py": ROCK,
        "wangwei_18_502_bot.py": SCISSORS,
        "ünalzoë_20_503_bot.py": SCISSORS,
        "ünalzoë_LATE_20_504_bot-1.py": ROCK_TOO,
    },
    "Blackboard": {
        "Bot_Team A_attempt_2026-03-01-10-00-00_bot.py": PAPER,
        "Bot_u17_attempt_2026-03-01-10-00-00_bot.py": ROCK,
        "Bot_u18_attempt_2026-03-01-10-00-00_bot.py": SCISSORS,
        "Bot_u20_attempt_2026-03-01-10-00-00_bot.py": SCISSORS,
        "Bot_u20_attempt_2026-03-09-10-00-00_bot.py": ROCK_TOO,
    },
    "Brightspace": {
        "900-7 - Team A - Jo Doe - Mar 1, 2026 502 PM/bot.py": PAPER,
        "917-7 - Wei Wang - Mar 1, 2026 502 PM/bot.py": ROCK,
        "918-7 - Wei Wang - Mar 1, 2026 502 PM/bot.py": SCISSORS,
        "920-7 - Zoë Ünal - Mar 1, 2026 502 PM/bot.py": SCISSORS,
        "920-7 - Zoë Ünal - Mar 9, 2026 502 PM/bot.py": ROCK_TOO,
    },
}


def moodle_imports(data):
    """As mod/assign/feedback/offline reads it: three exact headings, and no grade out of range.

    An older one reads only UTF-8 with commas.
    """
    assert data.decode("utf-8-sig").startswith("Identifier,")
    header, *rows = cells(data)
    who, grade, _ = map(header.index, ("Identifier", "Grade", "Last modified (grade)"))
    assert {len(row) for row in rows} == {len(header)}
    marks = {int(row[who][len("Participant ") :]): row[grade] for row in rows}
    return {n: float(mark) for n, mark in marks.items() if mark and 0 <= float(mark) <= 20}


def canvas_imports(data):
    """As lib/gradebook_importer.rb reads it: UTF-8, with the student's columns first."""
    assert "\t" not in data.decode()
    header, *rows = cells(data)
    assert "Student" in header[0] and "ID" in header[1] and header[4] == "Section"
    assert {len(row) for row in rows} == {len(header)}
    [column] = (n for n, heading in enumerate(header) if heading.endswith("(42)"))
    [possible] = (row for row in rows if "Points Possible" in row[0])
    assert float(possible[column].replace(",", ".")) == 20  # or the import changes it
    return {int(e[1]): float(e[column].replace(",", ".")) for e in rows if e[1] and e[column]}


def blackboard_imports(data):
    """As "Work Offline" has it: by Username and the column's number, with cells in quotes."""
    header, *rows = cells(data)
    assert data.decode("utf-16").startswith('"')
    [column] = (n for n, heading in enumerate(header) if heading.endswith("|42"))
    marks = {int(row[header.index("Username")][1:]): row[column] for row in rows}
    return {n: float(mark) for n, mark in marks.items() if re.fullmatch(r"[\d.]+", mark)}


def brightspace_imports(data):
    """As "Importing grades" has it: an id, a Points Grade, and a # that ends each line."""
    header, *rows = cells(data)
    assert header[0] == "OrgDefinedId" and header[-1] == "End-of-Line Indicator"
    assert {row[-1] for row in rows} == {"#"}
    [column] = (n for n, heading in enumerate(header) if "Bot Points Grade" in heading)
    return {int(row[0][1:]): float(row[column]) for row in rows if row[column]}


IMPORTS = {
    "Moodle": moodle_imports,
    "Canvas": canvas_imports,
    "Blackboard": blackboard_imports,
    "Brightspace": brightspace_imports,
}
