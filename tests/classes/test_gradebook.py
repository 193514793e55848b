"""From a download to the file that a learning system imports. The matches are scripted."""

import html
import re
import zipfile
from pathlib import Path

import pytest

from botbout.bots.packing.archives import read_archive
from tests.classes.downloads import PDF, moodle, save
from tests.classes.gradebooks import (
    DOWNLOADS,
    EXPORTS,
    GROUPS,
    IMPORTS,
    PAPER,
    ROCK,
    SCISSORS,
    canvas_export,
    cells,
    sheet,
    worksheet,
)
from tests.classes.graded import grade_on, let_win, rows_of
from tests.helpers import botbout, botbout_json
from tests.tournament.scripted import Hosts

pytestmark = pytest.mark.usefixtures("without_pages")

OUT = Path("results")
GRADE = ["grade", "class.zip", "--game=rps", "--rule=rounds=3", "--against=sample:rock"]
GRADE += ["--repeats=1"]
FILL = [*GRADE, "--gradebook=export.csv"]


class OneMoveHosts(Hosts):
    """A bot plays the move that its source has. One that has none plays rock."""

    async def admit(self, bundle, terms):
        found = re.search(rb'"move": "([RPS])', b"".join(read_archive(bundle.data).values()))
        self.scripts[bundle.name] = lambda legal, round, chance: found[1].decode() if found else "R"
        return await super().admit(bundle, terms)


@pytest.fixture(autouse=True)
def hosts(monkeypatch, tmp_path):
    return grade_on(OneMoveHosts(), monkeypatch, tmp_path)


def hand_in(system):
    """Gives the command that fills its gradebook."""
    save("class.zip", DOWNLOADS[system])
    save(".", {"export.csv": EXPORTS[system], "groups.csv": GROUPS.get(system, "")})
    return FILL + ["--groups=groups.csv"] * (system in GROUPS)


def filled():
    return (OUT / "gradebook.csv").read_bytes()


def imported(system):
    return IMPORTS[system](filled())


def page(title):
    return html.unescape((OUT / f"feedback/{title}.html").read_text("utf-8"))


