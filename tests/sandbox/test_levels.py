import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, chdir
from pathlib import Path

import pytest

from botbout.commands.doctor.advice import next_step
from botbout.sandbox import box, open_sandbox, visible
from botbout.sandbox.cgroups import Cgroup
from botbout.sandbox.claims import claim_core, claim_uid
from botbout.sandbox.log import Log
from botbout.sandbox.workspace import remove_tree
from tests.helpers import botbout, botbout_json, python_bot, shell_bot, write
from tests.programs import missing, need
from tests.sandbox.users import bwrap_without_capabilities, cgroup_home, user_for

SHORT = ("--rule", "target=3")


@pytest.fixture
def pair(tmp_path):
    return shell_bot(tmp_path / "rock.sh"), shell_bot(tmp_path / "paper.sh", "P")


def path_without_bubblewrap(folder):
    folder.mkdir()
    (folder / "sh").symlink_to(need("sh"))
    return os.environ | {"PATH": str(folder)}


def test_the_strongest_level_is_chosen(pair):
    need("bwrap"), cgroup_home()
    assert botbout_json("match", *pair, *SHORT)["sandbox"] == "full"


def test_an_ordinary_user_without_cgroups_gets_namespaces():
    if os.geteuid() != 0:
        missing("only root can start a user who has no cgroup")
    with user_for("ordinary", "namespaces") as user:
        rock = shell_bot(user.home / "rock.sh")
        options = {"prefix": user.prefix, "env": user.env, "cwd": user.home}
        assert (
            botbout_json("match", rock, rock, "--rule=max_rounds=2", **options)["sandbox"]
            == "namespaces"
        )


def test_without_bubblewrap_a_league_plays_under_landlock(pair, tmp_path):
    env = path_without_bubblewrap(tmp_path / "bin")
    league = botbout_json("run", *pair, *SHORT, "--out", tmp_path / "out", env=env)
    assert [match["sandbox"] for match in league["matches"]] == ["landlock"]


@pytest.mark.slow
def test_the_samples_all_play_under_landlock(tmp_path):
    need("node")
    league = botbout_json("run", "--sandbox=landlock", "--format=gauntlet", *SHORT, cwd=tmp_path)
    assert [row["forfeits"] for row in league["standings"]] == [0] * 9


def test_a_level_that_was_asked_for_is_never_swapped_for_a_weaker(pair, tmp_path):
    env = path_without_bubblewrap(tmp_path / "bin")
    done = botbout("match", *pair, "--sandbox", "namespaces", env=env, status=1)
    assert "bubblewrap (bwrap) is not installed" in done.stderr


def test_none_warns_and_loads_nothing_that_is_linux_only(pair):
    script = f"""
import sys, botbout
botbout.play_match({[str(bot) for bot in pair]}, sandbox="none", rules={{"target": 1}})
print([name for name in sys.modules if name.endswith(("seccomp", "landlock", "linux", "wrap")) and "botbout" in name or name == "pyseccomp"])
"""  # noqa: E501
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "[]\n"
    assert "there is no sandbox" in done.stderr


async def test_a_runtime_that_holds_private_files_is_refused(tmp_path):
    async with open_sandbox(private=[tmp_path / "venv/results"]) as sandbox:
        assert "which bots must not see" in sandbox.refusal(tmp_path / "venv")


def test_a_private_folder_among_the_systems_is_cut_out():
    shown = visible.system_paths([Path("/usr/share/results")])
    assert "/usr/bin" in shown
    assert not any(Path("/usr/share/results").is_relative_to(path) for path in shown)


def test_an_application_in_usr_src_is_hidden_whole():
    shown = visible.system_paths([Path("/usr/src/app/results")])
    assert [path for path in shown if path == "/usr" or path.startswith("/usr/src")] == []


async def test_a_bot_that_links_to_a_system_program_does_not_hide_that_from_all(tmp_path):
    (tmp_path / "bot").symlink_to("/usr/bin/env")
    async with open_sandbox(private=[tmp_path / "bot", Path("/usr")]) as sandbox:
        assert "/usr" in sandbox.system_paths


@pytest.mark.parametrize("level", ["full", "namespaces", "landlock"])
def test_a_machine_that_runs_out_of_memory_blames_no_bot(level, tmp_path):
    need("bwrap")
    hog = python_bot(tmp_path / "hog.py", "hoard = b'x' * (400 << 20)")
    with ExitStack() as stack:
        small_machine = Cgroup(cgroup_home(), 160 << 20, 200, stack)
        prefix = ["sh", "-c", small_machine.join_script() + 'exec "$@"', "sh"]
        done = botbout("match", hog, hog, "--sandbox", level, prefix=prefix, status=1)
    assert "ran out of memory" in done.stderr


