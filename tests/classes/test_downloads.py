"""Whose each file of a download is, and which is the bot. No bot runs here."""

import struct
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from botbout.admission.settings import agree_terms, read_settings
from botbout.bots.packing.archives import read_archive
from botbout.commands.locating import locate_league
from botbout.errors import InputError
from botbout.grading.downloads import download, items
from botbout.model.problems import Problem
from tests.classes.downloads import PDF, bot, read, save, students, what_plays, with_helper, zipped

HELPER = 'MOVE = "P"\n'
JS = "process.stdin.on('data', (line) => JSON.parse(line));"
NO_FILE = "It holds no file, but perhaps text or a link. Hand in the bot's source."
NO_SOURCE = "It holds only 'essay.pdf'. Hand in the bot's source."
# What students do, on any system: their name, their files, and what should come of those.
WORK = [
    ("Ada Lovelace", {"bot.py": bot("ada"), "essay.pdf": PDF}, ("ada", ["bot.py"])),
    (
        "Zoë O'Neil",
        {"bot.py": with_helper("zoe"), "helper.py": HELPER},
        ("zoe", ["bot.py", "helper.py"]),
    ),
    (
        "Wei Wang",
        {"mine.zip": zipped({"mine/bot.py": bot("wei"), "mine/a.pdf": PDF}), "essay.pdf": PDF},
        ("wei", ["bot.py"]),
    ),
    ("Wei Wang", {"bot.py": bot("wang"), "bot.toml": 'name = "Doom"'}, ("wang", ["bot.py"])),
    ("Cy Young", {"essay.pdf": PDF}, NO_SOURCE),
    (
        "Di Bad",
        {"bot.zip": b"PK\x03\x04 cut short"},
        "The archive is damaged, or is not a .zip or .tar.gz. Make it again.",
    ),
]
STAMP = "attempt_2026-03-01-17-02-11"
NAMINGS = {
    "Moodle": "{name}_{id}_assignsubmission_file_/{file}",
    "Moodle 4.1": "{name}_{id}_assignsubmission_file/{file}",
    "Moodle flat": "{name}_{id}_assignsubmission_file_{file}",
    "Canvas": "{squashed}_{id}_6789{place}_{file}",
    "Blackboard": f"Assignment 1_{{id}}_{STAMP}_{{file}}",
    "Brightspace": "{id}-67890 - {name} - Mar 1, 2026 502 PM/{file}",
    "Brightspace flat": "{id}-67890 - {name} - Mar 1, 2026 502 PM - {file}",
    "GitHub Classroom": "dynamite-bot-{id}/{file}",
}


def squash(name):
    return "".join(filter(str.isalpha, name.lower()))


def class_files(system):
    files = {"index.html": "<html>"} if system.startswith("Brightspace") else {}
    for number, (name, work, _) in enumerate(WORK, 12340):
        for place, (file, content) in enumerate(work.items()):
            fields = {"name": name, "squashed": squash(name), "file": file, "place": place}
            files[NAMINGS[system].format(id=number, **fields)] = content
        if system == "Blackboard":
            files[f"Assignment 1_{number}_{STAMP}.txt"] = f"Name: {name} ({number})\r\nFiles:\r\n"
        if system == "GitHub Classroom":
            files[f"dynamite-bot-{number}/.git/HEAD"] = "ref: refs/heads/main"
    return files


@pytest.mark.parametrize("system", NAMINGS)
def test_each_student_has_their_own_files_under_their_own_name(system, place, capsys):
    found = read(save(place, class_files(system)))
    assert (
        f"{system.removesuffix(' 4.1').removesuffix(' flat')}: 6 students"
        in capsys.readouterr().err
    )
    expected = {}
    for number, (name, _, plays) in enumerate(WORK, 12340):
        label = squash(name) if system == "Canvas" else name
        label += f" ({number})" * (name == "Wei Wang")
        expected[str(number)] = (str(number) if system == "GitHub Classroom" else label, plays)
    assert found == expected


