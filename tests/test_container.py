"""The image and compose.yaml, as docs/container.md uses them, with podman as the engine.

The base is the image that BOTBOUT_TEST_BASE names, or else one made with debootstrap.
"""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import pytest

from botbout.bots.starters import STARTER_LANGUAGES
from tests.helpers import botbout, shell_bot, wait_until, write
from tests.programs import missing, need

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[1]
LOCAL_AUTHORITIES = "usr/local/share/ca-certificates"
# Podman's own limits are higher than some machines allow.
SETTINGS = '[containers]\ndefault_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]\n'
ADVISED = (
    "--user 1000:1000 --cap-drop ALL --security-opt no-new-privileges "
    "--security-opt seccomp=unconfined --security-opt apparmor=unconfined "
    "--security-opt systempaths=unconfined --security-opt label=disable"
)


class Engine:
    """A podman with a store of its own, and Docker Compose pointed at it."""

    def __init__(self, folder):
        self.project = f"botbout-test-{secrets.token_hex(4)}"
        self.address = f"127.0.0.1:{free_port()}"
        self.command = [need("podman"), "--root", folder / "store", "--runroot", folder / "run"]
        self.env = os.environ | {
            "CONTAINERS_CONF": str(write(folder / "containers.conf", SETTINGS)),
            "DOCKER_HOST": f"unix://{folder}/socket",
            "DOCKER_BUILDKIT": "0",  # podman has a builder of its own
            "BOTBOUT_UNMASK": "unmask=ALL",
            "BOTBOUT_LISTEN": self.address,
            "BOTBOUT_URL": f"http://{self.address}",
        }

    def podman(self, *arguments):
        return self._output(*self.command, *arguments)

    def compose(self, *arguments):
        return self._output(need("docker-compose"), "--project-name", self.project, *arguments)

    def _output(self, *command):
        done = subprocess.run(
            command,
            env=self.env,
            cwd=CHECKOUT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=1800,
        )
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def load_base(engine, folder):
    """Puts the base in the engine's store, and gives its name."""
    archive = folder / "base.tar"
    if name := os.environ.get("BOTBOUT_TEST_BASE"):
        if subprocess.run(["podman", "image", "exists", name]).returncode == 0:
            subprocess.run(["podman", "save", "--output", archive, name], check=True)
            engine.podman("load", "--input", archive)
    else:
        name, tree = "localhost/base", folder / "base"
        subprocess.run([need("debootstrap"), "--variant=minbase", "trixie", tree], check=True)
        with suppress(FileNotFoundError):  # so that pip trusts whom this machine trusts
            shutil.copytree(f"/{LOCAL_AUTHORITIES}", tree / LOCAL_AUTHORITIES, dirs_exist_ok=True)
        subprocess.run(["tar", "-C", tree, "-cf", archive, "."], check=True)
        shutil.rmtree(tree)
        engine.podman("import", archive, name)
    archive.unlink(missing_ok=True)
    return name


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    if os.geteuid() != 0:
        missing("the tests are not run as root")
    need("docker-compose")
    folder = tmp_path_factory.mktemp("c")  # short, as podman limits the length of --runroot
    engine = Engine(folder)
    with ExitStack() as stack:
        # podman may leave its store mounted, and pytest could not remove the folder.
        stack.callback(subprocess.run, ["umount", "--quiet", folder / "store/overlay"])
        stack.callback(engine.podman, "rmi", "--all", "--force")
        engine.env["BASE"] = load_base(engine, folder)
        serve = [*engine.command, "system", "service", "--time", "0", engine.env["DOCKER_HOST"]]
        service = stack.enter_context(subprocess.Popen(serve, env=engine.env))
        stack.callback(service.terminate)
        wait_until((folder / "socket").exists)
        stack.callback(engine.compose, "down", "--volumes")
        engine.compose("build")
        yield engine


