"""A game that is a program, on a site and on a cluster."""

import io
import re
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from botbout.contest import game_turns
from botbout.games.programs import hosting
from botbout.games.programs.hosting import ProgramFailure
from tests.cluster.conftest import rig  # noqa: F401
from tests.helpers import shell_bot, wait_until, write
from tests.program_games.heaps import heaps, in_java, shell_game
from tests.web.scripted import scripted_site
from tests.web.sites import running_site


def scripted(folder, game):
    return scripted_site(folder, game, kits={"heaps": []})


def real(folder, game):
    return running_site(folder, "--jobs=1", "--game", str(game), "--kit=heaps")


@pytest.mark.parametrize(
    ("make", "serving"),
    [
        (heaps, scripted),
        *(pytest.param(each, real, marks=pytest.mark.slow) for each in (heaps, in_java)),
    ],
)
def test_a_contest_has_its_rules_kit_starters_and_boards(tmp_path, make, serving):
    game = make(tmp_path / "heaps")
    write(game / "private/final.txt", "the final's map")
    with serving(tmp_path, game) as site:
        contest = site.contest(game="heaps", rules={"stones": 21})
        assert "stones" in site.http.get(f"/contests/{contest}/rules").text
        kit = zipfile.ZipFile(io.BytesIO(site.ask("GET", f"/contests/{contest}/kit").content))
        own = {name for name in kit.namelist() if name.startswith("heaps/")}
        assert own == {f"heaps/{each.name}" for each in game.iterdir() if each.is_file()}
        site.freeze(contest)
        site.house_bot(contest, kit.read("starters/my_bot.sh"))
        site.house_bot(contest, kit.read("starters/my_bot.sh") + b"#", "other.sh")
        assert not any(row["forfeits"] for row in site.final(contest)["standings"])
        page = site.http.get(f"/contests/{contest}/final/matches/1").text
        assert re.search(r"\bfirst\W.*\bHeap\b", page), page
        site.call("POST", f"/contests/{contest}/editions", json={"rules": {"stones": 4}})
        assert site.get(f"/contests/{contest}")["edition"] == 2


def test_a_program_refuses_a_contests_rules_in_its_own_words(tmp_path):
    refusing = 'case $line in *\'"size":0\'*) echo "Too small." >&2; exit 1 ;; esac'
    with scripted_site(
        tmp_path, shell_game(tmp_path / "game", "rules = {size = 3}", refusing)
    ) as site:
        asked = {"name": "Cup", "game": "once", "rules": {"size": 0}}
        detail = site.ask("POST", "/contests", site.token, json=asked).json()["detail"]
    assert "Too small." in detail and "\\n" not in detail


class Stuck:
    """A program that hangs until it is let go, and then fails."""

    def __init__(self):
        self.asked, self.let_go = [], threading.Event()

    def ask(self, line):
        self.asked.append(line)
        self.let_go.wait(60)
        raise ProgramFailure("ended")

    def abandon(self):
        return "A SECRET"


def test_a_hanging_program_holds_up_no_other_page_and_shows_visitors_nothing(tmp_path, monkeypatch):
    crowd, stuck = 45, Stuck()  # more than the site has threads
    with scripted_site(tmp_path, shell_game(tmp_path / "game")) as site:
        contest, other = site.contest(game="once", rules={}), site.contest()
        monkeypatch.setattr(hosting, "_host", lambda *_: stuck)
        monkeypatch.setattr(game_turns, "MOST_WAITING", crowd)
        path = f"/contests/{contest}/starter"
        with ThreadPoolExecutor(crowd + 1) as visitors:
            try:
                visits = [visitors.submit(site.ask, "GET", path) for _ in range(crowd + 1)]
                wait_until(lambda: any(each.done() for each in visits), 30)
                assert site.http.get(f"/contests/{other}/rules").status_code == 200
                assert sum(each.done() for each in visits) == 1
                assert len(stuck.asked) <= game_turns.AT_ONCE
            finally:
                stuck.let_go.set()
        answers = [each.result() for each in visits]
        assert {each.status_code for each in answers} == {503}
        answers.append(site.http.get(f"/contests/{contest}/rules"))
        assert answers[-1].status_code == 200
        assert not any("SECRET" in each.text for each in answers)
        assert "A SECRET" in site.log.read_text()


@pytest.mark.slow
def test_a_worker_with_its_runtime_and_a_sandbox_plays_it_untrusted(rig, tmp_path):  # noqa: F811
    bots = [shell_bot(tmp_path / f"{name}.sh", 1) for name in "ab"]
    coordinator = rig.coordinator(*bots, "--game", heaps(tmp_path / "heaps"))
    rig.worker(runtimes=("sh", "bash"))
    coordinator.says("the runtime node")
    rig.worker(runtimes=("sh", "bash", "node"))
    assert [match["rounds"] for match in coordinator.results()["matches"]] == [10, 10]
