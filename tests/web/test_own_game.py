"""An organiser's own game on the site, from its rules page to the day that its file is gone."""

import html
import io
import re
import shutil
import sqlite3
import zipfile
from contextlib import ExitStack, closing

import pytest

from botbout.cli.new_game import new_game
from botbout.games import openspiel
from tests.helpers import wait_until, write
from tests.sweeps import slow
from tests.web.scripted import scripted_site
from tests.web.sites import running_site


def scripted(folder, game, extras):
    return scripted_site(folder, game, "openspiel:chess", kits={"maze": [str(extras)]})


def real(folder, game, extras):
    offer = "--game", game, "--game", "openspiel:chess", "--kit", f"maze={extras}"
    return running_site(folder, "--jobs", "1", *offer)


@pytest.mark.parametrize("serving", [scripted, slow(real)])
def test_a_game_is_handed_out_played_watched_and_outlasts_its_file(tmp_path, serving, monkeypatch):
    def start_again():
        monkeypatch.setattr("botbout.games.loading.copies._homes", {})  # as in a new process
        site.start()

    home = tmp_path / "PRIVATE-PLACE"
    new_game(str(home / "maze/maze.py"))
    game = (home / "maze/maze.py").rename(home / "maze/game.py")
    (home / "maze/test_maze.py").unlink()
    write(home / "maze/titles.py", "TITLE = 'The <b>Maze</b>'")
    game.write_text(f"{game.read_text()}    from titles import TITLE as title\n")
    for name in (
        "bots/easy.py",
        "bots/.env",
        "secret.py",
        "bots/out/botbout.db",
        "bots/out/index.html",
    ):
        write(home / name, "")
    (home / "bots/link.py").symlink_to(home / "secret.py")
    with serving(tmp_path, game.parent, home / "bots") as site:
        contest = site.contest(game="maze", rules={"size": 4})
        rules = site.http.get(f"/contests/{contest}/rules").text
        assert "The &lt;b&gt;Maze&lt;/b&gt;" in rules and "a board of 4 by 4" in rules
        assert '"squares": [' in html.unescape(rules)
        kit = site.http.get(re.search(r'href="([^"]+/kit)"', rules)[1]).content
        with zipfile.ZipFile(io.BytesIO(kit)) as archive:
            names = [name for name in archive.namelist() if not name.startswith("starters/")]
            assert names == [
                "README.md",
                "botbout-0.1.0-py3-none-any.whl",
                "bots/easy.py",
                "maze/game.py",
                "maze/titles.py",
                "samples/random.py",
            ]
            assert "--game ./maze --rule size=4" in archive.read("README.md").decode()
        chess = site.contest(game="openspiel:chess", rules={})
        assert site.ask("GET", f"/contests/{chess}/kit").status_code == 404
        assert "rnbqkbnr" in site.ask("GET", f"/contests/{chess}/starter").text

        ada = site.invite(contest)
        starter = site.ask("GET", f"/contests/{contest}/starter").content
        assert site.upload(ada, starter, "my_bot.py")["state"] == "passed"
        house = site.call("POST", f"/contests/{contest}/sample-bots", json={"sample": "random"})
        first = wait_until(lambda: site.get(f"/contests/{contest}/ladder/matches"))[0]["id"]
        match = f"/contests/{contest}/ladder/matches/{first}"

        history = site.get(f"{match}/replay")
        site.stop()
        game.write_text(game.read_text().replace("from_scores(self.scores)", "from_scores([5, 5])"))
        start_again()
        assert "maze has changed in game.py" in site.log.read_text()
        assert site.get(f"{match}/replay") == history
        site.stop()
        shutil.rmtree(home)
        site.offer_no_games()
        start_again()
        assert site.practice(contest, ada, house["entrant"])["rounds"] >= 7
        assert site.final(contest, house_bots=True)["verdict"]
        assert re.search(r'"type": ?"grid"', html.unescape(site.http.get(match).text))

        site.stop()
        with closing(sqlite3.connect(site.data / "botbout.db")) as database, database:
            database.execute("UPDATE bundles SET data = x'00'")
        start_again()
        pages = (match, f"/api{match}/replay", f"/api/contests/{contest}/starter")
        answers = [site.http.get(each) for each in (*pages, f"/contests/{contest}/rules")]
        assert [each.status_code for each in answers] == [200, 409, 409, 200]
        assert not any(tmp_path.name in each.text for each in answers)


def test_a_stored_contest_whose_deals_can_be_looked_up_waits_and_says_why(tmp_path):
    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as as_released:
            as_released.setattr(openspiel, "check_fair", lambda name: None)
            site = stack.enter_context(scripted_site(tmp_path, "openspiel:tarok"))
            contest = site.contest(game="openspiel:tarok", rules={})
            site.stop()
        site.offer_no_games()
        site.start()
        site.send(site.invite(contest), b"#!/bin/sh\n").raise_for_status()
        wait_until(lambda: "could look up the others' secrets" in site.log.read_text())
        assert not site.machine.admitted
        assert site.http.get(f"/contests/{contest}/rules").status_code == 200
