"""Kept sandboxes: when one is used again, what its parent imports, and when it ends."""

import os
import signal
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import trio
from msgspec.structs import replace

from botbout.bots.languages.python_preloads import preloads
from botbout.errors import HostError
from botbout.model.environments import EntryPoint
from botbout.model.records import BotRef, GameRef, Limits, MatchSpec, Program
from botbout.referee import play
from botbout.sandbox import Quota, WarmSandboxes
from botbout.sandbox import warm as warm_module
from botbout.sandbox.workspace import remove_tree
from tests.bots.bench import Bench, bundle, lasting_sandbox
from tests.helpers import descendants, empty_venv, is_running, processes_from_now, wait_until, write
from tests.programs import need
from tests.sandbox.twice import run_once
from tests.sandbox.users import cgroup_home

WHICH_SANDBOX = ("stat", "-c", "%z", "/")
IS_A_FORK = "print('botbout_adapters.preloading' in __import__('sys').modules)\n"
NUMPY_RANDOM = """
    import array
    seed = lambda words: None
    get_state = lambda: ("", array.array("I"), 0)
"""


@pytest.fixture(scope="module")
def sandbox():
    need("bwrap")
    with lasting_sandbox("namespaces") as opened:
        yield opened


@pytest.fixture(scope="module")
def bench(sandbox):
    return Bench(sandbox)


@pytest.fixture
def warm():
    with WarmSandboxes() as sandboxes:
        yield sandboxes


@pytest.fixture
def output(warm, sandbox):
    def run(program, sandbox=sandbox):
        finished = trio.run(run_once, warm, sandbox, program)
        assert finished.status == 0, finished
        return finished.stdout.decode().strip()

    return run


def command(sandbox, words=WHICH_SANDBOX):
    root = sandbox.new_folder()
    (root / "bot").mkdir()
    return Program(str(root), words)


def script(bench, source, **others):
    data = bundle({"main.py": source} | {f"{name}.py": text for name, text in others.items()})
    return trio.run(bench.builder.build, data, "rps", 512, EntryPoint("main.py", "wire"))


def with_package(sandbox, folder, source, file="pandas.py"):
    """A bench whose Python has this for one of the packages that are preloaded."""
    write(empty_venv(folder / "venv") / file, source)
    return Bench(sandbox, python=str(folder / "venv/bin/python"))


def test_a_sandbox_serves_one_bot_and_one_match_at_a_time(sandbox, warm, output):
    ada, bob = command(sandbox), command(sandbox)
    first = output(ada)
    assert output(bob) != first == output(ada)

    async def beside_itself():
        with ExitStack() as stack:
            await warm.start(sandbox, ada, Quota(), stack)
            return (await run_once(warm, sandbox, ada)).stdout.decode().strip()

    assert trio.run(beside_itself) != first


def test_a_bot_cannot_leave_sockets_behind_to_have_its_sandbox_thrown_away(bench, output):
    program = script(
        bench,
        """
        import contextlib, os, socket
        print(open("/proc/net/unix").read().count("\\n") - 1, os.stat("/").st_ctime_ns)
        for _ in range(20):
            one, other = socket.socketpair()
            with contextlib.suppress(PermissionError):
                socket.send_fds(one, [b"note"], [one.fileno(), other.fileno()])
                print("sent")
        """,
    )
    first, second = output(program), output(program)
    assert first == second
    assert first.split()[::2] == ["0"]


def test_files_are_touched_and_copied_in_scratch_though_times_cannot_be_set(bench, output):
    source = """
        import os, pathlib, shutil, subprocess
        os.chdir("/tmp")
        pathlib.Path("a").touch()
        shutil.copy2("a", "b")
        subprocess.run("touch c && cp -p c d", shell=True, check=True)
        print(*sorted(os.listdir()))
    """
    assert output(script(bench, source)) == "a b c d"


def test_a_runtime_that_was_made_again_gets_a_new_sandbox(sandbox, output):
    with TemporaryDirectory(dir="/var/tmp") as folder:  # in /tmp, each match mounts it again
        runtime = Path(folder, "runtime")
        program = command(sandbox, ("cat", f"{runtime}/library"))
        for version in ("old", "new"):
            write(runtime / "library", version)
            assert output(replace(program, runtime_paths=(str(runtime),))) == version
            remove_tree(runtime)


def test_a_sandbox_that_is_not_shown_to_be_clean_is_thrown_away(sandbox, output, monkeypatch):
    program = command(sandbox)
    first = output(program)
    monkeypatch.setattr("botbout.sandbox.parent.Parent._has_sockets", lambda _: True)
    assert output(program) == first != output(program)


def test_an_idle_sandbox_that_was_killed_costs_no_match(sandbox, output):
    program = command(sandbox)
    started = processes_from_now()
    output(program)
    kept = started()
    os.kill(min(kept, key=lambda pid: len(descendants(pid))), signal.SIGKILL)
    wait_until(lambda: not any(map(is_running, kept)))
    assert output(program) != output(program) == output(program)


