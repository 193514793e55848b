"""`botbout grade`, and classes in `check`, with real bots."""

import re
import zipfile
from functools import partial

import pytest

from botbout import load_results
from botbout.bots import starter
from botbout.games.registry import load_game
from botbout.games.samples import usual_baselines
from tests.browser import browser, page  # noqa: F401
from tests.classes.downloads import PDF, bot, moodle, save, with_helper, zipped
from tests.classes.graded import rows_of
from tests.helpers import botbout, botbout_json, shell_bot

RPS = ["--game", "rps", "--rule", "rounds=40"]
GRADE = ["grade", *RPS, "--against", "sample:rock", "sample:random_rps", "--repeats", "2"]
_WANDERER = """\
import json, sys
{0} = {2}
for line in sys.stdin:  # {1}
    {0} = ({0} * 75 + 74) % 65537
    if json.loads(line)["type"] != "end":
        print(json.dumps({{"move": "RPS"[{0} % 3]}}), flush=True)
"""
WORK = {
    "Zoë Ünal_1": {
        "bot.py": with_helper("z"),
        "helper.py": 'MOVE = "P"',
        "bot.toml": 'name = "Doom"',
    },
    "Wei Wang_2": {"bot.py": bot("w", '"S"', "print('<b>secret-of-wei</b>', file=sys.stderr)")},
    "Wei Wang_3": {"bot.py": bot("w", '"Q"')},
    "=Cy_4": {"essay.pdf": PDF},
    "Ida Idle_5": dict([starter("bot", "python", load_game("rps"))]),
    "Ivo Idle_6": dict([starter("mine", "python", load_game("rps"))]),
    "Olga Origin_7": {"bot.py": _WANDERER.format("state", "mine", 7)},
    "Rene Renamed_8": {"x.zip": zipped({"x.py": _WANDERER.format("seed", "also mine", "  7")})},
    "Rita Rewritten_9": {"bot.py": _WANDERER.format("s", "", "int(3 + 4)")},
    "Pat Paper_10": {"bot.sh": """while read -r l; do echo '{"move":"P"}'; done"""},
    "Bea Broken_11": {"bot.c": "int main() { return nothing; }"},
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graded")
    save(folder / "class.zip", moodle(WORK))
    return folder / "results", botbout(*GRADE[:1], "class.zip", *GRADE[1:], cwd=folder)


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_feedback_names_the_line_of_a_wrong_move(graded):
    (own,) = (graded[0] / "feedback").glob("Wei Wang (3)*")
    problem, text = rows_of(graded[0])["3"]["problem"], own.read_text("utf-8")
    line = re.search(r"is not a move, written in bot\.py, line (\d+)", problem)[1]
    assert f"is not a move, written in bot.py, line {line}" in text
    assert text.index("What went wrong") < text.index("is not a move") < text.index("<h2>Results")
    assert "did not forfeit" not in text


def test_everyone_has_a_row_with_their_score_or_the_cause(graded):
    out, done = graded
    assert "Moodle: 11 students" in done.stderr and re.search(r"ok +0\.\d\d +±0\.\d\d", done.stdout)
    header = "student_id,student,late,status,score,rock,random_rps,problem,similar_to,"
    header += "margin,group,mark,adjustment\r\n"
    assert (out / "grades.csv").read_bytes().startswith(header.encode("utf-8-sig"))
    rows = rows_of(out)
    assert {key: (row["student"], row["status"]) for key, row in rows.items() if int(key) < 7} == {
        "1": ("Zoë Ünal", "ok"),
        "2": ("Wei Wang", "ok"),
        "3": ("Wei Wang", "forfeits"),
        "4": ("'=Cy", "rejected"),
        "5": ("Ida Idle", "starter"),
        "6": ("Ivo Idle", "starter"),
    }
    assert [float(rows[key]["rock"]) for key in "1234"] == [1, 0, 0, 0]
    for row in rows.values():
        mean = (float(row["rock"]) + float(row["random_rps"])) / 2
        assert float(row["score"]) == pytest.approx(mean, abs=0.001)
    assert rows["3"]["problem"].startswith("It forfeited 4 of 4 matches, first in round 1 (invalid")
    assert "essay.pdf" in rows["4"]["problem"] and rows["11"]["status"] == "rejected"


def test_like_bots_are_worth_a_look_but_starters_and_plain_play_are_not(graded):
    out, done = graded
    alike = {key: set(row["similar_to"].split("; ")) for key, row in rows_of(out).items()}
    assert {key: each for key, each in alike.items() if each != {""}} == {
        "7": {"8", "9"}, "8": {"7", "9"}, "9": {"7", "8"},
    }  # fmt: skip
    assert "Worth a look: Olga Origin (7) and Rene Renamed (8) have the same source" in done.stdout
    assert done.stdout.count("Worth a look") == 2


def test_a_page_holds_nothing_of_another_student_and_no_seed(graded):
    out, _ = graded
    results = load_results(out)
    pages = {path.stem: path.read_text() for path in (out / "feedback").glob("*.html")}
    assert len(pages) == len(WORK)
    for title, text in pages.items():
        words = re.sub(r"base64,[\w+/=]+", "", text)
        names = {student.rpartition("_")[0] for student in WORK}
        assert {name for name in names if name in words} == {title.rpartition(" (")[0]}
        assert ("secret-of-wei" in words) == (title == "Wei Wang (2)")
        assert not {results.seed, *(each.seed for each in results.matches)} & {
            *re.findall(r"\w+", words)
        }
    assert "What went wrong" in pages["Wei Wang (3)"] and "nothing" in pages["Bea Broken (11)"]
    assert ["With other luck" in pages[f"Wei Wang ({n})"] for n in (2, 3)] == [True, False]
    with zipfile.ZipFile(out / "feedback-for-moodle.zip") as archive:
        by_id = {name.split("_")[1]: name for name in archive.namelist()}
        assert by_id["2"] == "Wei Wang_2_assignsubmission_file_/botbout-feedback.html"
        assert archive.read(by_id["2"]).decode() == pages["Wei Wang (2)"] and len(by_id) == len(
            WORK
        )


def test_a_page_by_itself_steps_through_a_match(graded, page, tmp_path):  # noqa: F811
    alone = tmp_path / "alone.html"
    alone.write_bytes((graded[0] / "feedback/Wei Wang (2).html").read_bytes())
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(alone.as_uri())
    assert page.locator("#viewer h1").inner_text() == "rock wins"
    assert "<b>secret-of-wei</b>" in page.locator("main > pre").inner_text()
    before = page.locator("#viewer").inner_text()
    page.locator("#viewer input[type=range]").fill("3")
    assert page.locator("#viewer").inner_text() != before
    assert [url for url in requests if not url.startswith("data:")] == [alone.as_uri()]


def test_sources_are_written_for_each_student_and_no_other_folder_is_replaced(graded):
    out, _ = graded
    (out / "sources").mkdir()
    assert "did not write it" in botbout("export", "sources", "--out", out, status=2).stderr
    (out / "sources").rmdir()
    for _ in range(2):
        botbout("export", "sources", "--out", out)
    assert len([path for path in (out / "sources").iterdir() if path.is_dir()]) == len(WORK)
    assert (out / "sources/Bea Broken (11)/bot.c").read_text() == WORK["Bea Broken_11"]["bot.c"]
    assert (out / "sources/Rene Renamed (8)/x.py").is_file()
    assert {path.name for path in (out / "sources/Zoë Ünal (1)").iterdir()} == {
        "bot.py",
        "helper.py",
    }


def test_a_grading_is_verified_and_reported_like_any_tournament(graded):
    assert botbout_json("replay", "--verify", "--out", graded[0])["checked"] == 9 * 4
    assert (
        "run botbout grade again" in botbout("run", "--resume", "--out", graded[0], status=2).stderr
    )
    botbout("report", "--out", graded[0])
    assert "A grading of 9 students" in (graded[0] / "private/index.html").read_text()


def test_a_class_in_which_nothing_runs_still_has_its_rows(here):
    save("class.zip", {"cy_LATE_77_100_essay.pdf": PDF, "di_78_101_bot.rb": "#!/no/such/ruby\n"})
    botbout("grade", "class.zip", *RPS)
    rows = rows_of(here / "results")
    assert [(row["late"], row["status"], row["score"]) for row in rows.values()] == [
        ("yes", "rejected", "0"),
        ("", "not run", ""),
    ]
    assert list(rows["77"])[5:8] == ["rock", "markov", "champion"]


def test_check_tries_each_student(here):
    save("class.zip", moodle({key: WORK[key] for key in list(WORK)[2:5]}))
    said = botbout("check", "class.zip", *RPS, status=1).stdout
    assert "ready   Ida Idle" in said and "FAILED  Wei Wang" in said and "rps: 1 of 3." in said
    checks = botbout_json("check", "class.zip", *RPS, status=1)
    assert [each["ok"] for each in checks["bots"]] == [False, True, False] and not checks["ok"]


@pytest.mark.parametrize("wrong", ["bot.py", "project.zip", "broken.zip"])
def test_what_is_no_class_is_refused_with_the_cause(here, wrong):
    save(".", {"bot.py": bot("a"), "broken.zip": "PK"})
    save("project.zip", {"main.py": with_helper("a"), "helper.py": ""})
    cause = "is damaged" if wrong == "broken.zip" else "holds no class"
    assert cause in botbout("grade", wrong, status=2).stderr
    assert not (here / "results").exists()


def test_grading_again_keeps_the_baselines_only_for_the_same_game(tmp_path):
    shell_bot(tmp_path / "class/ada.sh", "P")
    grade = partial(botbout_json, "grade", "class", "--repeats=1", cwd=tmp_path)
    assert grade(*RPS, "--against=sample:cycle@a=1")["baselines"] == ["cycle@a=1"]
    assert grade("--again")["baselines"] == ["cycle@a=1"]
    usual = [path.stem for path in usual_baselines(load_game("dynamite"))]
    assert grade("--again", "--game=dynamite", "--rule=target=2")["baselines"] == usual