def test_a_download_may_be_wrapped_in_folders_with_a_mac_s_clutter(place):
    files = {f"week 3/all/{name}": data for name, data in class_files("Moodle").items()}
    assert len(students(save(place, files | {"__MACOSX/week 3/._all": "", ".DS_Store": ""}))) == 6


def test_moodle_s_online_text_is_no_bot_and_a_stray_bot_is_not_lost(place):
    files = {
        "Ada_1_assignsubmission_file/bot.py": bot("ada"),
        "Ada_1_assignsubmission_onlinetext/onlinetext.html": "<p>hello",
        "Bo_2_assignsubmission_onlinetext_onlinetext.html": "<p>soon",
        "Eve_3_assignsubmission_file_Ada_1_assignsubmission_file_bot.py": bot("eve"),
        "latecomer.py": bot("late"),
        "Grades.csv": "",
    }
    assert read(save(place, files)) == {
        "1": ("Ada", ("ada", ["bot.py"])),
        "2": ("Bo", NO_FILE),
        "3": ("Eve", ("eve", ["Ada_1_assignsubmission_file_bot.py"])),
        "latecomer": ("latecomer", ("late", ["latecomer.py"])),
    }


def test_canvas_resubmissions_get_their_names_back_and_the_latest_counts(place):
    files = {
        "lovelaceada_12340_67890_bot.py": with_helper("old"),
        "lovelaceada_LATE_12340_100001_bot-2.py": with_helper("new"),
        "lovelaceada_LATE_12340_67891_helper-1.py": HELPER,
        "de_la_cruz_bo_77_67900_bot-1.py": bot(
            "bo", imports='open("net-1.json"), open("net-2.json")'
        ),
        "de_la_cruz_bo_77_67901_net-1.json": "1",
        "de_la_cruz_bo_77_67902_net-2.json": "2",
        "youngcy_78_text.html": "<p>sorry",
        "LATE_anon_aB3dE_67903_my_2_100_bot.py": bot("anon"),
    }
    assert read(save(place, files)) == {
        "12340": ("lovelaceada", ("new", ["bot.py", "helper.py"])),
        "77": ("de_la_cruz_bo", ("bo", ["bot.py", "net-1.json", "net-2.json"])),
        "78": ("youngcy", NO_FILE),
        "anon_aB3dE": ("anon_aB3dE", ("anon", ["my_2_100_bot.py"])),
    }
    assert {each.id for each in students(place) if each.late} == {"12340", "anon_aB3dE"}


def test_blackboard_s_latest_attempt_counts_and_its_receipt_restores_names(place):
    last = "Task_2_a_lovelace_attempt_2026-03-02-09-00-00"
    files = {
        f"Task_2_a_lovelace_{STAMP}_old.py": bot("old"),
        f"{last}_b_t.py": bot("new"),
        f"{last}.txt": "Name: Ada (Countess) Lovelace (a_lovelace)\nAssignment: Task_2\n\nFiles:\n"
        f"\tOriginal filename: böt.py \r\n\tFilename: {last}_b_t.py \r\n",
        f"Task_2_b_young_{STAMP}_bot.py": bot("bo"),
        f"Task_2_b_young_{STAMP}_notes.txt": "mine",
        f"Task_2_cy_{STAMP}.txt": "Name: Cy Young (cy)\n",
    }
    assert read(save(place, files)) == {
        "a_lovelace": ("Ada (Countess) Lovelace", ("new", ["böt.py"])),
        "b_young": ("b_young", ("bo", ["bot.py", "notes.txt"])),
        "cy": ("Cy Young", NO_FILE),
    }


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Mar 1, 2026 1102 AM", "Mar 1, 2026 502 PM"),
        ("Mar 1, 2026 1230 AM", "Mar 1, 2026 130 AM"),
        ("Mar 1, 2026 1159 AM", "Mar 1, 2026 1201\u202fPM"),
        ("Mar 9, 2026 502 PM", "Mar 10, 2026 502 PM"),
        ("Mar 31, 2026 502 PM", "Apr 1, 2026 502 PM"),
        ("December 31, 2025 5_02 PM", "January 1, 2026 5_02 PM"),
        ("9 March, 2026 902", "9 March, 2026 1702"),
    ],
)
def test_brightspace_s_latest_submission_goes_by_the_clock(tmp_path, earlier, later):
    files = {
        f"5-9 - Ada Jones - Lee - {earlier}/old.py": bot("old"),
        f"5-9 - Ada Jones - Lee - {later}/bot.py": bot("new"),
    }
    assert read(save(tmp_path / "class.zip", files)) == {
        "5": ("Ada Jones - Lee", ("new", ["bot.py"]))
    }