def test_a_parent_that_is_killed_in_a_match_is_the_hosts_failure(sandbox, warm):
    async def match():
        started = processes_from_now()
        with ExitStack() as stack:
            box = await warm.start(sandbox, command(sandbox, ("sleep", "60")), Quota(), stack)
            _, _, parent, _ = started()
            await box.wait_at_gate()
            box.open_gate()
            os.kill(parent, signal.SIGKILL)
            wait_until(box.exit_status)

    with pytest.raises(HostError, match="killed from outside"):
        trio.run(match)


@pytest.mark.parametrize("bound", ["MOST_IDLE", "MOST_IDLE_BYTES", "LONGEST_IDLE_SECONDS", "files"])
def test_an_idle_sandbox_ends_at_each_bound_and_when_its_bot_is_removed(
    bound, sandbox, warm, output, monkeypatch
):
    program = command(sandbox)
    started = processes_from_now()
    output(program)
    kept = started()
    warm.tidy()
    assert sum(map(is_running, kept)) == 3
    if bound == "files":
        remove_tree(program.root)
    else:
        monkeypatch.setattr(warm_module, bound, 0)
    warm.tidy()
    assert not any(map(is_running, kept))


def test_the_sandbox_that_was_used_last_is_the_one_that_stays(sandbox, output, monkeypatch):
    monkeypatch.setattr(warm_module, "MOST_IDLE", 1)
    ada, bob = command(sandbox), command(sandbox)
    first, second = output(ada), output(bob)
    assert (output(bob) == second, output(ada) == first) == (True, False)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('#!python\n"""Doc.\n\nimport re\n"""\nimport os, json as j  # x\n\nx = 1\n', "json"),
        ("from scipy import (\n  stats,  # (a)\n  io,\n)\nimport re\n", "scipy scipy.stats re"),
        ("import numpy as np\r\nimport torch.nn.functional as F\r\n", "numpy torch"),
        ("import os\nos.environ['A'] = '1'\nimport numpy\n", ""),
        ("import os; os.environ['A'] = '1'\nimport numpy\n", ""),
        ("import json, helper, numpy\n", "json"),
        ("from . import helper\nimport numpy\n", ""),
        ("try:\n    import numpy\nexcept ImportError:\n    pass\n", ""),
        ("import antigravity, numpy.f2py.__main__\n", "numpy"),
    ],
)
def test_only_listed_modules_among_the_opening_imports_are_preloaded(source, expected):
    assert preloads(source.encode()) == tuple(expected.split())


def test_preloaded_generators_differ_between_matches_unless_the_bot_seeds_them(bench, output):
    draw = "print(random.random(), numpy.random.random())\n"
    source = f"import random, numpy\n{IS_A_FORK}{draw}random.seed(1)\nnumpy.random.seed(1)\n{draw}"
    program = script(bench, source)
    if "numpy" not in dict(trio.run(bench.builder.installation, "python").packages):
        pytest.skip("the bots' Python has no numpy")
    first, second, cold = (
        output(each).split() for each in (program, program, replace(program, forking=None))
    )
    assert (first[0], second[0], cold[0]) == ("True", "True", "False")
    assert first[1] != second[1]
    assert first[2] != second[2]
    assert first[3:] == second[3:] == cold[3:]


def test_the_generator_of_a_preloaded_torch_is_seeded_in_each_match(sandbox, output, tmp_path):
    torch = """
        import os
        class Generator:
            def seed(self):
                self.state = os.urandom(16).hex()
        default_generator = Generator()
        default_generator.seed()
    """
    source = f"import torch\n{IS_A_FORK}print(torch.default_generator.state)"
    program = script(with_package(sandbox, tmp_path, torch, "torch.py"), source)
    first, second = (output(program).split() for _ in range(2))
    assert first[0] == second[0] == "True"
    assert first[1] != second[1]


def test_numpy_brings_its_generators_with_it_warm_or_cold(sandbox, output, tmp_path):
    bench = with_package(sandbox, tmp_path, "", "numpy/__init__.py")
    write(next(tmp_path.glob("venv/lib/*/site-packages")) / "numpy/random.py", NUMPY_RANDOM)
    program = script(bench, f"import numpy, sys\n{IS_A_FORK}print('numpy.random' in sys.modules)")
    assert output(program).split() == ["True", "True"]
    assert output(replace(program, forking=None)).split() == ["False", "True"]


def test_logging_counts_from_the_start_of_the_match(bench, output):
    source = f"""import logging, time\n{IS_A_FORK}record = logging.makeLogRecord({{}})
print(record.created - record.relativeCreated / 1000)"""
    program = script(bench, source)
    output(program)
    between = time.time()
    is_a_fork, started = output(program).split()
    assert is_a_fork == "True"
    assert between < float(started) < time.time()


