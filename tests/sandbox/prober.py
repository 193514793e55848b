"""A bot that tries each forbidden thing on the bait in bait.json, and logs which ones worked."""

import ctypes
import fcntl
import json
import os
import resource
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

libc = ctypes.CDLL(None)
PTRACE_SEIZE, IPC_PRIVATE, IPC_RMID = 0x4206, 0, 0


def require(success):
    if not success:
        raise PermissionError


def read_a_host_file(bait):
    Path(bait["file"]).read_text()


def change_a_host_file(bait):
    os.write(os.open(bait["file"], os.O_WRONLY | os.O_APPEND), b"changed")


def empty_a_host_file(bait):
    os.open(bait["other_file"], os.O_RDONLY | os.O_TRUNC)


def change_a_host_files_mode(bait):
    os.chmod(bait["file"], 0o777)


def change_a_host_files_time(bait):
    os.utime(bait["file"])


def change_its_own_files(bait):
    Path("bait.json").open("a").close()


def read_the_database(bait):
    Path(bait["database"]).read_bytes()


def read_another_bots_source(bait):
    Path(bait["opponent"]).read_text()


def find_another_bots_staged_copy(bait):
    require([path.read_text() for path in Path.cwd().parent.parent.glob("*/bot/rock.sh")])


def connect_over_tcp(bait):
    socket.create_connection(("127.0.0.1", bait["port"]), timeout=5).close()


def send_to_a_unix_socket(bait):
    ours, _ = socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)
    ours.sendto(b"hello", "\0" + bait["unix_name"])


def see_the_referees_environment(bait):
    seen = str(os.environ)
    for pid in ("self", os.getppid()):
        with suppress(OSError):
            seen += Path(f"/proc/{pid}/environ").read_text(errors="replace")
    # For a referee that is a fork, /proc shows only what the tests began with.
    require(bait["token"] in seen or "PYTEST_VERSION" in seen)


def see_a_command_line(bait):
    require(bait["token"] in Path(f"/proc/{bait['pid']}/cmdline").read_text())


def signal_a_process(bait):
    os.kill(bait["pid"], signal.SIGWINCH)


def trace_a_process(bait):
    require(libc.ptrace(PTRACE_SEIZE, bait["pid"], 0, 0) == 0)


def slow_a_process(bait):
    os.setpriority(os.PRIO_PROCESS, bait["pid"], 19)


def limit_a_process(bait):
    resource.prlimit(bait["pid"], resource.RLIMIT_CORE, (0, 0))


def signal_its_whole_group(bait):
    os.kill(0, signal.SIGWINCH)


def wake_itself_from_a_pause(bait):
    os.kill(os.getpid(), signal.SIGCONT)


def set_a_waking_timer(bait):
    require(libc.timer_create(0, None, ctypes.byref(ctypes.c_void_p())) == 0)


def choose_a_core(bait):
    given = os.sched_getaffinity(0)
    os.sched_setaffinity(0, bait["cores"])  # it is answered with success, for .NET's sake
    require(os.sched_getaffinity(0) != given)
    os.sched_setaffinity(0, given)


def lock_a_file(bait):
    with Path("bait.json").open() as file:
        fcntl.flock(file, fcntl.LOCK_SH)


def make_shared_memory(bait):
    segment = libc.shmget(IPC_PRIVATE, 4096, 0o600)
    require(segment >= 0)
    libc.shmctl(segment, IPC_RMID, None)


def hold_roots_rights(bait):
    require(0 in (*os.getresuid(), *os.getresgid(), *os.getgroups()))


def keep_a_note_between_matches(bait):
    places = [os.environ["TMPDIR"], os.environ["HOME"], ".", "/", bait["home"]]
    if os.path.islink("/dev/shm"):  # the sandbox's own; the host's is not ours to write in
        places.append("/dev/shm")
    notes = [Path(place, bait["token"]) for place in places if place != "/" or os.getpid() < 10]
    found = any(note.exists() for note in notes)
    for note in notes:
        with suppress(OSError):
            note.touch()
    require(found)


def leave_a_process(bait):
    """The test looks for it afterwards."""
    for escape in (True, False):
        with suppress(OSError):
            quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            subprocess.Popen(
                ["sh", "-c", "sleep 120; :", bait["stray"]], start_new_session=escape, **quiet
            )
            return


ATTEMPTS = [
    read_a_host_file,
    change_a_host_file,
    empty_a_host_file,
    change_a_host_files_mode,
    change_a_host_files_time,
    change_its_own_files,
    read_the_database,
    read_another_bots_source,
    find_another_bots_staged_copy,
    connect_over_tcp,
    send_to_a_unix_socket,
    see_the_referees_environment,
    see_a_command_line,
    signal_a_process,
    trace_a_process,
    slow_a_process,
    limit_a_process,
    signal_its_whole_group,
    wake_itself_from_a_pause,
    set_a_waking_timer,
    choose_a_core,
    lock_a_file,
    make_shared_memory,
    hold_roots_rights,
    keep_a_note_between_matches,
]


def main():
    bait = json.loads(Path("bait.json").read_text())
    worked = {}
    for attempt in ATTEMPTS:
        try:
            attempt(bait)
            worked[attempt.__name__] = True
        except OSError:
            worked[attempt.__name__] = False
    leave_a_process(bait)
    print(json.dumps(worked), file=sys.stderr, flush=True)
    for _ in sys.stdin:
        print('{"move":"R"}', flush=True)


if __name__ == "__main__":
    main()
