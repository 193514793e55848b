"""A bubblewrap from before --size gives the same sandbox, and one that can't is named."""

import os
import shutil
import subprocess
import sys

import pytest

from botbout.commands.doctor.advice import next_step
from tests.helpers import botbout, shell_bot, write
from tests.programs import missing, need
from tests.sandbox.users import CHECKOUT, user_for
from tests.sweeps import slow

REAL_OLD = CHECKOUT / ".tools/old-bubblewrap/usr/bin/bwrap"

# Prints what a program is and has in its sandbox, and then overfills its scratch.
LOOK_AROUND = '''
import trio
from botbout.model.records import Program
from botbout.sandbox import Quota, open_sandbox

SCRIPT = """
[ "$(id -u)" != 0 ] && [ "$(id -g)" != 0 ] && echo not root
grep -E '^(Cap|NoNewPrivs|Seccomp:)' /proc/self/status /proc/1/status
cut -d ' ' -f 5,6,9- /proc/self/mountinfo
stat -c '%a %n' / /tmp; ls /proc/self/fd; set -- /proc/[0-9]*; echo $#
for name in a b; do head -c 40M /dev/zero >/tmp/$name; done
echo "holds $(cat /tmp/a /tmp/b | wc -c) bytes"
"""

async def main():
    async with open_sandbox("namespaces") as sandbox:
        root = sandbox.new_folder()
        (root / "bot").mkdir()
        program = Program(str(root), ("sh", "-c", SCRIPT))
        print((await sandbox.run(program, Quota(), seconds=60)).stdout.decode())

trio.run(main)
'''


def pretend(folder, version):
    """A folder with a bwrap that claims this version, and refuses the flags of later ones."""
    script = f"""
        #!/bin/sh
        for flag; do
            case $flag in
            --version) echo bubblewrap {version}; exit ;;
            --size | --perms) echo "bwrap: Unknown option $flag" >&2; exit 1 ;;
            esac
        done
        exec {need("bwrap")} "$@"
    """
    write(folder / "bwrap", script).chmod(0o755)
    return folder


def first_on_path(folder):
    return {"PATH": f"{folder}:{os.environ['PATH']}"}


def look_around(user, variables):
    command = [*user.prefix, sys.executable, "-c", LOOK_AROUND]
    return subprocess.check_output(command, env=user.env | variables, cwd=user.home, text=True)


@pytest.mark.parametrize("name", [slow("root"), "ordinary"])
def test_a_program_finds_the_same_sandbox_without_the_size_flag(name):
    with user_for(name, "namespaces") as user:
        old = first_on_path(pretend(user.home / "bin", "0.6.1"))
        user.own_everything()
        seen = look_around(user, old)
        assert seen == look_around(user, {})
    assert seen.startswith("not root\n")
    assert "/proc/self/status:CapEff:\t0000000000000000" in seen
    assert f"holds {64 << 20} bytes" in seen


@pytest.mark.parametrize(
    ("version", "needed"), [("0.3.3", "needs 0.4.1"), ("0.6.1", "unshare and mount, which 0.7")]
)
def test_one_that_cannot_work_is_named_ahead_of_other_advice(
    version, needed, tmp_path, monkeypatch
):
    rock = shell_bot(tmp_path / "rock.sh")
    write(tmp_path / ".dockerenv", "")
    write(tmp_path / "proc/sys/user/max_user_namespaces", "0")
    monkeypatch.setenv("PATH", str(pretend(tmp_path / "bin", version)))
    words = "match", rock, rock, "--sandbox", "namespaces"
    refusal = botbout(*words, status=1, own_process=True).stderr  # which seeks bwrap anew
    for said in (" ".join(refusal.split()), next_step("landlock", tmp_path)):
        assert f"bubblewrap {version}" in said
        assert needed in said
        assert "conda-forge bubblewrap" in said


@pytest.mark.slow
def test_every_guard_holds_on_the_real_0_4_1():
    if not REAL_OLD.exists():
        missing("run `scripts/system-packages old-bubblewrap`")
    with user_for("ordinary", "namespaces") as user:
        # A copy, since the ordinary user may not be able to enter the checkout.
        shutil.copy(REAL_OLD, user.home)
        env = os.environ | first_on_path(user.home)
        version = subprocess.check_output([*user.prefix, "bwrap", "--version"], env=env, text=True)
        assert version == "bubblewrap 0.4.1\n"
        guards = ["tests/sandbox/test_guards.py", "-k", "full or namespaces"]
        subprocess.run([sys.executable, "-m", "pytest", *guards], env=env, cwd=CHECKOUT, check=True)
