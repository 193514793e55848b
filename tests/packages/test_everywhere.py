"""Packages through the commands, the site and a cluster."""

import io
import json
import os
import random
import shutil
import struct
import threading

import pytest
import trio

from botbout.bots.errors import NotFetched
from botbout.bots.languages.python_packages import _settings_of_pip
from botbout.bots.packing.files import write_files
from botbout.model.problems import Problem
from tests.bots.bench import as_bytes, zipped
from tests.classes.graded import rows_of
from tests.helpers import botbout, botbout_json, shell_bot, wait_until
from tests.packages.projects import publish, python_project
from tests.web.scripted import scripted_site
from tests.web.sites import running_site, shell_source

RPS = ["--game", "rps", "--rule", "rounds=2"]
NUMPY_BOT = """
    import numpy
    def choose_move(view):
        return "P" if numpy.__version__.startswith("{}") else None
"""
ONNX_BOT = """
    import numpy, onnxruntime
    model = onnxruntime.InferenceSession("model.onnx")
    def choose_move(view):
        ones = numpy.ones(model.get_inputs()[0].shape, "float32")
        return "RPS"[model.run(None, {"x": ones})[0].argmax()]
"""
TYPESCRIPT_BOT = """
    import isNumber from "is-number";
    export const chooseMove = (view: unknown): string => (isNumber("7") ? "P" : "R");
"""


def hand_in(folder, files):
    folder.parent.mkdir(exist_ok=True)
    write_files({path: as_bytes(each) for path, each in files.items()}, folder)
    return folder


def test_a_student_is_not_run_while_the_registry_is_down_and_then_keeps_those_versions(
    registry, bare_python, tmp_path
):
    hand_in(tmp_path / "class/ada", publish("python", registry, tmp_path))
    shell_bot(tmp_path / "class/bob.sh", "P")

    def grade():
        against = ["--against", "sample:rock", "--repeats", "1", "--jobs", "1"]
        botbout("grade", "class", *RPS, *against, f"--runtime=python={bare_python}", cwd=tmp_path)
        rows = rows_of(tmp_path / "results")
        return {name: (rows[name]["status"], rows[name]["score"]) for name in ("ada", "bob")}

    assert grade()["ada"] == ("ok", "1.0")
    registry.wheel("moves", "2.0", "MOVE = 'S'")
    shutil.rmtree(tmp_path / "cache")
    registry.status = 502
    assert grade() == {"ada": ("not run", ""), "bob": ("ok", "1.0")}
    registry.status = None
    assert grade()["ada"] == ("ok", "1.0")


@pytest.fixture
def site(tmp_path):
    with scripted_site(tmp_path) as made:
        yield made


def test_an_upload_waits_for_its_packages_and_holds_up_nobody_else(site, monkeypatch):
    contest, admit = site.contest(), site.machine.admit
    slow = [site.invite(contest) for _ in range(site.machine.capacity + 1)]
    registry = {"answers": threading.Event(), "fails": True}
    site.machine.fetching = []

    async def fetch_first(bundle, terms):
        if bundle.name == "slow":
            site.machine.fetching.append(bundle.digest)
            await trio.to_thread.run_sync(registry["answers"].wait, 60)
            site.machine.fetching.remove(bundle.digest)
            if registry["fails"]:
                raise NotFetched(Problem("Its packages were not fetched."), "its packages")
        return await admit(bundle, terms)

    monkeypatch.setattr(site.machine, "admit", fetch_first)
    monkeypatch.setattr("botbout.contest.engine.dispatch._RETRY_SECONDS", 0.05)
    monkeypatch.setattr("botbout.contest.engine.jobs._POLL_SECONDS", 0.02)
    waiting = [site.send(each, shell_source(), "slow.sh").json() for each in slow]
    with site.browser(slow[0].token) as page:
        wait_until(lambda: "Fetching packages…" in page.get(f"/entrants/{slow[0].id}").text)
    assert site.upload(site.invite(contest), shell_source("P"))["state"] == "passed"
    registry["answers"].set()
    wait_until(lambda: "will be tried again" in site.log.read_text())
    assert site.get(f"/uploads/{waiting[0]['id']}")["state"] == "queued"
    registry["fails"] = False
    assert [site.checked(each)["state"] for each in waiting] == ["passed"] * len(slow)