@pytest.mark.parametrize(
    ("flags", "level", "advice"),
    [
        ("", "landlock", re.escape(ADVISED)),
        (ADVISED, "namespaces", "--privileged"),
        ("--cap-add SYS_ADMIN --cap-add NET_ADMIN", "namespaces", "--privileged"),
        ("--privileged", "full", "^$"),
    ],
)
def test_the_flags_that_doctor_advises_give_the_next_level(engine, flags, level, advice):
    run = ("run", "--rm", *flags.split(), f"{engine.project}-site")
    found = json.loads(engine.podman(*run, "doctor", "--json"))
    assert (found["sandbox"], found["ok"]) == (level, True)
    assert re.search(advice, " ".join(found["advice"].replace("\\", "").split()))


def test_a_local_folder_plays_a_league_in_every_language(engine, tmp_path):
    bots = tmp_path / "my-class"
    for language in STARTER_LANGUAGES:
        botbout("new", bots / f"in_{language}", "--language", language)
    write(bots / "cargo/Cargo.toml", '[package]\nname = "bot"\nversion = "1.0.0"\nedition = "2021"')
    write(bots / "cargo/src/main.rs", (bots / "in_rust.rs").read_text())
    write(bots / "cmake/bot.c", (bots / "in_c.c").read_text())
    write(bots / "cmake/CMakeLists.txt", "project(bot C)\nadd_executable(bot bot.c)")
    write(bots / "cmake/bot.toml", 'build = "cmake . && make"\nrun = "./bot"')
    os.chown(tmp_path, 1234, 1234)
    league = json.loads(
        engine.compose(
            *("run", "--rm", "--user", "1234:1234", "-v", f"{tmp_path}:/data", "site"),
            *("run", "my-class", "--rule", "target=3", "--json"),
        )
    )
    assert [row["forfeits"] for row in league["standings"]] == [0] * (len(STARTER_LANGUAGES) + 2)
    assert {match["sandbox"] for match in league["matches"]} == {"namespaces"}
    assert (tmp_path / "results/index.html").stat().st_uid == 1234


def test_the_site_is_an_ordinary_user_with_no_capability(engine):
    status = engine.compose("run", "--rm", "--entrypoint", "cat", "site", "/proc/self/status")
    fields = dict(line.split(":", 1) for line in status.splitlines())
    assert fields["Uid"].split() == ["1000"] * 4
    assert (int(fields["CapBnd"], 16), int(fields["NoNewPrivs"])) == (0, 1)


def test_a_mounted_folder_keeps_its_owner(engine, tmp_path):
    mine = write(tmp_path / "site-data/mine", "")
    engine.compose("run", "--rm", "-v", f"{tmp_path}:/volume", "own-volume")
    assert {path.stat().st_uid for path in (tmp_path, mine.parent, mine)} == {0}


def test_the_site_shows_its_link_checks_a_bot_and_keeps_its_data(engine, tmp_path):
    def start():
        engine.compose("up", "--detach")
        wait_until(lambda: "with bots in the namespaces sandbox" in engine.compose("logs"))

    start()
    token = re.search(rf"http://{engine.address}/sign-in#(\S+)", engine.compose("logs"))[1]
    driver = engine.podman(
        "inspect", "-f", "{{.HostConfig.LogConfig.Type}}", f"{engine.project}-site-1"
    )
    assert driver.strip() == "json-file"  # and not the journal, which others can read
    headers = {"Authorization": f"Bearer {token}", "Connection": "close"}
    with httpx.Client(base_url=f"http://{engine.address}/api", headers=headers, timeout=60) as api:
        api.post("/contests", json={"name": "Cup", "rules": {"target": 3}}).raise_for_status()
        api.post("/contests/1/entrants", json={"name": "Ada"}).raise_for_status()
        bot = ("rock.sh", shell_bot(tmp_path / "rock.sh").read_bytes())
        api.post("/entrants/1/uploads", files={"file": bot}).raise_for_status()
        wait_until(lambda: api.get("/uploads/1").json()["state"] != "queued")
        engine.compose("down")
        as_when_root_ran_it = ("chown", f"{engine.project}-site", "-R", "0:0", "/data")
        volume = f"{engine.project}_data:/data"
        engine.podman("run", "--rm", "-v", volume, "--entrypoint", *as_when_root_ran_it)
        start()
        assert api.get("/uploads/1").json()["state"] == "passed"
    link = engine.compose("exec", "site", "botbout", "serve", "--new-link")
    assert "/sign-in#" in link