def test_dates_that_can_t_be_read_are_not_guessed_and_a_late_essay_replaces_no_bot(place):
    files = {
        "5-9 - Ada - 1 mrt 2026 1702/bot.py": bot("one"),
        "5-9 - Ada - 2 mrt 2026 1702/bot.py": bot("two"),
        "6-9 - Bo - 2 mrt 2026 1702/bot.py": bot("bo"),
        "7-9 - Cy - Mar 1, 2026 502 PM/bot.py": bot("cy"),
        "7-9 - Cy - Mar 2, 2026 502 PM/essay.pdf": PDF,
    }
    ada, bo, cy = students(save(place, files))
    assert "can't read the dates" in what_plays(ada)
    assert (what_plays(bo)[0], what_plays(cy)[0]) == ("bo", "cy")
    assert cy.pack().warnings == ("The last submission has no code, so an earlier one plays.",)


def test_an_archive_beside_a_bot_is_its_data_and_of_several_the_one_with_source_is_opened(place):
    work = {
        "a": {"bot.py": bot("a"), "model.zip": zipped({"policy.py": ""})},
        "b": {"code.zip": zipped({"bot.py": bot("b")}), "plots.zip": zipped({"1.png": ""})},
        "c": {"v1.zip": zipped({"bot.py": bot("1")}), "v2.zip": zipped({"bot.py": bot("2")})},
    }
    files = {f"S_{ord(s)}_assignsubmission_file/{n}": d for s in work for n, d in work[s].items()}
    assert [plays for _, plays in read(save(place, files)).values()] == [
        ("a", ["bot.py", "model.zip"]),
        ("b", ["bot.py"]),
        "It is not clear which archive is the bot: 'v1.zip', 'v2.zip'. Hand in one.",
    ]


def test_a_plain_class_goes_by_its_file_names(place):
    files = {
        "ada.py": bot("ada"),
        "ada.pdf": PDF,
        "bo/main.py": bot("bo"),
        "bo/bot.toml": 'name = "Doom"',
        "cy.zip": zipped({"x.py": bot("cy")}),
        "README.md": "",
    }
    found = read(save(place, files))
    assert [(label, plays[0]) for label, plays in found.values()] == [
        (x, x) for x in ("ada", "bo", "cy")
    ]


@pytest.mark.parametrize(
    "files",
    [
        {"main.py": bot("1"), "rock.py": bot("2"), "paper.py": bot("3"), "old.py": bot("4")},
        {"a.py": bot("1"), "b.py": bot("2"), "c.py": bot("3"), "bot.toml": 'main = "a.py"'},
        {
            "bot.py": with_helper("1"),
            "helper.py": "def f(): ...",
            "b.py": "def g(): ...",
            "c.py": "",
        },
        {"a.js": JS, "b.js": JS, "c.js": JS, "package.json": '{"main": "a.js"}'},
        {"bot-core/main.py": bot("1"), "bot-tools/plot.py": "import sys"},
        {"bot.py": bot("1"), "run_2024_0301_a.csv": "", "run_2024_0302_a.csv": ""},
        {"src/main.py": bot("1"), "lib-a/README": "", "lib-b/README": ""},
    ],
)
def test_one_project_is_not_taken_for_a_class(place, files):
    assert students(save(place, files), game="rps") == []


