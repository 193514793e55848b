"""Whom `grade` and `run` play in a class, and what they say. The matches are scripted."""

import json
import os
import re
import subprocess
import zipfile
from pathlib import Path

import pytest

from botbout.bots import MissingRuntime, describe, starter
from botbout.games.registry import load_game
from botbout.model.environments import Admission
from botbout.model.problems import Problem
from botbout.support.text import shell_command
from tests.classes.downloads import PDF, bot, moodle, save, students
from tests.classes.graded import let_win, luck_by_student, rows_of
from tests.classes.scripted_class import (
    EXAMPLE,
    FORFEITS,
    GRADE,
    OUT,
    RPS,
    STOPPED,
    ReadingHosts,
    feedback,
    hand_in,
    own_bot,
    statuses,
)
from tests.helpers import botbout, botbout_json, write

pytestmark = pytest.mark.usefixtures("scripted", "without_pages")


def test_all_meet_the_same_seeds_in_the_same_seats_but_one_who_always_forfeits_stops_early():
    hand_in(own_bot(0), own_bot(1), FORFEITS)
    botbout(*GRADE[:-1], "8")
    luck = luck_by_student(OUT)
    assert luck["S0"] == luck["S1"] and luck["S2"] == luck["S0"][:12]
    assert len({seed for seed, *_ in luck["S0"]}) == 16
    assert [first for _, first, _ in luck["S0"]].count("") == 8
    assert rows_of(OUT)["2"]["problem"].startswith(f"{STOPPED} It forfeited 12 of 12 matches")
    assert STOPPED in feedback("S2 (2)") and "stopped" not in feedback("S0 (0)")


def test_late_work_alone_is_played_and_on_the_same_seeds():
    work = {f"S{number}_{number}": own_bot(number) for number in range(3)}
    save("class.zip", moodle({key: work[key] for key in ("S1_1", "S2_2")}))
    botbout(*GRADE)
    before = rows_of(OUT)
    save("class.zip", moodle(work))
    assert "Reused 8 matches of tournament 1, and played 4." in botbout(*GRADE).stderr
    assert {key: rows_of(OUT)[key] for key in before} == before
    luck = luck_by_student(OUT)
    assert luck["S0"] == luck["S1"] == luck["S2"]
    save("class.zip", moodle({"S0_0": work["S0_0"]}))
    assert "Reused 0 matches" in botbout(*GRADE, "--seed", "another").stderr
    assert [path.name for path in (OUT / "feedback").iterdir()] == ["S0 (0).html"]


def kept(name):
    return [path.read_bytes() for path in sorted(OUT.glob(f"kept/*/{name}"))]


def test_a_second_class_keeps_the_first_s_grades_and_feedback():
    hand_in(own_bot(0))
    botbout(*GRADE)
    names = ["grades.csv", "feedback/S0 (0).html", "feedback-for-moodle.zip"]
    first = [[(OUT / name).read_bytes()] for name in names]
    save("other", {"ada.py": bot("a"), "bob.py": bot("b")})
    assert "Moved " in botbout("grade", "other", *GRADE[2:]).stderr
    assert list(map(kept, names)) == first and list(rows_of(OUT)) == ["ada", "bob"]
    assert [name for name in names[1:] if (OUT / name).exists()] == []


def test_late_work_keeps_nothing_but_what_the_teacher_changed():
    hand_in(own_bot(0))
    botbout(*GRADE)
    hand_in(own_bot(0), own_bot(1))
    botbout(*GRADE)
    assert not (OUT / "kept").exists()
    write(OUT / "feedback/S1 (1).html", "Well done.")
    botbout(*GRADE)
    assert kept("feedback/*") == [b"Well done."] and kept("grades.csv") == []
    by_hand = (OUT / "grades.csv").read_bytes().replace(b",ok,", b",excused,")
    (OUT / "grades.csv").write_bytes(by_hand)
    assert "was changed by hand" in botbout(*GRADE).stderr
    assert kept("grades.csv") == [by_hand] and statuses() == ["ok", "ok"]


