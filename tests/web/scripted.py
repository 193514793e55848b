"""The site in this process: its real app, database and dispatcher, with no sandbox behind them.

It runs no bot. One from `shell_source` plays its move, one in `site.scripts` follows its script,
and any other plays at random. Each seat's log is LOG-OF-SEAT-N. On the ladder, a version rests
after about two matches.
"""

import io
import json
import logging
import re
import sqlite3
import time
import zipfile
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from types import SimpleNamespace

import pytest
import trio

from botbout.cli.serve import _games
from botbout.contest import access
from botbout.contest.engine import dispatch
from botbout.contest.engine.jobs import Jobs
from botbout.contest.options import Options
from botbout.contest.organiser import first_link, open_site_database
from botbout.contest.preparing import prepare
from botbout.model.environments import Admission, Environment
from botbout.ranking import provisional
from botbout.store import Store
from botbout.support import notices
from botbout.web import live
from botbout.web.app import make_app
from botbout.web.connections import listen, serve_http
from tests.games.playing import cycling
from tests.report.stored import at_random, play
from tests.web.sites import Site

_LONGEST_REST_SECONDS = _LONGEST_WATCH_SECONDS = 1


class ScriptedMachine:
    """Stands in for both the engine's machine and its runner."""

    fetching = ()

    capacity = admits_at_once = 1

    def __init__(self, scripts):
        self.admitted = []  # the names, in order
        self._scripts, self._sources = scripts, {}

    async def admit(self, bundle, terms):
        self.admitted.append(bundle.name)
        with zipfile.ZipFile(io.BytesIO(bundle.data)) as archive:
            self._sources[bundle.digest] = b"".join(map(archive.read, archive.namelist()))
        return Admission((), Environment())

    def forget(self, digest):
        return []

    async def erase_builds(self):
        """It makes none."""

    async def play(self, spec):
        await trio.lowlevel.checkpoint()
        bots = [(bot.name, self._script(self._sources[bot.digest])) for bot in spec.bots]
        return play(SimpleNamespace(game_ref=spec.game, rules=spec.rules), spec.seed, bots)

    def _script(self, source):
        fixed = re.search(rb"""do echo '{"move":(.+)}'; done""", source)
        return self._scripts.get(source, cycling([json.loads(fixed[1])]) if fixed else at_random)


class RestingDispatcher(dispatch.Dispatcher):
    """It looks for work soon after a write or the end of a job, and otherwise seldom."""

    def __init__(self, jobs, writes):
        super().__init__(jobs)
        self._writes, self._seen, self._rests_until = writes, None, 0
        self._has_read = 0  # of the writes

    async def _dispatch(self):
        now = len(self._writes), self._running.copy()
        if now != self._seen or trio.current_time() > self._rests_until:
            self._seen, self._rests_until = now, trio.current_time() + _LONGEST_REST_SECONDS
            await super()._dispatch()
            self._has_read = now[0]

    @property
    def is_done(self):
        """With all that anyone has asked for. A ladder may play on."""
        is_busy = any(key.kind != "ladder" for key in self._running.copy())
        return self._has_read == len(self._writes) and not is_busy


class ScriptedSupervisor:
    sandbox, runtimes = "full", ("python", "node", "sh")
    dispatcher = None

    @property
    def troubles(self):
        return self.dispatcher.troubles


class ScriptedSite(Site):
    """It runs in a thread, on a loopback port, so that browsers and streams work too."""

    def __init__(self, folder, games=(), **options):
        super().__init__(folder, temp="")
        self.games, self.options = games, options
        self.scripts = {}  # by a bot's source: a bot as tests/report/stored.py has them
        self.machine = ScriptedMachine(self.scripts)
        self._running = ExitStack()

    def start(self):
        enter = self._running.enter_context
        enter(_logging_to(self.log))
        games = _games(list(map(str, self.games)))
        options = Options(data=str(self.data), games=games, **self.options)
        database = enter(open_site_database(options))
        self._writes = _noted_writes(database)
        listener = enter(listen(options.host, 0))
        self.url = self.http.base_url = options.local_url(listener.getsockname()[1])
        self.supervisor = ScriptedSupervisor()
        prepare(site := access.Site(database, options, self.supervisor))
        if link := first_link(database, self.url):
            self.link, self.token = link, link.partition("#")[2]
        self._jobs = Jobs(Store(database), self.machine, self.machine, self.machine, options)
        enter(_in_a_thread(lambda: serve_http(make_app(site), listener, trio.sleep_forever)))
        self._engine = enter(ExitStack())
        self._start_engine()

    def stop(self):
        self._running.close()

    def offer_no_games(self):
        self.games = ()
        self.options.pop("kits", None)

    def when(self, path, is_ready, token=None):
        """Watching the dispatcher costs far less than asking again and again."""
        latest = time.monotonic() + _LONGEST_WATCH_SECONDS
        while not self.supervisor.dispatcher.is_done and time.monotonic() < latest:
            time.sleep(0.02)
        return super().when(path, is_ready, token)

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.data / "botbout.db", timeout=90)) as database, database:
            database.execute(statement, values)

    @contextmanager
    def engine_paused(self):
        self._engine.close()
        try:
            yield
        finally:
            self._start_engine()

    def _start_engine(self):
        self.supervisor.dispatcher = RestingDispatcher(self._jobs, self._writes)
        self._engine.enter_context(_in_a_thread(self.supervisor.dispatcher.run))


def _noted_writes(database):
    """A list that grows as each of its transactions ends."""
    writes, writing = [], database.writing

    @contextmanager
    def noted(**options):
        with writing(**options) as connection:
            yield connection
        writes.append(None)

    database.writing = noted
    return writes


@contextmanager
def _in_a_thread(job):
    """Cancels the job on leaving, and raises what it raised."""
    started, scope = Future(), trio.CancelScope()

    async def run():
        started.set_result(trio.lowlevel.current_trio_token())
        with scope:
            await job()

    with ThreadPoolExecutor(1) as pool:
        ended = pool.submit(trio.run, run)
        try:
            yield
        finally:
            if not ended.done():
                started.result().run_sync_soon(scope.cancel)
            ended.result()


@contextmanager
def _logging_to(path):
    """Gathers what `botbout serve` would write to stderr."""
    with path.open("a", buffering=1) as log, pytest.MonkeyPatch.context() as patch:
        patch.setattr(notices, "sys", SimpleNamespace(stderr=log))
        patch.setattr(logging.getLogger("hypercorn"), "handlers", [logging.StreamHandler(log)])
        yield


@contextmanager
def scripted_site(folder, *games, **options):
    """`games` are what `--game` takes, and `options` are fields of `Options`."""
    site = ScriptedSite(folder, games, **options)
    with pytest.MonkeyPatch.context() as patch, closing(site.http):
        patch.setattr(dispatch, "_POLL_SECONDS", 0.1)
        patch.setattr(live, "_POLL_SECONDS", 0.2)
        patch.setattr(provisional, "MOST_MATCHES", 2)
        patch.setattr(provisional, "LONGEST_PROOF", 2)
        try:
            site.start()
            yield site
        finally:
            site.stop()
    assert "Traceback" not in site.log.read_text(), site.log.read_text()