def test_one_student_s_bad_files_reject_that_student_alone(tmp_path):
    def folder(number):
        return f"S_{number}_assignsubmission_file"

    files = {
        f"{folder(1)}/bot.py": bot("good"),
        f"{folder(2)}/../../bot.py": bot("escapes"),
        f"{folder(3)}/big.py": bytes(5 << 20),
        f"{folder(4)}/bomb.zip": zipped({"bot.py": bytes(5 << 20)}),
        f"{folder(5)}/bot.toml": "a." * 1500 + "a = 1",
        f"{folder(6)}/bot.py": bot("damaged"),
    }
    data = bytearray(zipped(files))
    data[data.index(b"PK\x01\x02") - 5] ^= 0xFF
    (path := tmp_path / "class.zip").write_bytes(data)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(f"{folder(7)}/bot.py", bot("odd"), zipfile.ZIP_BZIP2)
    good, *bad = (plays for _, plays in read(path, bot_mb=1).values())
    causes = ["outside", "4 MiB unpacked", "4 MiB unpacked", "bot.toml", "damaged", "unusual way"]
    assert good[0] == "good"
    assert all(cause in message for cause, message in zip(causes, bad, strict=True)), bad


def test_a_download_is_refused_by_its_stated_sizes_before_anything_is_unpacked(tmp_path):
    def claiming(count, size):
        data = bytearray(zipped({f"S_{n}_assignsubmission_file/a.py": "" for n in range(count)}))
        at = -1
        while (at := data.find(b"PK\x01\x02", at + 1)) >= 0:
            struct.pack_into("<L", data, at + 24, size)
        (tmp_path / "class.zip").write_bytes(data)
        return tmp_path / "class.zip"

    with pytest.raises(InputError, match=r"unpack to 11\.7 GiB, and the limit .* is 10 GiB"):
        students(claiming(60, 200 << 20))
    assert len(students(claiming(4, 3 << 30))) == 4  # each is rejected, and none is unpacked
    with pytest.raises(InputError, match="2,001 students, and the limit is 2,000"):
        students(claiming(download.MOST_STUDENTS + 1, 0))


def test_a_zip_s_list_of_files_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(items, "_LARGEST_INDEX_MIB", 1)
    path = save(tmp_path / "class.zip", {f"{number:0200}": "" for number in range(5000)})
    with pytest.raises(InputError, match="list of files alone is over 1 MiB"):
        students(path, is_plain=True)


_PIECES = st.sampled_from(
    ["Ada", "_", "-", " - ", "/", "12", "345", "LATE_", "_assignsubmission_file", f"_{STAMP}",
     ".txt", ".py", ".zip", "bot.toml", "Mar 1, 2026 502 PM", "..", "\\", "\n", "é", "README"]
)  # fmt: skip
_NAMES = st.lists(_PIECES, min_size=1, max_size=8).map("".join)


@given(st.dictionaries(_NAMES, st.sampled_from([bot("x"), "", zipped({"a": ""})]), max_size=6))
def test_any_names_give_students_or_our_own_errors(tmp_path_factory, files):
    path = save(tmp_path_factory.mktemp("fuzz") / "class.zip", files)
    found = students(path, is_plain=True)
    assert len({each.id for each in found}) == len(found)
    assert not [each for each in found if "could not read it" in str(what_plays(each))]


@pytest.mark.parametrize(
    "late", [{"report.txt": "!"}, {"README.md": ""}, {"r.zip": zipped({"r.pdf": PDF})}]
)
def test_no_kind_of_write_up_replaces_a_bot(tmp_path, late):
    files = {f"7-9 - Cy - Mar 2, 2026 502 PM/{name}": data for name, data in late.items()}
    files["7-9 - Cy - Mar 1, 2026 502 PM/bot.py"] = bot("cy")
    assert read(save(tmp_path / "class.zip", files)) == {"7": ("Cy", ("cy", ["bot.py"]))}


def test_a_resubmitted_archive_replaces_the_files_before_it(place):
    files = {
        "ada_7_100_bot.py": bot("old"),
        "ada_LATE_7_101_bot-1.zip": zipped({"b.py": bot("new")}),
    }
    assert read(save(place, files)) == {"7": ("ada", ("new", ["b.py"]))}


