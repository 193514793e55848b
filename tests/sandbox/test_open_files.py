import os
import subprocess
from contextlib import ExitStack, closing

import pytest

from botbout.sandbox.meter import Meter
from botbout.sandbox.open_files import MOST_KEPT_OPEN, OpenFiles


def open_under(folder):
    """Of this process's descriptors."""
    links = [f"/proc/self/fd/{each}" for each in os.listdir("/proc/self/fd")]
    return sum(os.readlink(each).startswith(folder) for each in links if os.path.lexists(each))


@pytest.fixture
def files(monkeypatch):
    monkeypatch.setattr("botbout.sandbox.open_files._kept", set())  # an idle game's meter has some
    with closing(OpenFiles()) as opened:
        yield opened


def test_a_file_stays_open_only_while_each_reading_uses_it(files, tmp_path):
    path = tmp_path / "stat"
    for text in (b"first", b"second"):
        path.write_bytes(text)
        assert files.read(str(path)) == files.read(str(path)) == text
        files.end_reading()
        assert open_under(str(path)) == 1
    files.end_reading()
    assert open_under(str(path)) == 0


def test_files_past_the_bound_of_all_readers_are_read_and_not_kept(files, tmp_path):
    with closing(OpenFiles()) as other:
        for number, reader in enumerate([files, other] * MOST_KEPT_OPEN):
            (tmp_path / str(number)).write_text(str(number))
            assert int(reader.read(f"{tmp_path}/{number}")) == number
        assert open_under(str(tmp_path)) == MOST_KEPT_OPEN


def test_nothing_stays_open_of_a_process_that_is_gone(files):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        folder = f"/proc/{process.pid}"
        for name in ("stat", f"task/{process.pid}/children"):
            files.read(f"{folder}/{name}")
        files.end_reading()
        assert open_under(folder) == 2
    with pytest.raises(ProcessLookupError):
        files.read(f"{folder}/stat")
    assert open_under(folder) == 0


def test_a_meter_sees_a_child_that_comes_later_and_closes_its_files():
    script = "echo; read _; (echo; read _); :"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(["sh", "-c", script], **pipes) as shell:
        with ExitStack() as stack:
            meter = Meter(shell.pid, stack)
            shell.stdout.readline()
            assert meter.read().tasks == 1
            shell.stdin.write(b"\n")
            shell.stdout.readline()
            assert meter.read().tasks == 2
        assert open_under(f"/proc/{shell.pid}/") == 0
