"""A command that runs beside the test, as a real process that can be signalled and killed."""

import os
import signal
from contextlib import suppress

from tests.forks import Fork
from tests.helpers import descendants, untimed, wait_until


class Command:
    """It runs in `stem`'s folder and writes to `stem.out` and `stem.err`. Its starter closes it.

    With `forks_children`, its worker processes cost less, but are not among its descendants.
    """

    def __init__(self, stem, arguments, *, forks_children=False, **variables):
        self._out, self._err = stem.with_suffix(".out"), stem.with_suffix(".err")
        with open(os.devnull) as nothing, self._out.open("w") as out, self._err.open("w") as err:
            streams = nothing.fileno(), out.fileno(), err.fileno()
            env = os.environ | variables
            self._process = Fork("botbout", arguments, streams, env, stem.parent, forks_children)
        self.pid = self._process.pid

    @property
    def log(self):
        return self._err.read_text()

    @property
    def has_ended(self):
        return self._process.poll() is not None

    def says(self, words):
        wait_until(lambda: self.has_ended or words in self.log)
        assert words in self.log, self.log
        return self

    def ends(self, status=0):
        assert self._process.wait(120) == status, self.log
        assert "Traceback" not in self.log
        return self

    def results(self):
        self.ends()
        return untimed(self._out.read_text())

    def send(self, number):
        self._process.send_signal(number)

    def signal_all(self, number):
        """As when the whole machine freezes or thaws."""
        for pid in () if self.has_ended else (self.pid, *descendants(self.pid)):
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    def close(self, grace_seconds=0):
        self._process.wait(grace_seconds)
        self.send(signal.SIGKILL)
        self._process.wait()