@pytest.mark.with_pages
def test_a_grading_s_report_is_not_public_and_edited_sources_are_kept():
    hand_in(own_bot(0))
    botbout(*GRADE)
    assert "private/index.html" in botbout("report").stdout and not (OUT / "public").exists()
    botbout("export", "sources")
    write(OUT / "sources/S0 (0)/bot.py", "# a remark")
    botbout("export", "sources")
    assert kept("sources/*/*") == [b"# a remark"]
    assert (OUT / "sources/S0 (0)/bot.py").read_text() == own_bot(0)["bot.py"]


@pytest.mark.parametrize(
    ("wins", "repeats", "score", "percentage", "mark"),
    [
        (1, 3, "0.333", "33%", "6.67"),
        (1, 32, "0.031", "3%", "0.63"),
        (1, 16, "0.063", "6%", "1.25"),
        (5, 8, "0.625", "63%", "12.5"),
    ],
)
def test_a_mark_is_made_from_the_exact_score_and_a_half_is_rounded_up(
    wins, repeats, score, percentage, mark, scripted, monkeypatch
):
    let_win(scripted, monkeypatch, "S0", wins)
    hand_in(own_bot(0))
    flags = ["--against", "sample:rock", f"--repeats={repeats}", "--points=20"]
    botbout("grade", "class.zip", *RPS, *flags)
    assert [rows_of(OUT)["0"][each] for each in ("score", "rock", "mark")] == [score, score, mark]
    assert f"<strong>{percentage}</strong>" in feedback("S0 (0)")
    again = botbout_json("grade", "class.zip", *RPS, *flags)
    (grade,) = again["grades"]
    assert again["moved"] == [] and grade["against"][0]["score"] == grade["score"]


def test_work_that_this_machine_can_t_run_has_no_score_until_it_can(monkeypatch):
    async def admit(self, bundle, terms):
        if bundle.name == "S0":
            raise MissingRuntime(Problem("Go is not installed."), "go")
        return Admission([])

    hand_in(own_bot(0), {"essay.pdf": PDF})
    with monkeypatch.context() as patch:
        patch.setattr(ReadingHosts, "admit", admit)
        assert re.search(r"not run *\n", botbout(*GRADE).stdout)
        book = botbout_json(*GRADE)
    assert [each["score"] for each in book["grades"]] == [None, 0] and book["moved"] == []
    scores = [(row["score"], row["rock"]) for row in rows_of(OUT).values()]
    assert scores == [("", ""), ("0", "0")]
    assert "S0 (0): from no mark to " in botbout(*GRADE).stdout


def test_forfeits_are_a_number_also_after_one_match():
    hand_in(own_bot(0), FORFEITS)
    grades = botbout_json(*GRADE[:-1], "1")["grades"]
    assert [repr(each["against"][0]["forfeits"]) for each in grades] == ["0", "1"]
    assert "<td>False" not in feedback("S0 (0)")


def test_names_in_moodle_s_zip_are_plain():
    save("class", moodle({"A\x1b[2J\nda\\\u202e_1": own_bot(0), "B" * 200 + "_2": own_bot(1)}))
    botbout("grade", "class", *GRADE[2:])
    with zipfile.ZipFile(OUT / "feedback-for-moodle.zip") as archive:
        assert [name.split("_")[1] for name in archive.namelist()] == ["1", "2"]
        assert all(re.fullmatch(r"[\w ]+/botbout-feedback.html", n) for n in archive.namelist())


def test_a_dealt_game_of_three_seats_is_graded_against_its_own_samples():
    name, text = starter("bot", "sh", load_game("highest-card"))
    save("class", {f"a/{name}": text, "b.py": bot("b", "0"), "c.py": bot("c", "1")})
    command = ["grade", "class", "--game", "highest-card", "--repeats", "1"]
    command += ["--rule", "n_players=3", "--rule", "deals=2", "--starter", "class/c.py"]
    book = botbout_json(*command)
    assert book["baselines"] == ["random_bet", "fixed_bet", "least_penalty"]
    assert [each["status"] for each in book["grades"]] == ["starter", "ok", "starter"]
    for each in book["grades"][1]["against"]:
        assert each["wins"] + each["draws"] + each["losses"] == 3
    again = botbout(*command, "--json")
    assert json.loads(again.stdout)["grades"] == book["grades"] and "played 0." in again.stderr


