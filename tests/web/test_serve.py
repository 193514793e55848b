"""The site's processes: starting, dying, and going on."""

import os
import random
import shutil
import signal
import socket
import subprocess
from contextlib import closing, suppress

import pytest

from tests.background import Command
from tests.bots.bench import zipped
from tests.cluster.rig import Rig
from tests.games.fog import fog, guesser
from tests.helpers import BOTBOUT, botbout, is_running, wait_until, write
from tests.sweeps import slow
from tests.web.sites import running_site, shell_source, without_web_extra

FLAKY_GAME = """
from pathlib import Path
from botbout.games.builtin.rps import Rps

class Flaky(Rps):
    name = "flaky"

    def start(self, rules, seed):
        if Path("BROKEN").exists():
            raise RuntimeError("out of order")
        return super().start(rules, seed)
"""


def is_seen_down(site):
    """If the engine was back before we looked, it is killed again, and then stays down longer."""
    engine = site.engine
    if site.http.get("/healthz").status_code == 503:
        return True
    if engine:
        with suppress(ProcessLookupError):
            os.kill(engine, signal.SIGKILL)
    return False


@pytest.mark.parametrize("whole", [False, slow(True)], ids=["forks", "new Pythons"])
def test_work_goes_on_after_kill_9_of_the_engine_and_of_the_server(tmp_path, whole):
    with running_site(tmp_path, "--jobs", "1", whole=whole) as site:
        contest = site.contest(repeats=12)
        ada, path = site.invite(contest, "Ada"), f"/contests/{contest}"
        site.house_bot(contest, shell_source("R"))
        with site.engine_paused() as engine:
            upload = site.send(ada, shell_source("P", before="sleep 0.1")).json()
            os.kill(engine, signal.SIGKILL)
        wait_until(lambda: is_seen_down(site))
        assert site.checked(upload)["state"] == "passed"
        assert site.http.get("/healthz").status_code == 200

        site.freeze(contest)
        site.call("POST", f"{path}/final")
        wait_until(lambda: site.get(f"{path}/standings")["matches"])
        engine = wait_until(lambda: site.engine)
        site.stop(signal.SIGKILL)
        wait_until(lambda: not is_running(engine))
        site.start()
        assert "#" not in site.output
        rows = site.finished(contest)["standings"]
        assert [(row["bot"], row["wins"], row["played"]) for row in rows] == [
            ("Ada", 12, 12),
            ("house", 0, 12),
        ]
        with site.http.stream("GET", f"{path}/live"), site.connect() as unfinished:
            unfinished.sendall(b"POST /sign-in HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n")
            assert site.stop(signal.SIGINT) == 130


@pytest.mark.slow
def test_a_second_server_plays_nothing_until_the_first_ends(tmp_path):
    game = write(tmp_path / "flaky.py", FLAKY_GAME.replace("BROKEN", str(tmp_path / "broken")))
    with running_site(tmp_path, "--game", str(game)) as first:
        ada = first.invite(first.contest(game="flaky"))
        first.upload(ada, b"?", "bot.txt")  # so its engine has its turn
        with running_site(tmp_path, "--url", "https://bots.example.org") as second:
            second.token = first.token
            wait_until(lambda: "Another botbout serve" in second.log.read_text())
            cookie = second.http.post("/sign-in", data={"token": ada.token}).headers["set-cookie"]
            assert "Secure" in cookie
            assert first.stop() == 0

            # And a failure of ours leaves the upload queued, for as long as it lasts.
            broken = write(tmp_path / "broken", "")
            upload = second.send(ada, shell_source()).json()
            [problem] = wait_until(lambda: second.get("/status")["problems"])
            assert "out of order" in problem
            assert second.get(f"/uploads/{upload['id']}")["state"] == "queued"
            broken.unlink()
            assert second.checked(upload)["state"] == "passed"
            wait_until(lambda: not second.get("/status")["problems"])


def test_a_site_with_a_cluster_lists_its_kit_and_has_a_worker_play(tmp_path, postgres_url):
    flags = "--jobs=1", "--cluster", "--database", postgres_url, "--game", fog(tmp_path / "fog")
    flags += "--kit", f"fog={write(tmp_path / 'easy.sh', guesser(1))}"
    with closing(Rig(postgres_url, tmp_path)) as rig, running_site(tmp_path, *flags) as site:
        assert "fog/: game.py and scoring.py" in site.log.read_text()
        assert "easy.sh" in site.log.read_text()
        contest = site.contest(game="fog", rules={})
        for move in (1, 2):
            site.house_bot(contest, guesser(move).encode(), f"{move}.sh")
        matches = f"/contests/{contest}/ladder/matches"
        wait_until(lambda: rig.count("procrastinate_jobs") or site.get(matches))
        assert site.get(matches) == []
        rig.worker("--trust-game", runtimes=("sh", "bash"))
        seats = wait_until(lambda: site.get(matches))[0]["seats"]
        assert {seat["bot"]: seat["score"] for seat in seats} == {"1": 2, "2": 0}


