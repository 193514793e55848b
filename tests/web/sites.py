"""A real `botbout serve` on a free loopback port, and short ways to use its API."""

import itertools
import os
import re
import signal
import socket
import sqlite3
import ssl
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager, suppress
from glob import glob
from pathlib import Path
from typing import NamedTuple

import httpx

from tests.forks import Fork, is_for_python
from tests.helpers import BOTBOUT, descendants, is_running, wait_until

_NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # httpx's own is slow to load for each client
SHORT_GAME = {"game": "rps", "rules": {"rounds": 5}}


def shell_source(move="R", before=""):
    return f"""{before}\nwhile read -r line; do echo '{{"move":"{move}"}}'; done\n""".encode()


class Person(NamedTuple):
    id: int
    token: str
    link: str


class Site:
    def __init__(self, folder: Path, temp: str, *flags, env=None, own_process=False, whole=False):
        self.folder, self.data, self.log = folder, folder / "data", folder / "log"
        self.temp = temp
        self.flags, self._env = flags, (env or os.environ) | {"TMPDIR": temp}
        self._own_process = own_process or is_for_python(self._env)
        self._whole = whole or self._own_process
        self.link = self.token = self.process = None
        self.http = httpx.Client(timeout=90, trust_env=False, verify=_NO_TLS)
        self._names = (f"person {number}" for number in itertools.count(1))

    def start(self):
        words = ["serve", "--data", self.data, "--port", "0", *self.flags]
        ours, theirs = os.pipe()
        self._stdout = os.fdopen(ours)
        with open(os.devnull) as nothing, open(theirs, "w") as out, self.log.open("a") as log:
            if self._own_process:
                self.process = subprocess.Popen(
                    [*BOTBOUT, *words], stdout=out, stderr=log, env=self._env
                )
            else:
                streams = nothing.fileno(), out.fileno(), log.fileno()
                self.process = Fork("botbout", words, streams, self._env, ".", not self._whole)
        self.output = self._stdout.readline() + self._stdout.readline()
        serving = re.search(r"Serving (http://[\d.:]+)\b", self.output)
        assert serving, self.log.read_text()
        self.url = self.http.base_url = serving[1]
        if link := re.search(r"\S+#(\w+)", self.output):
            self.link, self.token = link[0], link[1]

    def stop(self, number=signal.SIGTERM):
        """Waits until every process of the site is gone."""
        children = descendants(self.process.pid)
        self.process.send_signal(number)
        status = self.process.wait(90)
        assert status is not None, "it never ended"
        self._stdout.close()
        wait_until(lambda: not any(map(is_running, children)))
        return status

    def offer_no_games(self):
        """From its next start, but for those that are built in."""
        self.flags = ("--jobs", "1")

    @property
    def engine(self):
        """Its process id, or None."""
        if self._whole:
            found = descendants(self.process.pid)[:1]
        else:  # a forked one is no child of its site, but holds a lock in its folder
            lock = os.path.realpath(self.data / ".botbout.db-lock--1")
            found = [
                int(each.split("/")[2])
                for each in glob("/proc/[0-9]*/fd/*")
                if _leads_to(each) == lock
            ]
        return next(filter(is_running, found), None)

    @contextmanager
    def engine_paused(self):
        with closing(sqlite3.connect(self.data / "botbout.db", timeout=90)) as database:
            database.execute("BEGIN IMMEDIATE")  # or it might be stopped holding the write lock
            os.kill(engine := self.engine, signal.SIGSTOP)
            wait_until(lambda: "T (stopped)" in Path(f"/proc/{engine}/status").read_text())
        try:
            yield engine
        finally:
            with suppress(ProcessLookupError):
                os.kill(engine, signal.SIGCONT)

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.http.base_url.port), timeout=90)

    def ask(self, method, path, token=None, **options):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return self.http.request(method, f"/api{path}", headers=headers, **options)

    def call(self, method, path, token=None, **options):
        """The JSON of a call that must succeed. By default the organiser makes it."""
        response = self.ask(method, path, token or self.token, **options)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def get(self, path, token=None):
        return self.call("GET", path, token)

    def contest(self, **fields):
        return self.call("POST", "/contests", json={"name": "Cup", **SHORT_GAME, **fields})["id"]

    def invite(self, contest, name=None, **fields):
        new = {"name": name or next(self._names), **fields}
        made = self.call("POST", f"/contests/{contest}/entrants", json=new)
        return Person(made["entrant"]["id"], made["link"]["token"], made["link"]["url"])

    def team_mate(self, person, name, **fields):
        path = f"/entrants/{person.id}/members"
        link = self.call("POST", path, person.token, json={"name": name, **fields})["link"]
        return Person(person.id, link["token"], link["url"])

    def stored_bytes(self):
        """Read by another process, since closing a file would drop this one's locks on it."""
        files = self.log, *self.data.glob("botbout.db*")
        return subprocess.run(["cat", *files], capture_output=True).stdout

    def send(self, person, source, filename="bot.sh"):
        files = {"file": (filename, source)}
        return self.ask("POST", f"/entrants/{person.id}/uploads", person.token, files=files)

    def when(self, path, is_ready, token=None):
        """What the API gives at this path, once the engine has made it ready."""
        return wait_until(lambda: is_ready(found := self.get(path, token)) and found)

    def checked(self, upload):
        return self.when(f"/uploads/{upload['id']}", lambda found: found["state"] != "queued")

    def upload(self, person, source, filename="bot.sh"):
        """The upload, once it has been checked."""
        response = self.send(person, source, filename)
        assert response.status_code == 202, response.text
        return self.checked(response.json())

    def house_bot(self, contest, source, filename="house.sh"):
        files = {"file": (filename, source)}
        upload = self.call("POST", f"/contests/{contest}/house-bots", files=files)
        assert self.checked(upload)["state"] == "passed"
        return upload["entrant"]

    def practice(self, contest, person, opponent):
        new = {"opponent": opponent}
        match = self.call("POST", f"/entrants/{person.id}/practice", person.token, json=new)
        path = f"/contests/{contest}/practice/matches/{match['id']}"
        return self.when(path, lambda found: found["state"] == "played")

    def draft(self, person, text, filename="my_bot.py", base=None, **query):
        query |= {"draft": base["id"], "revision": base["revision"]} if base else {}
        path, files = f"/entrants/{person.id}/drafts", {"file": (filename, text.encode())}
        return self.call("POST", path, person.token, files=files, params=query)

    def texts(self, person):
        """For each of their drafts, the text of each revision. The newest come first."""
        paths = [f"/drafts/{each['id']}" for each in self.get(f"/entrants/{person.id}/drafts")]
        return [
            [self.get(f"{path}?revision={each['revision']}")["text"] for each in revisions]
            for path, revisions in ((path, self.get(f"{path}/revisions")) for path in paths)
        ]

    def tried(self, person, draft, **fields):
        """The try, once it is over."""
        queued = self.call("POST", f"/drafts/{draft['id']}/tries", person.token, json=fields)
        path = f"/tries/{queued['id']}?wait=5"
        return self.when(path, lambda found: found["state"] != "queued", person.token)

    def tournament(self, contest, name="Sprint", **fields):
        """The tournament, once it has been played."""
        made = self.call("POST", f"/contests/{contest}/tournaments", json={"name": name, **fields})
        path, over = f"/contests/{contest}/tournaments/{made['id']}", ("held", "finished")
        return self.when(path, lambda found: found["state"] in over)

    def held_final(self, contest, by):
        """It is played to its end, and nothing is revealed."""
        self.freeze(contest)
        self.call("POST", f"/contests/{contest}/final", json={"reveal": by})
        self.when(f"/contests/{contest}", lambda found: found["reveal"]["ready"])

    def freeze(self, contest):
        self.call("PATCH", f"/contests/{contest}", json={"frozen": True})

    def final(self, contest, **fields):
        self.freeze(contest)
        self.call("POST", f"/contests/{contest}/final", json=fields)
        return self.finished(contest)

    def finished(self, contest):
        self.when(f"/contests/{contest}", lambda found: found["state"] == "finished")
        return self.get(f"/contests/{contest}/standings")

    def retire(self, contest):
        """Takes every bot off the ladder, so that it leaves the cores to other tests."""
        for entrant in self.get(f"/contests/{contest}/entrants"):
            self.call("PATCH", f"/entrants/{entrant['id']}", json={"disqualified": True})

    @contextmanager
    def browser(self, token=None):
        """A client with cookies, signed in if there is a token."""
        with Browser(base_url=self.url, timeout=90, trust_env=False, verify=_NO_TLS) as client:
            if token:
                assert client.post("/sign-in", data={"token": token}).status_code == 303
            yield client