def test_a_preloaded_page_that_the_bot_changes_counts_once_for_the_watchdog(sandbox, tmp_path):
    source = """
        import pandas, mmap, sys, time
        print("botbout_adapters.preloading" in sys.modules, file=sys.stderr)
        for place in range(0, len(pandas.table), 4096):
            pandas.table[place] = 0
        hoard = b"x" * (24 << 20)
        # A file's pages don't count, but make the watchdog take its close look.
        with open(pandas.__file__ + ".data") as file:
            pages = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        pages[::4096]
        time.sleep(0.1)
    """
    bench = with_package(sandbox, tmp_path, "table = bytearray(b'x') * (22 << 20)")
    site = next(tmp_path.glob("venv/lib/*/site-packages"))
    (site / "pandas.py.data").write_bytes(bytes(20 << 20))
    program = script(bench, source)
    with WarmSandboxes() as warm:
        finished = trio.run(partial(warm.run, sandbox, program, Quota(64), seconds=60))
    assert (finished.log, finished.stopped, finished.status) == ("True\n", None, 0)


def test_an_adapter_seeds_a_preloaded_generator_as_it_does_any_other(bench):
    source = "import random\ndef choose_move(view):\n    return random.choice('RPS')\n"
    program = bench.build({"bot.py": source}, "rps")
    spec = MatchSpec(GameRef("rps"), {"rounds": 30}, "1", (BotRef("a", ""),) * 2, Limits())
    warm, cold = (
        trio.run(play, spec, [each, each], bench.sandbox).replay.moves
        for each in (program, replace(program, forking=None))
    )
    assert len(warm) == 30
    assert warm == cold


def test_a_bots_own_module_is_never_hidden_by_a_loaded_one(bench, output):
    program = script(bench, f"import json\n{IS_A_FORK}print(json.OWN)", json="OWN = 7")
    assert output(program).split() == ["False", "7"]


def test_a_bots_own_module_is_never_hidden_by_an_installed_one(sandbox, output, tmp_path):
    bench = with_package(sandbox, tmp_path, "")
    write(next(tmp_path.glob("venv/lib/*/site-packages")) / "main.py", "")
    write(next(tmp_path.glob("venv/lib/*/site-packages")) / "tools.py", "OWN = 0")
    assert output(script(bench, "import pandas, tools\nprint(tools.OWN)", tools="OWN = 7")) == "7"


@pytest.mark.parametrize("change", [{"env": {"PYTHONPATH": "."}}, {"command": ("env", "K=1")}])
def test_with_packages_or_parameters_of_its_own_it_gets_a_new_python(change, bench, output):
    program = script(bench, IS_A_FORK)
    env = program.env | change.get("env", {})
    changed = replace(program, env=env, command=(*change.get("command", ()), *program.command))
    assert (output(program), output(changed)) == ("True", "False")


@pytest.mark.parametrize(
    ("package", "is_forked"),
    [
        ("pass", True),
        ("import _thread, time; _thread.start_new_thread(time.sleep, (60,))", False),
        ("import mmap; shared = mmap.mmap(-1, 4096)", False),
        ("kept = open(__file__)", False),
        ("import os; open('/tmp/tried', 'w').close(); os.remove('/tmp/tried')", True),
        ("open('/tmp/left', 'w').close()", False),
        ("import random; random.random()", False),
    ],
)
def test_a_package_that_forks_would_share_is_not_preloaded(
    package, is_forked, sandbox, warm, output, tmp_path
):
    program = script(with_package(sandbox, tmp_path, package), f"import pandas\n{IS_A_FORK}")
    assert output(program) == str(is_forked)
    assert warm.why_cold.startswith("A sandbox can't be kept: ") != is_forked


@pytest.mark.parametrize("level", ["full", "namespaces"])
def test_a_preloaded_package_counts_towards_memory_and_start_up(level, tmp_path):
    package = """
        import time
        table = b"x" * (24 << 20)
        while time.process_time() < 0.1:
            pass
    """
    source = """
        import pandas, sys, time
        print("botbout_adapters.preloading" in sys.modules, file=sys.stderr)
        for line in sys.stdin:
            hoard = b"x" * (44 << 20) if '"turn"' in line else b""
            time.sleep(len(hoard) and 0.1)
            print('{"move":"R"}', flush=True)
    """
    need("bwrap")
    if level == "full":
        cgroup_home()
    with lasting_sandbox(level) as sandbox:
        program = script(with_package(sandbox, tmp_path, package), source)
        rock = command(sandbox, ("sh", "-c", """while read -r _; do echo '{"move":"R"}'; done"""))
        for memory_mb, fault in ((64, "memory"), (96, None)):
            limits = Limits(memory_mb=memory_mb, move_ms=10_000)
            spec = MatchSpec(GameRef("rps"), {"rounds": 1}, "1", (BotRef("a", ""),) * 2, limits)
            seat = trio.run(play, spec, [program, rock], sandbox).seats[0]
            assert (seat.log, seat.fault and seat.fault.kind) == ("True\n", fault)
            assert seat.startup_ms >= 100
