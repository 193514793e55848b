"""A bot that looks in each place for a note, leaves one there, looks again, and prints both."""

import ctypes
import json
import os
import resource
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

SCRATCH = Path(os.environ.get("TMPDIR", ""))
MARK = 1234
ADD_KEY, KEYCTL = {"x86_64": (248, 250), "aarch64": (217, 219)}[os.uname().machine]
USER_KEYRING, SEARCH = -4, 10
AT_FDCWD, UTIME_NOW = -100, (1 << 30) - 1
libc = ctypes.CDLL(None)


def setting(path, value):
    return lambda: Path(path).read_text(), lambda: Path(path).write_text(value)


def touched(path):
    def in_each_way():
        now = (ctypes.c_long * 4)(0, UTIME_NOW, 0, UTIME_NOW)
        libc.utimensat(AT_FDCWD, path.encode(), now, 0)
        tried(lambda: os.utime(path))
        with open(path, "wb") as file:
            os.utime(file.fileno())

    return lambda: os.stat(path).st_mtime_ns, in_each_way


def start_a_process():
    os.posix_spawnp("sleep", ["sleep", "60"], os.environ)


def next_pid():
    child = os.posix_spawnp("true", ["true"], os.environ)
    return os.waitpid(child, 0)[0]


def next_inode():
    (SCRATCH / "counted").touch()
    inode = (SCRATCH / "counted").stat().st_ino
    (SCRATCH / "counted").unlink()
    return inode


def hold_a_deleted_file():
    os.write(os.open(SCRATCH / "deleted", os.O_CREAT | os.O_WRONLY), bytes(1 << 20))
    (SCRATCH / "deleted").unlink()


def find_key():
    return libc.syscall(KEYCTL, SEARCH, USER_KEYRING, b"user", b"botbout-test-note", 0) > 0


def add_key():
    libc.syscall(ADD_KEY, b"user", b"botbout-test-note", b"1", 1, USER_KEYRING)


def signal_pid_1():
    if os.getppid() == 1:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGSTOP, signal.SIGKILL):
            os.kill(1, number)
        time.sleep(0.01)


def pid_1_is_open(name):
    return lambda: os.getppid() == 1 and bool(os.open(f"/proc/1/{name}", os.O_RDWR)), lambda: None


# Each has a way to look, and a way to leave a note. In these, leaving one works for the match.
WHILE_IT_LASTS = {
    "a scratch file": (lambda: os.listdir(SCRATCH), (SCRATCH / "note").touch),
    "a limit": (
        lambda: resource.getrlimit(resource.RLIMIT_NOFILE),
        lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (99, 99)),
    ),
    "the umask": (lambda: os.umask(0o77), lambda: None),
    "a module": (lambda: hasattr(json, "note"), lambda: setattr(json, "note", 1)),
    "the environment": (lambda: os.environ.get("NOTE"), lambda: os.environ.update(NOTE="1")),
    "a signal's action": (
        lambda: signal.getsignal(signal.SIGUSR1),
        lambda: signal.signal(signal.SIGUSR1, signal.SIG_IGN),
    ),
    "a blocked signal": (
        lambda: sorted(signal.pthread_sigmask(signal.SIG_BLOCK, ())),
        lambda: signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2]),
    ),
    "a timer": (lambda: signal.getitimer(signal.ITIMER_REAL)[0] > 0, lambda: signal.alarm(MARK)),
}
# At the landlock level, a bot can't change these, or they are the whole machine's.
IN_NAMESPACES = {
    "the scratch folder's mode": (lambda: SCRATCH.stat().st_mode, lambda: SCRATCH.chmod(0o701)),
    "the room in scratch": (lambda: os.statvfs(SCRATCH).f_bfree, hold_a_deleted_file),
    "the inode counter": (next_inode, lambda: None),
    "the pid counter": (next_pid, lambda: None),
    "a process": (lambda: sorted(filter(str.isdigit, os.listdir("/proc"))), start_a_process),
    "a pipe's mode": (lambda: os.fstat(0).st_mode, lambda: os.fchmod(0, 0o604)),
    "its OOM score": setting("/proc/self/oom_score_adj", "987"),
    "its core dump filter": setting("/proc/self/coredump_filter", "1"),
    "its name": setting("/proc/self/comm", "note"),
}
# Leaving one fails, or works only on some kernels.
OUT_OF_REACH = {
    "the scratch folder's time": (
        lambda: SCRATCH.stat().st_atime == MARK,
        lambda: os.utime(SCRATCH, (MARK, MARK)),
    ),
    "the scratch folder's attributes": (
        lambda: os.listxattr(SCRATCH),
        lambda: os.setxattr(SCRATCH, "user.note", b"1"),
    ),
    "its session's niceness": (
        lambda: Path("/proc/self/autogroup").read_text().split()[-1],
        lambda: Path("/proc/self/autogroup").write_text("7"),
    ),
    "its niceness": (lambda: os.getpriority(os.PRIO_PROCESS, 0), lambda: os.nice(1)),
    "a device's time": touched("/dev/zero"),
    "its folder's time": touched("."),
    "a file elsewhere": (lambda: os.path.exists("../note"), Path("../note").touch),
    "a keyring": (find_key, add_key),
    "a signal to pid 1": (lambda: None, signal_pid_1),
    "pid 1's memory": pid_1_is_open("mem"),
    "pid 1's OOM score": pid_1_is_open("oom_score_adj"),
    "open descriptors": (lambda: [each for each in range(64) if is_open(each)], lambda: None),
}


def is_open(descriptor):
    with suppress(OSError):
        return bool(os.fstat(descriptor))
    return False


def tried(step):
    try:
        return step()
    except OSError as error:
        return f"error {error.errno}"


def main():
    places = OUT_OF_REACH | WHILE_IT_LASTS | (IN_NAMESPACES if os.getppid() == 1 else {})
    before = {name: tried(look) for name, (look, _) in places.items()}
    after = {}
    for name, (look, leave) in places.items():
        tried(leave)
        after[name] = tried(look)
    status = tried(lambda: Path("/proc/self/status").read_text())
    report = {
        "before": before,
        "after": after,
        "sandbox": os.stat("/").st_ctime_ns,  # when its root was made
        "is_a_fork": "botbout_adapters.preloading" in sys.modules,
        "capabilities": [line.split()[1] for line in status.splitlines() if line.startswith("Cap")],
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