def _leads_to(link):
    with suppress(OSError):
        return os.readlink(link)


class Browser(httpx.Client):
    def form_token(self):
        found = re.search(r'name="csrf" value="(\w+)"', self.get("/sign-in").text)
        return found[1] if found else ""

    def submit(self, path, data=(), **options):
        """Sends a form as one of the site's pages would."""
        return self.post(path, data={"csrf": self.form_token(), **dict(data)}, **options)


@contextmanager
def running_site(folder, *flags, **options):
    """It and its children are forks.

    A `whole` one has its engine and workers as descendants. With `own_process`, it is a new
    Python too.
    """
    # Not pytest's folder, which bots with a uid of their own can't enter.
    with tempfile.TemporaryDirectory(prefix="site-") as temp:
        os.chmod(temp, 0o711)
        site = Site(folder, temp, *flags, **options)
        try:
            site.start()
            yield site
        finally:
            if site.process and site.process.poll() is None:
                site.stop()
            site.http.close()
    assert "Traceback" not in site.log.read_text(), site.log.read_text()


def site_with_real_bots(folder, game):
    """It is called as `scripted_site` is, for the slow repeat of a test that takes either."""
    return running_site(folder, "--game", game, "--jobs", "1")


def without_web_extra(*arguments):
    """Runs the command in a Python that can't import the extra's packages."""
    script = (
        "import sys; sys.modules.update(fastapi=None, starlette=None, hypercorn=None);"
        "from botbout.cli import main; sys.exit(main())"
    )
    command = [sys.executable, "-P", "-c", script, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)
