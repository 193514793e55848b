"""What programs take for granted works in the sandbox."""

import pytest
from msgspec.structs import replace

from botbout.sandbox.meter import Usage
from botbout.sandbox.stopwatch import Stopwatch
from tests.bots.bench import LIMITS, PAPER_PY, Bench, lasting_sandbox
from tests.bots.programs import c_bot, java_bot, rust_bot
from tests.sweeps import slow

SMALL = replace(LIMITS, memory_mb=128)
C_DIG = (
    "int dig(int n) { volatile char pad[1000]; pad[0] = 0; return n ? dig(n - 1) + pad[0] : 'P'; }"
)
RUST_DIG = """fn dig(n: i64) -> u8 {
    let pad = [0u8; 1000];
    if n == 0 { b'P' } else { dig(n - 1) + unsafe { std::ptr::read_volatile(&pad) }[0] }
}"""
JAVA_DIG = "class Deep { static int dig(int n) { return n == 0 ? 'P' : Math.max(dig(n - 1), 0); } }"
# Each recurses to 50 MB or so in round 1, and for ever in round 2.
DIGGERS = {
    "cc": {"a.c": c_bot("dig(asked++ < 2 ? 50000 : -1)", f"int asked; {C_DIG}")},
    "cxx": {"a.cpp": c_bot("dig(asked++ < 2 ? 50000 : -1)", f"int asked; {C_DIG}")},
    "rustc": {
        "a.rs": rust_bot(
            "dig(unsafe { ASKED += 1; if ASKED < 3 { 30000 } else { -1 } }) as char",
            f"static mut ASKED: i32 = 0; {RUST_DIG}",
        )
    },
    "java": {
        "Main.java": java_bot(
            "(char) Deep.dig(Count.asked++ < 2 ? 200000 : -1)",
            f"class Count {{ static int asked; }} {JAVA_DIG}",
        )
    },
}


@pytest.mark.parametrize("runtime", ["cc", "rustc", slow("cxx"), slow("java")])
def test_deep_recursion_works_and_an_endless_one_is_named(bench, need_runtime, runtime):
    need_runtime(runtime)
    fault = bench.fault(DIGGERS[runtime], limits=LIMITS if runtime == "java" else SMALL)
    assert (fault.kind, fault.round) == ("crash", 2), fault
    assert "stack overflow" in fault.message


def test_a_bad_pointer_is_not_called_an_overflow(bench, need_runtime):
    need_runtime("cc")
    fault = bench.fault({"a.c": c_bot("*(volatile char *)8")})
    assert fault.message == "it ended with signal SIGSEGV before its reply"
    assert "bad pointer" in fault.hint


def test_a_large_stack_leaves_room_for_many_threads(bench, need_runtime):
    need_runtime("cc")
    threads = """#include <pthread.h>
        #include <unistd.h>
        void *rest(void *_) { pause(); }
        char start(void) {
            static int started; pthread_t thread;
            for (; started < 60; started++) if (pthread_create(&thread, 0, rest, 0)) return 'R';
            return 'P';
        }"""
    assert bench.moves({"a.c": c_bot("start()", threads)}) == "PPPP"


def node_bot(keep):
    return f"""const kept = [];
        exports.makeMove = () => {{
            kept.push(Array.from({{ length: 30000 }}, (_, i) => ({{ key: i, kids: [i] }})));
            if (kept.length > {keep}) kept.shift();
            return "P";
        }};"""


def test_node_collects_its_garbage_within_the_memory_limit(bench, need_runtime):
    need_runtime("node")
    assert bench.moves({"a.js": node_bot(8)}, rounds=60, limits=SMALL) == "P" * 60
    assert bench.fault({"a.js": node_bot(999)}, rounds=60, limits=SMALL).kind == "memory"


POOL = """
import getpass, multiprocessing, os
assert getpass.getuser() and os.path.expanduser("~") == os.environ["TMPDIR"]
os.sched_setaffinity(0, {0})
count = multiprocessing.Value("i", 0)
def add(number):
    with count.get_lock():
        count.value += number
with multiprocessing.Pool(2) as pool:
    pool.map(add, range(100))
assert count.value == 4950
"""


@pytest.mark.parametrize("level", [None, "landlock"])
def test_python_has_a_user_name_and_a_pool(level):
    with lasting_sandbox(level) as sandbox:
        assert Bench(sandbox).moves({"a.py": POOL + PAPER_PY}) == "PPPP"


def seconds_until_late(cpu_share, awake):
    stopwatch = Stopwatch(10)
    for step in range(10_000):
        if stopwatch.is_late(step / 50, Usage(int(step / 50 * cpu_share * 1e9), awake=awake)):
            return round(step / 50)
    return None


def test_a_build_is_charged_for_work_and_sleep_but_not_for_a_busy_host():
    assert seconds_until_late(1, awake=True) == seconds_until_late(0, awake=False) == 10
    assert seconds_until_late(0.25, awake=True) == 40
    assert seconds_until_late(0, awake=True) == 100
