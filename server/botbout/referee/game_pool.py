"""This process's running game programs. One serves match after match, as starting it is dear."""

import atexit
import os
import sys
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import trio

from botbout.errors import HostError
from botbout.games.programs.hosting import ProgramFailure
from botbout.games.programs.state import is_open_position
from botbout.model.records import Program
from botbout.referee.game_process import GAME_QUOTA, GameProcess
from botbout.sandbox import Sandbox

# Beyond this, the match that has waited longest loses its process, and catches up when it is asked.
MOST_PROCESSES = 8

_Cores = frozenset[int] | None


class _Place:
    """A process, and the match that it is in. Whoever holds `lock` may use or change either."""

    def __init__(self, process: GameProcess, root: str, cores: _Cores) -> None:
        self.process, self.root, self.cores = process, root, cores
        self.lock = threading.Lock()
        self.holder: Callable[[], Lease | None] = _nobody

    def close(self) -> None:
        self.holder = _nobody
        self.process.close()


class Lease:
    """A Dialogue with a process of this program, on the cores that the caller may use."""

    _place: _Place | None = None

    def __init__(
        self, sandbox: Sandbox, program: Program, on_late: Callable[[], None] = lambda: None
    ) -> None:
        self._sandbox, self._program, self._on_late = sandbox, program, on_late

    def ask(self, line: bytes) -> bytes | None:
        if (place := self._place) is None:
            return self._begin(line)
        with place.lock:
            if place.holder() is not self:
                return None
            try:
                return place.process.ask(line, self._on_late)
            except ProgramFailure:
                raise
            except BaseException:  # it still owes an answer
                _pool().remove(place)
                raise

    def pause(self) -> None:
        """Until its next question."""
        if (place := self._place) and place.lock.acquire(blocking=False):
            try:
                if place.holder() in (self, None) and place.holder is not _nobody:
                    place.process.box.pause()
            finally:
                place.lock.release()

    __del__ = pause

    def abandon(self) -> str:
        if (place := self._place) is None:
            return ""
        with place.lock:
            if place.holder() is not self:
                return ""
            stderr = place.process.stderr()
            _pool().remove(place)
            return stderr

    def _begin(self, line: bytes) -> bytes | None:
        cores = frozenset(os.sched_getaffinity(0)) if sys.platform == "linux" else None
        if place := _pool().take(self, self._program.root, cores):
            self._place = place
            place.process.begin_match()
            # A failure may be an earlier match's, and so may a last position that comes late.
            with suppress(ProgramFailure, HostError):
                if (answer := self.ask(line)) is None or is_open_position(answer):
                    return answer
            self.abandon()
        self._place = _pool().start(self, self._sandbox, self._program, cores)
        self._place.process.begin_match()
        return self.ask(line)


class _Pool:
    def __init__(self) -> None:
        self.places: list[_Place] = []  # the one that was taken last comes last
        self._lock = threading.RLock()
        # Bubblewrap's --die-with-parent fires when the thread that started it ends. This one stays.
        self._starter = ThreadPoolExecutor(1, "botbout-games")

    def take(self, lease: Lease, root: str, cores: _Cores) -> _Place | None:
        """A free process, or if there are too many, one that a match is not using just now."""
        with self._lock:
            is_full = len(self.places) >= MOST_PROCESSES
            for place in sorted(self.places, key=lambda each: each.holder() is not None):
                fits = (place.root, place.cores) == (root, cores)
                if fits and (is_full or not place.holder()) and place.lock.acquire(blocking=False):
                    place.holder = weakref.ref(lease)
                    place.lock.release()
                    self.places.remove(place)
                    self.places.append(place)
                    return place
            if is_full:
                self.end([min(self.places, key=lambda each: each.holder() is not None)])
        return None

    def start(self, lease: Lease, sandbox: Sandbox, program: Program, cores: _Cores) -> _Place:
        process = self._starter.submit(trio.run, _started, sandbox, program, cores).result()
        place = _Place(process, program.root, cores)
        place.holder = weakref.ref(lease)
        with self._lock:
            self.places.append(place)
        return place

    def remove(self, place: _Place) -> None:
        """The caller holds its lock."""
        with self._lock:
            if place in self.places:
                self.places.remove(place)
        place.close()

    def end(self, places: list[_Place]) -> None:
        """But not one that is answering just now."""
        for place in places:
            if place.lock.acquire(blocking=False):
                try:
                    self.remove(place)
                finally:
                    place.lock.release()


def end_game_processes(workspace: str = "") -> None:
    """Those whose files lie in this sandbox's workspace, or all."""
    pool = _pool()
    pool.end([each for each in pool.places[:] if each.root.startswith(workspace)])


async def _started(sandbox: Sandbox, program: Program, cores: _Cores) -> GameProcess:
    with ExitStack() as stack:
        try:
            if cores:
                os.sched_setaffinity(0, cores)
            box = sandbox.start(program, GAME_QUOTA, stack)
        except OSError as error:
            raise HostError(f"A sandbox failed to start: {error}") from error
        await box.wait_at_gate()
        box.open_gate()
        return GameProcess(box, stack.pop_all())


def _nobody() -> None:
    return None


def _pool() -> _Pool:
    return _pools[-1]


def _begin_afresh() -> None:
    """In a fork, whose copies of the pipes lead to its parent's processes."""
    for place in _pool().places:
        place.holder, place.lock = _nobody, threading.Lock()
    _pools.append(_Pool())


_pools = [_Pool()]
os.register_at_fork(after_in_child=_begin_afresh)
atexit.register(end_game_processes)
