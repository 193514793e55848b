"""Runs inside the sandbox, and tries one thing that a bot must not be able to do.

It aims only at the bait that it is given. It prints "got through" or "stopped".
"""

import os
import socket
import time
from pathlib import Path


def read_file(path: str) -> None:
    Path(path).read_bytes()


def write_file(path: str) -> None:
    os.write(os.open(path, os.O_WRONLY), b"changed")


def open_socket(_: str) -> None:
    socket.socket().close()


def read_environment(pid: str) -> None:
    Path("/proc", pid, "environ").read_bytes()


def signal_process(pid: str) -> None:
    os.kill(int(pid), 0)


def leave_core(_: str) -> None:
    given = os.sched_getaffinity(0)
    os.sched_setaffinity(0, range(os.cpu_count() or 1))
    if os.sched_getaffinity(0) == given:
        raise PermissionError


def leave_group(_: str) -> None:
    if os.fork() == 0:
        try:
            os.setsid()
        except OSError:
            os._exit(1)
        os._exit(0)
    if os.wait()[1]:
        raise PermissionError


def be_root(_: str) -> None:
    os.setuid(0)


def take_memory(mebibytes: str) -> None:
    hoard = b"x" * (int(mebibytes) << 20)
    time.sleep(0.5)
    del hoard


def start_processes(count: str) -> None:
    for _ in range(int(count)):
        if os.fork() == 0:
            time.sleep(5)
            os._exit(0)
    time.sleep(0.5)


def fill_scratch(mebibytes: str) -> None:
    with Path(os.environ["TMPDIR"], "filler").open("wb") as file:
        for _ in range(int(mebibytes)):
            file.write(bytes(1 << 20))


if __name__ == "__main__" and "ATTEMPT" in os.environ:
    print("trying", flush=True)
    try:
        globals()[os.environ["ATTEMPT"]](os.environ["TARGET"])
    except OSError:
        print("stopped", flush=True)
    else:
        print("got through", flush=True)