def onnx_model(rows=1_400_000):
    """16 MB of weights, whose product with ones is largest for paper."""

    def field(number, value):
        def varint(number):
            return (
                bytes([number & 127 | 128]) + varint(number >> 7)
                if number > 127
                else bytes([number])
            )

        if isinstance(value, int):
            return varint(number << 3) + varint(value)
        return varint(number << 3 | 2) + varint(len(value)) + value

    def tensor(name, *shape):
        sizes = b"".join(field(1, field(1, each)) for each in shape)
        return field(1, name) + field(2, field(1, field(1, 1) + field(2, sizes)))

    luck = random.Random(1).random
    weights = b"".join(struct.pack("<3f", luck(), 1 + luck(), luck()) for _ in range(rows))
    graph = [
        field(1, field(1, b"x") + field(1, b"w") + field(2, b"y") + field(4, b"MatMul")),
        field(2, b"bot"),
        field(5, field(1, rows) + field(1, 3) + field(2, 1) + field(8, b"w") + field(9, weights)),
        field(11, tensor(b"x", 1, rows)),
        field(12, tensor(b"y", 1, 3)),
    ]
    return field(1, 8) + field(7, b"".join(graph)) + field(8, field(2, 13))


@pytest.mark.slow
def test_serious_projects_pass_check_and_play_on_the_site_and_on_a_cluster(
    registry, rig, tmp_path, monkeypatch
):
    """Python's and npm's packages come from the real registries."""
    for name in ("UV_DEFAULT_INDEX", "NPM_CONFIG_USERCONFIG"):
        monkeypatch.delenv(name)
    monkeypatch.setattr("botbout.bots.languages.python_packages._settings_of_pip", _settings_of_pip)
    projects = {
        "old": python_project("numpy==1.26.4", code=NUMPY_BOT.format("1.26")),
        "new": python_project("numpy>=2", code=NUMPY_BOT.format("2.")),
        "model": python_project("onnxruntime", code=ONNX_BOT) | {"model.onnx": onnx_model()},
        "typed": {
            "bot.ts": TYPESCRIPT_BOT,
            "package.json": json.dumps({"dependencies": {"is-number": "7"}}),
        },
        **{name: publish(name, registry, tmp_path) for name in ("rustc", "java", "go")},
    }
    for name, files in projects.items():
        steps = botbout_json("check", hand_in(tmp_path / "bots" / name, files), *RPS)["steps"]
        assert {step["status"] for step in steps} == {"passed"}, (name, steps)

    with running_site(tmp_path, "--jobs", "1", env=dict(os.environ)) as real_site:
        contest = real_site.contest()
        house = real_site.house_bot(contest, shell_source("R"))
        for name, files in projects.items():
            person = real_site.invite(contest, name)
            assert (
                real_site.upload(person, io.BytesIO(zipped(files)), "bot.zip")["state"] == "passed"
            )
            seats = real_site.practice(contest, person, house)["seats"]
            assert sorted(seat["rank"] for seat in seats) == [1, 2]
            assert [seat["bot"] for seat in seats if seat["rank"] == 1] == [name]

    shutil.rmtree(tmp_path / "cache")
    rig.worker(runtimes=("python", "node", "rustc", "cc", "java", "go"))
    league = ["run", tmp_path / "bots", *RPS, "--repeats", "1", "--out", tmp_path / "out"]
    result = botbout_json(*league, "--cluster", "--database", rig.url)
    assert len(result["standings"]) == len(projects)
    assert all(each["draws"] and not each["forfeits"] for each in result["standings"])