@pytest.mark.parametrize(
    "names",
    [
        ["mcts_10_100_a.py", "mcts_10_500_b.py", "mcts_50_100_c.py"],
        ["ada_2026_101_bot.py", "bo_2026_102_bot.py", "cy_2026_103_bot.py"],
    ],
)
def test_a_league_s_folder_is_not_taken_for_a_system_s(place, names):
    assert students(save(place, {name: bot(name) for name in names}), is_plain=False) == []


@pytest.mark.parametrize("shared", ["README.md", ".git/HEAD"])
def test_a_league_whose_names_begin_alike_keeps_the_names_in_its_bot_tomls(tmp_path, shared):
    for team in ("red", "rose", "ruby"):
        files = {"bot.py": bot(team), "bot.toml": f'name = "The {team}s"', shared: "the same"}
        save(tmp_path / f"league/team-{team}", files)
    terms = agree_terms(read_settings({}))
    league = locate_league(str(tmp_path / "league"), terms, tmp_path / "results")
    assert [each.pack(terms).name for each in league] == ["The reds", "The roses", "The rubys"]


@pytest.mark.parametrize("folder", ["hw-1-submissions", "hw-1_submissions_2026_03_01_T_17_02_11"])
def test_the_folder_that_gh_names_says_where_the_logins_begin(tmp_path, folder):
    path = save(tmp_path / folder, {f"hw-1-{login}/bot.py": bot("x") for login in ("s-a", "s-b")})
    found = students(path, is_plain=False)
    assert [each.id for each in found] == ["s-a", "s-b"]
    assert found[0].download.system == ("Classroom 50" if "_T_" in folder else "GitHub Classroom")


@pytest.mark.parametrize("naming", ["Moodle", "Moodle flat"])
def test_a_moodle_name_may_begin_with_a_dot(place, naming):
    def file(name, number, file="bot.py"):
        return NAMINGS[naming].format(name=name, id=number, file=file)

    files = {file(". Doe", 1): bot("doe"), file(".", 2): bot("dot"), file("Ada", 3): bot("ada")}
    files["._" + file("Ada", 3).partition("/")[0]] = b"\0\5\26\7"
    assert read(save(place, files)) == {
        "1": (". Doe", ("doe", ["bot.py"])),
        "2": (".", ("dot", ["bot.py"])),
        "3": ("Ada", ("ada", ["bot.py"])),
    }


def test_canvas_s_ninth_upload_of_a_name_gets_that_name_back(place):
    unique = "0a1b2c3d-1111-4222-8333-444455556666"
    files = {
        "ada_7_100_bot-7.py": with_helper("ada"),
        f"ada_7_101_helper-{unique}.py": HELPER,
        f"ada_7_102_table-{unique}.csv.gz": "",
        "ada_7_103_model-1.zip": zipped({"weights.csv": ""}),
    }
    names = ["bot.py", "helper.py", "model.zip", "table.csv.gz"]
    assert read(save(place, files)) == {"7": ("ada", ("ada", names))}


@pytest.mark.parametrize("system", ["Moodle", "plain"])
def test_paperwork_beside_the_class_is_no_student(place, system):
    plain = {"ada.py": bot("a"), "ada_report.pdf": PDF, "bo.py": bot("b"), "notes.txt": ""}
    files = {
        f"all/{n}": d for n, d in (plain if system == "plain" else class_files(system)).items()
    }
    found = students(save(place, files | {"grades.csv": ""}), is_plain=True)
    assert len(found) == (2 if system == "plain" else 6)


@pytest.mark.parametrize(("first", "last"), [("bot.py", "helper.py"), ("helper.py", "bot.py")])
def test_two_submissions_are_never_joined_and_what_the_last_lacks_is_said(tmp_path, first, last):
    work = {"bot.py": with_helper("cy"), "helper.py": HELPER}
    files = {f"7-9 - Cy - Mar {1 + (n == last)}, 2026 502 PM/{n}": work[n] for n in work}
    (cy,) = students(save(tmp_path / "class.zip", files))
    bundle = cy.pack()
    assert list(read_archive(bundle.data)) == [last]
    cause = f"Only the latest code plays, and it lacks the earlier {first!r}."
    assert bundle.warnings == (Problem(cause, file=first),)  # a file makes its status `warning`