@pytest.mark.parametrize("bare", [False, True])
def test_a_starter_with_one_field_changed_is_the_student_s_own(bare):
    game = load_game("rps")
    name, text = starter("bot", "javascript", game, bare=bare)
    changed = text.replace(f"view.{game.starter.choice.field}", "view.my_last")
    hand_in({name: "// By Ada\r\n" + text}, {name: changed})
    botbout(*GRADE)
    assert statuses() == ["starter", "ok"]


def test_an_unclear_class_is_told_once_and_before_play_which_flag_settles_it():
    hand_in(*(own_bot(number) | {"rock.py": EXAMPLE} for number in range(4)))
    before_play = botbout(*GRADE).stderr.partition("Tournament 1")[0]
    assert before_play.count("--starter FILE") == before_play.count("Rejected") == 1
    assert "S0, S1, S2 and S3" in before_play and statuses() == ["rejected"] * 4
    save(".", {"rock.py": EXAMPLE})
    assert "--starter" not in botbout(*GRADE, "--starter", "rock.py").stderr
    assert statuses() == ["ok"] * 4


def test_a_bot_that_most_share_is_a_starter_only_once_the_teacher_says_so():
    hand_in(*[{"bot.py": EXAMPLE}] * 3, own_bot(3))
    before_play = botbout(*GRADE).stderr.partition("Tournament 1")[0]
    assert "3 of 4 students have the same source" in before_play and "--starter" in before_play
    assert statuses() == ["ok"] * 4 and rows_of(OUT)["0"]["similar_to"] == "1; 2"
    save(".", {"given.py": EXAMPLE})
    assert "Warning" not in botbout(*GRADE, "--starter", "given.py").stderr
    assert statuses() == ["starter"] * 3 + ["ok"] and rows_of(OUT)["0"]["similar_to"] == ""


@pytest.mark.parametrize(
    ("harness", "strategy"),
    [
        ({"main.c": "char pick(void);\nint main() { getchar(); pick(); }"}, "mine.c"),
        ({"main.c": '#include "mine.h"\nint main() { getchar(); pick(); }'}, "mine.h"),
        ({"main.go": "package main\nfunc main() { pick(os.Stdin) }"}, "mine.go"),
        ({"bot.py": bot("teacher", 'open("table.json").read()')}, "table.json"),
    ],
)
def test_a_change_to_what_the_teacher_s_harness_is_built_with_or_reads_is_own_work(
    harness, strategy
):
    given = harness | {strategy: "1\n"}
    hand_in(harness | {strategy: "1\r\n"}, harness | {strategy: "2\n"})
    botbout(*GRADE, "--starter", save("given", given))
    assert statuses() == ["starter", "ok"]
    own = students("class.zip", game="rps", starter=["given"])[1].pack()
    assert describe(own.data, "rps").entry in harness


def test_students_who_share_only_a_harness_in_c_are_not_alike():
    harness = {"main.c": "int pick(void);\nint main() { getchar(); pick(); }"}
    hand_in(*(harness | {"mine.c": f"int pick(void) {{ return {n}; }}"} for n in (1, 2, 2)))
    botbout(*GRADE)
    assert [row["similar_to"] for row in rows_of(OUT).values()] == ["", "2", "1"]


def test_work_that_is_all_the_teacher_s_is_a_starter_also_if_it_can_t_play():
    given = {"rock.py": EXAMPLE, "paper.py": bot("teacher")}
    hand_in(given, given | own_bot(1))
    botbout(*GRADE, "--starter", save("given", given))
    assert statuses() == ["starter", "ok"] and rows_of(OUT)["0"]["score"] == "0"


@pytest.mark.sandbox  # it runs the command that a forfeit gives
def test_a_class_plays_in_a_league_beside_other_bots():
    work = {"Zoë Ünal_1": own_bot(1), "Wei Wang_2": own_bot(2), "Wei Wang_3": FORFEITS}
    save("class.zip", moodle(work | {"=Cy_4": {"essay.pdf": PDF}}))
    league = botbout_json("run", "class.zip", "sample:rock", *RPS)
    names = [each["bot"] for each in league["standings"]]
    assert sorted(names) == ["Wei Wang (2)", "Wei Wang (3)", "Zoë Ünal", "rock"]
    rejected = (OUT / "rejected.csv").read_text()
    assert rejected == "bot,problem\n'=Cy,It holds only 'essay.pdf'. Hand in the bot's source.\n"
    fault = next(s["fault"] for m in league["matches"] for s in m["seats"] if s["fault"])
    assert "class.zip/3" in fault["command"]
    assert "invalid_move" in botbout(*fault["command"].split()[1:]).stdout
    assert botbout_json("run", "--update")["reused"] == 6
    assert "Did you mean '3'" in botbout("check", "class.zip/33", status=2).stderr


