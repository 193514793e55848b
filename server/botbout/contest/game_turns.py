"""Keeps visits that wait for a game's program from holding up the rest of the site."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from botbout.errors import HostError
from botbout.games.api import AnyGame
from botbout.games.programs.game import ProgramGame

AT_ONCE, MOST_WAITING, PATIENCE_SECONDS = 4, 200, 30  # for each game


class GameTurns:
    """Lets a few visits at a time ask each game's program."""

    def __init__(self) -> None:
        self.step_aside: Callable[[], AbstractContextManager[object]] = nullcontext
        """While its block lasts, the calling thread is not one of those that answer visits."""
        self._lock = threading.Lock()
        self._waiting: Counter[AnyGame] = Counter()
        self._turns: dict[AnyGame, threading.Semaphore] = defaultdict(
            lambda: threading.Semaphore(AT_ONCE)
        )

    @contextmanager
    def turn_at(self, game: AnyGame | None) -> Iterator[None]:
        """Raises HostError if the turn does not come."""
        if not isinstance(game, ProgramGame):
            yield
            return
        with self._lock:
            self._waiting[game] += 1
            turns, has_room = self._turns[game], self._waiting[game] <= MOST_WAITING
        try:
            with self.step_aside():
                if not (has_room and turns.acquire(timeout=PATIENCE_SECONDS)):
                    raise HostError(f"Too many pages are waiting for the game {game.name}.")
                try:
                    yield
                finally:
                    turns.release()
        finally:
            with self._lock:
                self._waiting[game] -= 1