def zipped_pages(system):
    with zipfile.ZipFile(OUT / f"feedback-for-{system}.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.mark.parametrize("system", EXPORTS)
def test_each_system_imports_the_right_marks_and_nothing_else_changes(system, hosts):
    said = botbout(*hand_in(system)).stdout
    namesakes = {} if system == "Brightspace" else {17: 10, 18: 0}
    assert imported(system) == {15: 20, 16: 20, 20: 10} | namesakes
    assert re.search(r"Handed in nothing, so no mark: Mia Moe|no mark: Moe, Mia", said)
    assert ("Namesakes, so no mark" in said) == (system == "Brightspace")
    assert len({spec.bots[0].name for spec in hosts.played} - {"rock"}) == 4
    before, after = cells(EXPORTS[system]), cells(filled())
    columns = zip(zip(*before, strict=True), zip(*after, strict=True), strict=True)
    changed = [old[0] for old, new in columns if old != new]
    assert all(re.match("Bot|Grade$|Feedback (comments|to Learner)", each) for each in changed)
    assert filled().splitlines()[0] == EXPORTS[system].splitlines()[0]
    assert {row["similar_to"] for row in rows_of(OUT).values()} == {""}


def test_without_a_file_of_groups_only_the_member_whose_files_canvas_gave_has_a_mark():
    hand_in("Canvas")
    assert "in a file for --groups" in botbout(*FILL).stdout
    assert imported("Canvas") == {16: 20, 17: 10, 18: 0, 20: 10}


def test_the_teacher_says_whose_a_namesake_s_work_is():
    save(".", {"whose.csv": "id,group,work\nu17,,918\n0018,,917"})
    botbout(*hand_in("Brightspace"), "--groups=whose.csv")
    assert imported("Brightspace") == {15: 20, 16: 20, 17: 0, 18: 10, 20: 10}


def test_a_mark_that_is_there_stays_unless_there_is_work_and_it_may_change():
    rows = worksheet([(name, "X", "") for name in ("Ann", "Bo", "=Cy", "Di")], first=1)
    rows[1][5], rows[1][9] = "3.00", "Nice, but\r\nlate."
    rows[2][5], rows[2][7] = "4.00", "No"
    rows[3][5] = "5.00"
    work = {"Ann X_1": PAPER, "Bo X_2": PAPER, "Ed X_9": PAPER}
    save(
        "class.zip",
        moodle({k: {"bot.py": v} for k, v in work.items()} | {"Di X_4": {"a.pdf": PDF}}),
    )
    save(".", {"export.csv": sheet(rows)})
    notes = botbout_json(*FILL, "--points=15")["notes"]
    assert {note.split(",")[0]: ids for note, ids in notes.items()} == {
        "Had another mark": ["1"],
        "Locked in the gradebook": ["2"],
        "Handed in nothing": ["3"],
        "Not in the gradebook": ["9"],
    }
    assert imported("Moodle") == {1: 15, 2: 4, 3: 5, 4: 0}
    first = filled()
    assert cells(first)[1][9] == "Nice, but\r\nlate. [botbout: Your bot's score is 100.0%.]"
    assert cells(first)[3][1] == rows_of(OUT)["3"]["student"] == "'=Cy X"
    save(".", {"export.csv": first})
    botbout(*FILL, "--points=15")
    assert filled() == first
    botbout(*GRADE, "--gradebook=none")
    assert not (OUT / "gradebook.csv").exists()


def test_an_older_moodle_s_copies_for_each_member_play_once(hosts):
    names = {"Team-A-Jo Doe_15": PAPER, "Team-A-Al Roe_16": PAPER, "Team-B-Wei Wang_17": PAPER}
    names["Team-C-Wei Wang_18"] = ROCK
    save("class.zip", moodle({name: {"bot.py": source} for name, source in names.items()}))
    assert "are taken for participants'" in botbout(*GRADE).stderr
    rows = rows_of(OUT)
    assert [rows[each]["similar_to"] for each in ("15", "16", "17")] == ["17", "17", "16; 15"]
    assert (rows["15"]["student"], rows["15"]["group"]) == ("Jo Doe", "Team-A")
    assert len(zipped_pages("moodle")) == 4
    people = [("Jo", "Doe", "Team-A"), ("Al", "Roe", "Team-A"), ("Wei", "Wang", "Team-B")]
    save(".", {"export.csv": sheet(worksheet([*people, ("Wei", "Wang", "Team-C")]))})
    assert [each["before"] for each in botbout_json(*FILL)["moved"]] == [1, 1, 1, 0.5]
    assert imported("Moodle") == {15: 20, 16: 20, 17: 20, 18: 10}


def test_a_moodle_group_s_number_is_never_a_participant_s():
    folders = ["Gone_15", "Default group", "Team 1.1_16", "Red Blue_17"]
    save("class.zip", moodle({name: {"bot.py": PAPER} for name in folders}))
    groups = ["Late", "Team 1.1", "Team 11", "Red_Blue", "Default group"]
    save(".", {"export.csv": sheet(worksheet([("A", "B", each) for each in groups]))})
    botbout(*FILL)
    assert imported("Moodle") == {18: 20, 19: 20}
    assert [rows_of(OUT)[each]["status"] for each in ("15", "16")] == ["missing", "unclear"]
    save(".", {"export.csv": sheet(worksheet([("A", "B", "")] * 5))})
    assert "under another name" in botbout(*FILL).stdout and imported("Moodle") == {}


def test_a_group_that_handed_in_two_things_has_no_mark_until_the_teacher_chooses():
    command = hand_in("Canvas")
    save("class.zip", {"doejo_15_500_bot.py": PAPER, "roeal_16_501_bot.py": ROCK})
    assert "Several different pieces of work" in botbout(*command).stdout
    assert imported("Canvas") == {}
    save(".", {"groups.csv": "id,group,work\n15,A,16\n16,A,"})
    botbout(*command)
    assert imported("Canvas") == {15: 10, 16: 10}


def test_gradescope_s_submitters_are_found_by_their_numbers_or_emails():
    metadata = """\
submission_900:
  :submitters:
  - {":name": Jo Doe, ":sid": 0015, ":email": jo@x.org}
  - :name: Al Roe
    :sid:
    :email: u16
  :created_at: 2026-03-01 17:34:00.861687000 Z
submission_901:
  :submitters:
  - :name: Somebody Else
    :sid: '0019'
"""
    files = {"submission_900/bot.py": PAPER, "submission_901/bot.py": ROCK}
    files["submission_metadata.yml"] = metadata
    save("class.zip", {f"assignment_1_export/{name}": data for name, data in files.items()})
    assert "Gradescope: 2 " in botbout(*GRADE).stderr
    assert {key: row["student"] for key, row in rows_of(OUT).items()} == {
        "0015": "Jo Doe",
        "u16": "Al Roe",
        "0019": "Somebody Else",
    }
    save(".", {"export.csv": EXPORTS["Canvas"]})
    assert "under another name" in botbout(*FILL).stdout
    assert imported("Canvas") == {15: 20, 16: 20}


def test_adjustments_change_marks_and_only_their_own_student_sees_them():
    command = hand_in("Moodle")
    botbout(*command)
    rows = "ID;Mark;Factor;Reason\n15;;0,9;2 days <late>\n0019;12,5;;By email\nSolo_2;;110%;Bonus"
    save(".", {"own.csv": rows})
    moved = botbout_json(*command, "--adjustments=own.csv")["moved"]
    assert sorted(tuple(each.values()) for each in moved) == [
        ("15", 20, 18),
        ("17", 10, 11),
        ("19", None, 12.5),
    ]
    assert "0 marks moved" in botbout(*command, "--adjustments=own.csv").stdout
    assert imported("Moodle") == {15: 18, 16: 20, 17: 11, 18: 0, 19: 12.5, 20: 10}
    assert "multiplied by 0.9: 2 days &lt;late&gt;" in cells(filled())[1][-1]
    assert "2 days <late>" in page("Jo Doe (15)") and "By email" in page("Mia Moe (19)")
    shared = zipped_pages("moodle")["Team A_19_assignsubmission_file_/botbout-feedback.html"]
    assert "2 days" not in shared + page("Al Roe (16)") and "Your mark" not in shared
    assert "0 marks moved" in botbout("grade", "class.zip", "--again").stdout
    assert "Jo Doe (15): from 18 to 20" in botbout(*command, "--adjustments=none").stdout


def test_a_flag_that_the_last_grading_had_is_asked_for_and_never_carried_over(hosts):
    command = [*hand_in("Canvas"), "--adjustments=own.csv"]
    save(".", {"own.csv": "id,factor\n15,0.5"})
    save("late.zip", {"moemia_19_505_bot.py": PAPER})
    botbout(*command)
    botbout("grade", "late.zip", *command[2:])
    played = len(hosts.played)
    for flag in ("--gradebook", "--groups", "--adjustments"):
        without = [each for each in command if not each.startswith(flag)]
        assert f"{flag} none" in botbout(*without, status=2).stderr
    without = [each for each in command if not each.startswith(("--game", "--rule", "--against"))]
    assert "was of rps. Give --game" in botbout(*without, status=2).stderr
    said = botbout("grade", "class.zip", "--again", "--column=Bot", status=2).stderr
    assert "own.csv. Give each again" in said and len(hosts.played) == played
    botbout(*FILL, "--groups=none", "--adjustments=none")
    assert "0 marks moved" in botbout(*FILL).stdout
    assert imported("Canvas") == {16: 20, 17: 10, 18: 0, 20: 10}


def test_the_marks_that_moved_are_those_that_each_student_was_given():
    command = hand_in("Moodle")
    botbout(*GRADE)  # its ids are the groups' numbers
    save(".", {"own.csv": "mark,id\n6,19"})
    command += ["--adjustments=own.csv"]
    assert "moved" not in botbout_json(*command, "--points=15")
    moved = {e["student_id"]: (e["before"], e["score"]) for e in botbout_json(*command)["moved"]}
    assert moved == {"15": (15, 20), "16": (15, 20), "17": (7.5, 10), "20": (7.5, 10)}


@pytest.mark.parametrize("groups", ["15,,15\n16,,15", "16,,15", "16,B,15", "16,,15\n17,,17"])
def test_a_zipped_page_has_a_mark_and_a_reason_only_for_the_one_student_who_gets_it(groups):
    hand_in("Canvas")
    work = ("doejo_15_500_bot.py", "wangwei_17_501_bot.py", "teamz_18_502_bot.py")
    save("class.zip", dict.fromkeys(work, PAPER))
    reasons = "id,factor,reason\n16,0.5,In hospital\n17,0.9,Slow\n18,0.9,Copied"
    save(".", {"groups.csv": f"id,group,work\n{groups}", "own.csv": reasons})
    botbout(*FILL, "--groups=groups.csv", "--adjustments=own.csv")
    pages = {name.split("_")[1]: text for name, text in zipped_pages("canvas").items()}
    assert not re.search("Your mark|In hospital|Roe, Al|Copied", pages["15"] + pages["18"])
    assert "Slow" in pages["17"] and "In hospital" in page("Roe, Al (16)")


def test_a_number_that_ends_a_canvas_group_s_name_is_no_student_s_id():
    people = [("Al", f"Roe{n}", "") for n in range(15, 105)]
    names = ("team_17_100_500_a.py", "team_18_102_501_a.py", "19_103_502_a.py")
    save("class.zip", dict.fromkeys((*names, "crew_101_104_503_a.py"), PAPER))
    groups = "id,group\n100,Team_17\n20,Team_17\n102,Team_18\n103,19\n104,Crew_101"
    save(".", {"export.csv": sheet(canvas_export(people)), "groups.csv": groups})
    botbout(*FILL, "--groups=groups.csv")
    assert imported("Canvas") == {20: 20, 100: 20, 102: 20, 103: 20}
    assert rows_of(OUT)["104"]["status"] == "unclear"
    assert "feedback_100_500_botbout-feedback.html" in zipped_pages("canvas")


def test_a_canvas_name_that_fits_two_students_gives_neither_a_mark():
    people = [("Al", f"Roe{n}", "") for n in range(15, 105)]
    save("class.zip", dict.fromkeys(("al_100_500_2024_a.py", "crew_101_104_503_a.py"), PAPER))
    save(".", {"export.csv": sheet(canvas_export(people))})
    botbout(*FILL)
    assert imported("Canvas") == {100: 20}
    assert {rows_of(OUT)[each]["status"] for each in ("101", "104")} == {"unclear"}


def test_a_half_is_rounded_up_in_the_comment(hosts, monkeypatch):
    let_win(hosts, monkeypatch, "Ann X", wins=1)
    save("class.zip", moodle({"Ann X_1": {"bot.py": PAPER}}))
    save(".", {"export.csv": sheet(worksheet([("Ann", "X", "")], first=1))})
    botbout(*GRADE[:-1], "--repeats=16", "--gradebook=export.csv")
    assert cells(filled())[1][-1] == "[botbout: Your bot's score is 6.3%.]"


def test_an_extension_is_only_its_reason_and_moodle_gets_utf_8_with_commas():
    rows = worksheet([(name, "X", "") for name in ("Ann", "Bo", "Cy", "Di")], first=1)
    rows[1][3], rows[1][5], rows[3][5] = "Submitted for grading - 2 days late", "B+", "12.125"
    work = {"Ann X_1": PAPER, "Cy X_3": ROCK, "Di X_4": ROCK}
    save("class.zip", moodle({name: {"bot.py": source} for name, source in work.items()}))
    own = "id,mark,factor,reason\n1,,1,Agreed\n2,,1,Until Friday\n3,,1.125,\n4,12.126,,"
    save(".", {"export.csv": sheet(rows, ";", "utf-16"), "own.csv": own})
    said = botbout(*FILL, "--adjustments=own.csv").stdout
    assert imported("Moodle") == {1: 20, 3: 11.25, 4: 12.13}
    assert "no mark: Bo X (2) [Until Friday]" in said and "replaced: Ann X (1) and Cy X (3)" in said
    comments = [row[-1] for row in cells(filled())[1:3]]
    assert comments == ["[botbout: Your bot's score is 100.0%. Agreed]", "[botbout: Until Friday]"]
    assert "Until Friday" in page("Bo X (2)") and "multiplied" not in page("Ann X (1)")
    assert [row["late"] for row in rows_of(OUT).values()] == ["yes", "", "", ""]


def test_a_gradebook_and_a_download_that_are_swapped_are_told_their_places():
    hand_in("Canvas")
    said = botbout("grade", "export.csv", "--gradebook=class.zip", status=2).stderr
    assert "the download comes first" in said


def test_an_older_folder_s_gitignore_gets_the_names_that_it_lacks():
    botbout(*hand_in("Canvas"))
    older = (OUT / ".gitignore").read_text().replace("/teacher.html\n", "")
    older = older.replace("for-*", "for-moodle").replace("/matches", "!/matches")
    (OUT / ".gitignore").write_text(older)
    botbout(*hand_in("Canvas"))
    assert (OUT / ".gitignore").read_text() == f"{older}\n/feedback-for-*.zip\n/teacher.html\n"


@pytest.mark.parametrize(
    ("flag", "text", "words"),
    [
        ("adjustments", "id,factor\n99,1", "nobody in this class"),
        ("adjustments", "id,factor\n15,90", "from 0 to 2"),
        ("adjustments", "id,mark\n15,85", "from 0 to 20"),
        ("adjustments", "id,mark\n15,-2", "from 0 to 20"),
        ("adjustments", "id,mark,reason\n15,7,5,late", "more cells than its header"),
        ("adjustments", "id,mark,factor,reason\n17,,0,9", "Write 0.9 if it is"),
        ("adjustments", "id,mark,reason\n15,7,5", "Write 7.5 if it is"),
        ("adjustments", "mark,id,reason\n7,15,16", "Write 7.15 if it is"),
        ("groups", "id,group\n15,A\n61,A", "Line 3 of 'given.csv' has '61', an id that"),
        ("gradebook", sheet(canvas_export()[:3] + canvas_export()[7:8]), "Nobody in the gradebook"),
        ("gradebook", "First name,Last name,Assignment: Bot (Real)\nA,B,-", "its Grades page"),
        ("adjustments", "id,mark,factor\n15,7,1", "not both"),
        ("adjustments", "id,mark\n15,7\nu15,8", "as line 2 does"),
        ("adjustments", 'id,mark,reason\n15,7,"late\n16,8,ill', "is not CSV"),
        ("groups", "id,group\n15,A\n0015,B", "another group than line 2"),
        ("groups", "id,group\n1.2E+11,A", "rounded"),
        ("groups", "id,group,name\n15,A,Mia Moe", "but '15' is 'Doe, Jo'"),
        ("adjustments", "id,mark,name\n15,1,Mia", "but '15' is 'Doe, Jo'"),
        ("groups", "id,work\n15,99", "the download lacks"),
        ("groups", "name,group\nJo,A", "no header that botbout knows"),
        ("gradebook", sheet(row[::-1] for row in canvas_export()), "Canvas can't import"),
        ("gradebook", EXPORTS["Moodle"], "ids mean different people"),
        ("gradebook", sheet([*canvas_export(), canvas_export()[-1]]), "as line 9 has"),
        ("gradebook", EXPORTS["Canvas"].replace(b"20.00", b"1,000"), "Give it with --points"),
        (
            "gradebook",
            EXPORTS["Blackboard"].decode("utf-16").replace("20 Score", "20 Letter"),
            "not hold points",
        ),
        ("gradebook", EXPORTS["Canvas"].decode().replace("Moe", "Mło").encode("cp1250"), "UTF-8"),
    ],
)
def test_a_file_that_could_give_a_wrong_mark_is_refused_before_play(flag, text, words, hosts):
    hand_in("Canvas")
    save(".", {"given.csv": text})
    command = GRADE if flag == "gradebook" else FILL
    assert words in botbout(*command, f"--{flag}=given.csv", status=2).stderr
    assert not hosts.played


def test_of_several_assignments_the_teacher_names_one_and_the_file_keeps_its_decimal_comma():
    command = hand_in("Canvas")
    rows = [[*row, "7,50"] for row in canvas_export()]
    rows[0][-1], rows[1][-1], rows[-1][5] = "Essay (43)", "", "EX"
    save(".", {"export.csv": sheet(rows, ";", "utf-16")})
    assert "'Bot' and 'Essay'. Name one with --column" in botbout(*command, status=2).stderr
    assert "Excused" in botbout(*command, "--column=bot", "--points=15").stdout
    assert [row[5] for row in cells(filled())[3:]] == ["15", "15", "7,5", "0", "", "EX"]
    assert filled().startswith(b"Student;")
    said = botbout(*command, "--column=Bott", status=2).stderr
    assert "no column of marks that is called 'Bott'" in said
    assert "column is out of 20" in botbout(*command, "--column=bot", "--points=21").stderr
    too_high = [*hand_in("Moodle"), "--points=21", "--groups=none"]
    assert "no mark above 20" in botbout(*too_high, status=2).stderr


def test_files_as_a_spreadsheet_saves_them_read_like_clean_ones():
    command = hand_in("Canvas")
    rows = [[*row, note] for row, note in zip(canvas_export(), ["Notes", *"x" * 8], strict=True)]
    export = sheet([["Spring term"], [], *rows, [""] * 8], "\t", "cp1252")
    groups = "sep=;\r\nOur teams\r\n\r\nTeam Name;Student ID\r\n team a ; 0015\r\nTeam A;U16\r\n;"
    save(".", {"export.csv": export, "groups.csv": groups.encode("utf-16")})
    botbout(*command)
    assert imported("Canvas") == {15: 20, 16: 20, 17: 10, 18: 0, 20: 10}
    assert cells(filled())[-1][0] == "Ünal, Zoë"


def test_canvas_finds_the_user_and_the_latest_upload_in_each_name_of_its_zip():
    botbout(*hand_in("Canvas"))
    pages = zipped_pages("canvas")
    by_numbers = {tuple(filter(str.isdecimal, name.split("_")))[:2]: pages[name] for name in pages}
    assert sorted(by_numbers) == [("16", "500"), ("17", "501"), ("18", "502"), ("20", "504")]
    assert "Ünal, Zoë" in by_numbers["20", "504"] and "Team A" in by_numbers["16", "500"]


@pytest.mark.with_pages
def test_the_teacher_s_page_has_alike_bots_once_as_a_group_and_is_not_public():
    work = {f"S{n}_{n}": {"bot.py": SCISSORS + f"# <b>by {n}"} for n in range(12)}
    save("class.zip", moodle(work | {"<i>Cy_20": {"essay.pdf": PDF}}))
    book = botbout_json(*GRADE)
    assert [len(each["works"]) for each in book["alike"]] == [12]
    assert max(len(each["similar_to"]) for each in book["grades"]) == 10
    assert float(rows_of(OUT)["0"]["margin"]) == book["grades"][1]["margin"] > 0
    text = (OUT / "teacher.html").read_text("utf-8")
    assert text.count("12 bots have the same source") == 1 and "&lt;b&gt;by 0" in text
    assert "<i>Cy" not in text and "essay.pdf" in text and "<b>13</b>" in text
    assert not (OUT / "public").exists() and "/teacher.html" in (OUT / ".gitignore").read_text()


FINAL = """\
rank,bot,entrant,disqualified,result,name,email,student_id,house,not_played
1,House,9,False,final,,,,True,
2,Cheat,8,True,final,Mia Moe,,0019,False,
3,Red,1,False,final,Jo Doe,,0015,False,
3,Red,1,False,final,Al Roe,u16,,False,
4,Wei,2,False,final,Wei Wang,,0017,False,
4,Guest,3,False,final,Guest,,,False,
6,Wang,4,False,final,Wei Wang,,0018,False,
,Zoë,5,False,final,Zoë Ünal,,0020,False,no upload
"""


def test_a_final_s_places_give_marks_in_even_steps_without_the_house():
    save(".", {"final.csv": FINAL, "export.csv": EXPORTS["Canvas"], "own.csv": "id,mark\n20,3"})
    command = ["grade", "final.csv", "--gradebook=export.csv"]
    said = botbout(*command).stdout
    assert imported("Canvas") == {15: 20, 16: 20, 17: 16.67, 18: 10}
    assert all(each in said for each in ("(disqualified)", "(no upload)", "No ID in the roster"))
    botbout(*command, "--last-place=5", "--adjustments=own.csv")
    assert imported("Canvas") == {15: 20, 16: 20, 17: 15, 18: 5, 20: 3}
    save(".", {"final.csv": FINAL.replace("final", "ladder")})
    assert "Marks need a final" in botbout(*command, status=2).stderr