@pytest.mark.slow
def test_a_contest_runs_on_postgresql_with_a_worker(tmp_path, postgres_url):
    env = os.environ | {"BOTBOUT_DATABASE": postgres_url}
    with running_site(tmp_path, "--cluster", "--jobs", "1", env=env) as site:
        worker = subprocess.Popen([*BOTBOUT, "worker", "--jobs", "1"], env=env, cwd=tmp_path)
        try:
            contest = site.contest(description="a\0b", deadline="2099-01-01T01:00:00+01:00")
            ada, path = site.invite(contest, "Ada"), f"/contests/{contest}"
            house = site.house_bot(contest, shell_source("R"))
            site.upload(ada, shell_source("P", before="printf 'a\\0b' >&2"))
            assert site.practice(contest, ada, house)["rounds"] == 5
            wait_until(lambda: site.get(f"{path}/standings")["matches"])
            assert site.get(f"{path}/ladder/matches?entrant={ada.id}")
            assert site.final(contest)["standings"][0]["bot"] == "Ada"
            assert site.get(path)["deadline"] == "2099-01-01T00:00:00Z"
            assert site.get("/status")["cluster"]["workers"] == 1
            with site.browser(site.token) as browser:
                assert "Matches a second" in browser.get(f"{path}/manage").text
                for page in (f"/entrants/{ada.id}", f"/api{path}/entries.zip", path):
                    assert browser.get(page).status_code == 200
        finally:
            worker.terminate()
            worker.wait(90)
    assert not (site.data / "botbout.db").exists()


def test_a_weak_sandbox_is_refused_unless_it_is_asked_for(tmp_path):
    write(tmp_path / "bin/bwrap", "#!/bin/sh\nexit 1\n").chmod(0o755)
    env = os.environ | {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}
    assert shutil.which("bwrap", path=env["PATH"]) == str(tmp_path / "bin/bwrap")
    refused = botbout("serve", "--data", tmp_path / "data", "--port", "0", env=env, status=2)
    assert ("--sandbox" in refused.stderr, refused.stdout) == (True, "")
    with running_site(tmp_path, "--sandbox", "none", env=env) as site:
        assert site.get("/status")["sandbox"] == "none"


def test_no_link_is_printed_into_the_journal(tmp_path):
    journal = write(tmp_path / "serve.out", "")
    words = ["serve", "--data", tmp_path / "data", "--port", "0", "--jobs", "1"]
    stream = f"{journal.stat().st_dev}:{journal.stat().st_ino}"
    server = Command(tmp_path / "serve", words, forks_children=True, JOURNAL_STREAM=stream)
    with closing(server):
        wait_until(lambda: "Serving" in journal.read_text())
        server.send(signal.SIGTERM)
        server.ends()
    assert "--new-link" in journal.read_text() and "#" not in journal.read_text()


def test_a_missing_extra_is_one_line(tmp_path):
    done = without_web_extra("serve", "--data", tmp_path / "data")
    assert (
        done.stderr == "botbout: The site needs the web extra. In a clone: pip install '.[web]'.\n"
    )
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in botbout("serve", "--port", port, cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize("flags", [["--seed", "1"], ["--cluster"], ["--url", "example.org/bots"]])
def test_a_wrong_flag_is_named(tmp_path, flags):
    assert flags[0] in botbout("serve", *flags, cwd=tmp_path, status=2).stderr


@pytest.mark.slow
def test_an_organiser_can_take_uploads_of_over_50_mib(tmp_path):
    model = random.Random(1).randbytes(1 << 20) * 51
    with running_site(tmp_path, "--jobs", "1", "--max-upload-mb", "60") as site:
        bot = zipped({"main.sh": shell_source(), "model": model})
        assert site.upload(site.invite(site.contest()), bot, "bot.zip")["state"] == "passed"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "source", "line", "words"),
    [
        ("a.rs", "fn main() {\n  let a = 1;\n  b\n}\n", 3, "cannot find"),
        ("a.go", "package main\nfunc main() {\n  b()\n}\n", 3, "undefined"),
        (
            "a.java",
            "class A {\n  public static void main(String[] a) {\n    b();\n  }\n}\n",
            3,
            "cannot find",
        ),
    ],
)
def test_a_slow_compilers_error_names_its_line(real_site, name, source, line, words):
    ada = real_site.invite(real_site.contest())
    tried = real_site.tried(ada, real_site.draft(ada, source, name))
    assert tried["line"] == line, tried
    assert words in tried["problem"]