async def test_bubblewrap_starts_only_once_it_is_sure_to_die_with_us(monkeypatch):
    need("bwrap")
    tie, programs = box.tie_to_our_life, []

    def late_tie(group, stack):
        time.sleep(0.3)
        programs.append(Path(f"/proc/{group}/comm").read_text())
        tie(group, stack)

    monkeypatch.setattr(box, "tie_to_our_life", late_tie)
    async with open_sandbox("namespaces"):
        assert programs == ["sh\n"]


def test_claims_spread_over_the_cores_and_never_share_a_uid():
    cores = os.sched_getaffinity(0)
    with ExitStack() as stack:
        assert {claim_core(stack) for _ in range(8 * len(cores))} == cores
        uids = [claim_uid(stack) for _ in range(300)]
    assert len(set(uids)) == (300 if os.geteuid() == 0 else 1)


def test_a_log_keeps_its_start_and_its_end():
    log = Log()
    for chunk in (b"first", *[b"\xff" * 50_000] * 20, b"last"):
        log.add(chunk)
    text = log.text()
    assert (text[:5], text[-4:]) == ("first", "last")
    assert 60_000 < len(text.encode()) <= 64 * 1024


def test_a_scratch_folder_is_removed_however_deep(tmp_path):
    (tmp_path / "scratch").mkdir()
    with chdir(tmp_path / "scratch"):
        for _ in range(1200):
            os.mkdir("d")
            os.chdir("d")
        os.chmod(".", 0)
    remove_tree(tmp_path / "scratch")
    assert list(tmp_path.iterdir()) == []


def test_doctor_finds_that_the_guards_hold():
    found = botbout_json("doctor")
    assert found["sandbox"] == next(each["level"] for each in found["levels"] if each["works"])
    assert {guard["status"] for guard in found["guards"]} == {"held"}
    assert "python" in [runtime["name"] for runtime in found["runtimes"]]
    assert found["warm_starts"] == (found["sandbox"] in ("full", "namespaces"))


@pytest.mark.slow
def test_doctor_says_why_matches_start_cold(tmp_path):
    env = os.environ | bwrap_without_capabilities(tmp_path)
    said = botbout("doctor", env=env, own_process=True).stdout
    assert "Matches start cold, and so slower. A sandbox can't be kept: no capability\n" in said


def test_doctors_guard_checks_fail_without_a_sandbox():
    found = botbout_json("doctor", "--sandbox", "none", status=1)
    held = [guard["attempt"] for guard in found["guards"] if guard["status"] == "held"]
    assert held == ([] if os.geteuid() == 0 else ["hold root's rights"])
    assert not any(guard.get("detail") for guard in found["guards"])


@pytest.mark.parametrize(
    ("level", "files", "step"),
    [
        ("landlock", [".dockerenv"], "--security-opt seccomp=unconfined"),
        ("namespaces", [".dockerenv"], "--privileged"),
        ("namespaces", ["sys/fs/cgroup/cgroup.controllers", "run/systemd/system"], "Delegate=yes"),
    ],
)
def test_doctor_gives_the_step_to_a_stronger_level(level, files, step, tmp_path):
    need("bwrap")
    for name in files:
        write(tmp_path / name, "1\n")
    assert step in next_step(level, tmp_path)


@pytest.mark.parametrize(
    ("uid", "files", "step"),
    [
        (1000, [], "apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict"),
        (1000, [".dockerenv"], "On the host, AppArmor"),
        (0, ["etc/apparmor.d/bwrap-userns-restrict"], "Run botbout as an ordinary user"),
        (0, [], "Mend what"),
    ],
)
def test_doctor_keeps_ubuntus_restriction_in_force(uid, files, step, tmp_path, monkeypatch):
    need("bwrap")
    monkeypatch.setattr(os, "geteuid", lambda: uid)
    for name in ("proc/sys/kernel/apparmor_restrict_unprivileged_userns", *files):
        write(tmp_path / name, "1\n")
    advice = next_step("landlock", tmp_path)
    assert step in advice
    assert "flags=(unconfined)" not in advice


def test_doctor_says_to_install_bubblewrap(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    assert "apt-get install bubblewrap" in next_step("landlock")