def test_main_settles_an_entry_in_any_bot_and_is_in_the_command_that_plays_it_again():
    save("bots", {f"{name}/{file}.py": bot(name, move) for name in "ab" for file, move in
                  (("x", '"Q"'), ("y", '"P"'))})  # fmt: skip
    said = botbout("run", "bots", *RPS, status=2).stderr
    assert "add --main FILE: that file then plays, even beside a newer copy" in said
    assert "--main x.py" in botbout("run", "bots", *RPS, "--main", "x.py").stdout


@pytest.mark.parametrize("name", ["a\tb", "it's 100%\\n!\x1b[2J\nb", os.fsdecode(b"caf\xe9")])
def test_a_bot_of_any_name_is_found_by_an_update_and_by_the_command_that_plays_it_again(name):
    paths = [f"{name}/{name}.py", "b.py"]
    save(".", dict(zip(paths, [FORFEITS["bot.py"], bot("b")], strict=True)))
    [match] = botbout_json("run", *paths, *RPS)["matches"]
    [command] = (seat["fault"]["command"] for seat in match["seats"] if seat["fault"])
    assert command.isprintable()
    words = subprocess.check_output(["sh", "-c", f"printf '%s\\0' {command}"]).split(b"\0")
    assert set(words[2:4]) == set(map(os.fsencode, paths))
    assert botbout_json("run", "--update")["reused"] == 1


def test_a_command_keeps_a_word_s_leading_dash_and_final_newlines():
    words = ["--rule=a\n\n", "\n", "$(x) \u2028"]
    script = shell_command("printf", r"%s\0", *words)
    assert subprocess.check_output(["bash", "-c", script]).decode().split("\0") == [*words, ""]


def test_starter_settles_an_entry_in_a_league_and_holds_for_its_update_and_its_commands():
    given = {"main.py": bot("teacher", '"R"')}
    save("bots/a", given | {"a.py": bot("a", '"Q"')})
    save("bots/b", given | {"b.py": bot("b")})
    league = botbout_json("run", "bots", *RPS, "--starter", save("given", given))
    fault = next(s["fault"] for m in league["matches"] for s in m["seats"] if s["fault"])
    assert f"--starter {Path('given').absolute()}" in fault["command"]
    assert botbout_json("run", "--update")["reused"] == len(league["matches"])


def test_the_baselines_are_not_counted_as_the_classs_bots():
    hand_in({"bot.py": bot("a")})
    assert "1 bot and 2 baselines" in botbout(*GRADE).stderr


def test_a_league_that_starter_took_for_one_of_its_paths_is_not_replaced_by_the_samples():
    save(".", {"given.py": EXAMPLE, "bots/a.py": bot("a"), "bots/b.py": bot("b")})
    refusal = botbout("run", *RPS, "--starter", "given.py", "bots", status=2).stderr
    assert "Put them before --starter" in refusal


@pytest.mark.parametrize("named", [["league.zip"], ["league", "sample:rock"]])
def test_a_league_s_bots_keep_their_names_however_it_is_given(named):
    files = {f"team-{team}/bot.py": bot(team) for team in ("red", "rose", "ruby")}
    save(named[0], files | {"team-red/bot.toml": 'name = "The Reds"'})
    names = {each["bot"] for each in botbout_json("run", *named, *RPS)["standings"]}
    assert names - {"rock"} == {"The Reds", "team-rose", "team-ruby"}


def test_marks_move_against_the_same_class_though_another_was_graded_between():
    hand_in(own_bot(0))
    (first,) = botbout_json(*GRADE, "--seed", 2)["grades"]
    save("class.zip", moodle({"Other_9": own_bot(1)}))
    assert "moved" not in botbout_json(*GRADE)
    hand_in(FORFEITS)
    assert botbout_json(*GRADE)["moved"] == [
        {"student_id": "0", "before": first["score"], "score": 0}
    ]
