import csv
import os
import pty
import shlex
import sqlite3
from contextlib import suppress
from pathlib import Path

import pytest

from botbout.bots import MissingRuntime
from botbout.bots.building.runtime_finder import RuntimeFinder
from tests.forks import Fork
from tests.helpers import botbout, botbout_json, python_bot, shell_bot, write
from tests.programs import need
from tests.sweeps import slow

SHORT = ("--rule", "target=5")
EXAMPLES = Path(__file__).parents[2] / "examples"


def rows_of(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_a_league_is_ranked_by_wins_and_then_score_difference(here):
    shell_bot(here / "bots/water.sh", "W")
    shell_bot(here / "bots/greedy.sh", "D")
    python_bot(here / "bots/rock.py", "move = 'R' if round > 2 else 'W'")
    (here / "bots/rock.sh").unlink()
    league = botbout_json("run", "bots", *SHORT, "--rule", "dynamite=3", "--seed", "s")
    columns = ("rank", "bot", "played", "wins", "draws", "losses", "forfeits", "score_difference")
    table = [tuple(row[column] for column in columns) for row in league["standings"]]
    assert table == [
        (1, "scissors", 4, 3, 0, 1, 0, 9),
        (2, "paper", 4, 3, 0, 1, 0, 7),
        (2, "rock", 4, 3, 0, 1, 0, 7),
        (4, "water", 4, 1, 0, 3, 0, -10),
        (5, "greedy", 4, 0, 0, 4, 4, -13),
    ]
    assert (league["id"], league["seed"], league["rejected"]) == (1, "s", [])
    assert [match["id"] for match in league["matches"]] == list(range(1, 11))
    written = rows_of("results/standings.csv")
    assert [tuple(row[column] for column in columns) for row in written] == [
        tuple(map(str, row)) for row in table
    ]
    assert len(rows_of("results/matches.csv")) == 10


def test_repeats_rotate_the_seats_and_earlier_tournaments_stay(here, scripted):
    first = botbout_json("run", "bots/rock.sh", "bots/paper.sh", *SHORT, "--repeats", 2)
    seatings = {tuple(seat["bot"] for seat in match["seats"]) for match in first["matches"]}
    assert seatings == {("rock", "paper"), ("paper", "rock")}
    assert botbout_json("run", "bots", *SHORT)["id"] == 2
    assert botbout_json("export", "--tournament", 1) == first
    assert botbout("export").stdout == Path("results/standings.csv").read_text("utf-8-sig")


@pytest.mark.parametrize(
    ("game", "flags"),
    [
        ("rps", ["--format=gauntlet", "--rule=rounds=50"]),
        ("highest-card", ["--rule=deals=10"]),
        slow("highest-card", []),
        slow("rps", ["--format=gauntlet"]),
        slow("dynamite", []),
    ],
)
def test_each_game_has_a_sample_league_with_no_forfeit(game, flags, here):
    need("node")
    league = botbout_json("run", "--game", game, *flags)
    assert len(league["standings"]) >= 3
    assert (league["rejected"], {row["forfeits"] for row in league["standings"]}) == ([], {0})
    assert "none" not in {match["sandbox"] for match in league["matches"]}


def test_a_sample_whose_runtime_is_missing_is_left_out_with_one_line(here, monkeypatch):
    async def all_but_node(self, name, get=RuntimeFinder.get):
        if name == "node":
            raise MissingRuntime("no node", name)
        return await get(self, name)

    monkeypatch.setattr(RuntimeFinder, "get", all_but_node)
    done = botbout("run", *SHORT, "--format=gauntlet")
    (notice,) = [line for line in done.stderr.splitlines() if "node" in line]
    assert notice.startswith("Left out") and "scissors" in notice
    assert "champion" in done.stdout and "scissors" not in done.stdout


def test_dealt_games_play_the_same_cards_from_every_seat(here):
    bots = [shell_bot(here / f"{name}.sh", 1) for name in "abc"]
    league = botbout_json("run", *bots, "--game", "highest-card", "--rule=deals=20")
    scores = {tuple(seat["score"] for seat in match["seats"]) for match in league["matches"]}
    assert (len(league["matches"]), len(scores)) == (3, 1)
    assert [row["score_difference"] for row in league["standings"]] == [0, 0, 0]


def test_a_deal_is_not_published_before_all_its_rotations_are_played(here, scripted):
    bots = [shell_bot(here / f"{name}.sh", 1) for name in "abc"]
    whole = botbout_json("run", *bots, "--game", "highest-card", "--rule=deals=2", "--repeats", 2)
    with sqlite3.connect("results/botbout.db") as database:
        database.executescript(
            "DELETE FROM matches WHERE number = 5;UPDATE tournaments SET finished = 0"
        )
    database.close()
    partial = botbout("export", "--json").stdout
    assert whole["matches"][0]["seed"] in partial
    assert whole["matches"][3]["seed"] not in partial and whole["seed"] not in partial
    assert "still to be played" in botbout("replay", 4, status=2).stderr


def test_the_example_game_plays_a_league(here):
    bots = EXAMPLES.glob("connect_four_bots/*.*")
    league = botbout_json("run", *bots, "bots/rock.sh", "--game", EXAMPLES / "connect_four.py")
    assert [row["forfeits"] for row in league["standings"]] == [0, 0, 4]
    assert botbout_json("replay", "--verify") == {"checked": 6, "differing": []}


def test_a_knockout_shows_its_bracket_and_swiss_its_points(here, scripted):
    seeded = [f"bots/{name}.sh" for name in ("paper", "rock", "scissors")]
    shown = botbout("run", *seeded, *SHORT, "--format", "knockout").stdout
    assert "paper has a bye" in shown and "rock 1 - 0 scissors" in shown
    swiss = botbout_json("run", "bots", *SHORT, "--format", "swiss", "--swiss-rounds", 3)
    assert [(row["points"], row["played"]) for row in swiss["standings"]] == [(2, 2)] * 3


def test_settle_gives_up_at_its_cap(here, scripted):
    cycle = botbout_json("run", "bots", *SHORT, "--settle", "--max-repeats", 3)
    assert ("not settled" in cycle["verdict"], len(cycle["matches"])) == (True, 9)


def test_a_broken_bot_is_rejected_and_clutter_is_passed_over(here):
    for name in ("README.md", ".DS_Store", ".hidden.py"):
        write(here / "bots" / name, "text")
    (here / "bots/broken.zip").write_bytes(b"PK\x03\x04 cut short")
    (here / "bots/loop.py").symlink_to("loop.py")
    for _ in range(2):
        league = botbout_json("run", "bots", *SHORT, "--out", "bots/out")
        assert [each["bot"] for each in league["rejected"]] == ["broken", "loop"]
        assert len(league["standings"]) == 3


def test_names_stay_plain_text(here):
    names = ["Zoë b", "[bold red]x[", "=1+1", "esc\x1b[2J", "<i>&"]
    for name in names:
        write(here / f"odd/{name}.sh", r"printf '\033[2J\233' >&2; printf '\033]0;x\a\n'")
    done = botbout("run", "odd", "--trace")
    assert all(char.isprintable() for char in (done.stdout + done.stderr).replace("\n", ""))
    assert all(name in done.stdout for name in ("Zoë b", "[bold red]x[", "=1+1", "<i>&"))
    assert "'=1+1" in [row["bot"] for row in rows_of("results/standings.csv")]


def test_a_forfeit_gives_the_command_that_plays_it_again(here):
    turn = "move = 'X' if round == 1 + start['seed'] % 400 else 'R'"
    python_bot(here / "my bots/it's risky.py", turn)
    shell_bot(here / "my bots/rock.sh")
    (match,) = botbout_json("run", "my bots", "--rule", "max_draws=500", "--move-ms", 900)[
        "matches"
    ]
    (fault,) = [seat["fault"] for seat in match["seats"] if seat["fault"]]
    again = botbout_json(*shlex.split(fault["command"])[1:])
    assert (again["rounds"], again["seed"]) == (match["rounds"], match["seed"])
    assert "--rule max_draws=500 --move-ms 900" in fault["command"]
    assert fault["reply"] == '{"move": "X"}'


def test_match_prints_the_contracts_json_and_stores_nothing(here):
    shell_bot(here / "greedy.sh", "D")
    result = botbout_json("match", "bots/rock.sh", "greedy.sh", "--seed", "81723")
    fault = result["seats"][1].pop("fault")
    assert (fault["kind"], fault["round"]) == ("dynamite_limit", 101)
    assert fault["message"] and fault["hint"]
    assert result.pop("sandbox") != "none"
    assert result == {
        "game": "dynamite",
        "seed": "81723",
        "rounds": 100,
        "seats": [
            {"bot": "rock", "score": 1000, "rank": 1, "fault": None},
            {"bot": "greedy", "score": 100, "rank": 2},
        ],
    }
    assert not (here / "results").exists()


def test_a_file_gives_the_settings_and_a_flag_beats_it(here):
    text = 'bots = "../bots"\r\nout = "kept"\r\ngame = "RPS"\r\nseed =\xa07\r\nrepeats = 2\r\n'
    text += "[rules]\r\nrounds = 4"
    write(here / "class/tournament.toml", "").write_bytes(text.encode("utf-8-sig"))
    league = botbout_json("run", "class/tournament.toml", "--repeats", 1)
    assert ([match["rounds"] for match in league["matches"]], league["seed"]) == ([4, 4, 4], "7")
    assert (here / "class/kept/standings.csv").exists()
    flags = ("--config", "class/tournament.toml", "--rule", "rounds=6")
    assert botbout_json("match", "bots/rock.sh", "bots/rock.sh", *flags)["rounds"] == 6


def test_a_terminal_gets_a_progress_bar_with_the_time_left(here):
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm"}
    words = "run", "bots", *SHORT, "--jobs=1"
    run = Fork("botbout", words, [theirs] * 3, env, forks_children=True)
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    assert run.wait() == 0
    assert b"3/3" in shown and b"left" in shown and b"Played" in shown


@pytest.mark.parametrize(
    "words", [["--help"], ["match", "bots/rock.sh", "bots/rock.sh", "--rule=max_rounds=2"]], ids=str
)
def test_help_and_match_load_neither_the_database_nor_the_web_stack(words, here):
    imports = botbout(*words, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    loaded = {line.split("|")[-1].strip().partition(".")[0] for line in imports.splitlines()}
    assert "cyclopts" in loaded
    assert not loaded & {"sqlalchemy", "alembic", "sqlite3", "fastapi", "hypercorn", "numpy"}
