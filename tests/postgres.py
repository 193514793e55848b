"""A temporary PostgreSQL server on loopback. tests/conftest.py offers these fixtures to all."""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import psycopg
import pytest

from botbout.store.opening import open_postgres
from tests.programs import missing

_SECONDS_TO_START_OR_STOP = 90
_MEMORY = "/dev/shm"  # each database is hundreds of files, which cost less there


def find_programs() -> Path | None:
    """Debian keeps the server's programs off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    return Path(initdb).resolve().parent if initdb else None


class PostgresServer:
    def __init__(self, programs: Path, folder: Path, port: int, durable: bool) -> None:
        self.port, self.password = port, secrets.token_hex(12)
        self._programs, self._folder, self._durable = programs, folder, durable
        self._process: subprocess.Popen[bytes] | None = None
        (folder / "password").write_text(self.password)
        # PostgreSQL refuses to run as root.
        self._account = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        if self._account:
            for path in (folder, folder / "password"):
                os.chown(path, self._account.pw_uid, self._account.pw_gid)
        options = ["--username=organiser", "--pwfile=password", "--auth=scram-sha-256"]
        initdb = self._spawn("initdb", *options, "--encoding=UTF8", "--no-locale", "--no-sync")
        assert initdb.wait(_SECONDS_TO_START_OR_STOP) == 0, self._log()

    def url(self, database: str, user: str = "organiser", password: str | None = None) -> str:
        return f"postgresql://{user}:{password or self.password}@127.0.0.1:{self.port}/{database}"

    def new_database(self, *, with_tables: bool = False) -> str:
        """The URL of an empty database, or of a copy of one that botbout has set up."""
        name = f"test_{secrets.token_hex(6)}"
        template = self._template if with_tables else "template1"
        self._execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)

    @cached_property
    def _template(self) -> str:
        with open_postgres(url := self.new_database()):
            return url.rpartition("/")[2]

    def drop_database(self, url: str) -> None:
        self._execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def start(self) -> None:
        settings = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": "",
        }
        if not self._durable:
            settings |= {"fsync": "off", "autovacuum": "off", "shared_buffers": "16MB"}
        self._process = self._spawn("postgres", *(f"--{k}={v}" for k, v in settings.items()))
        deadline = time.monotonic() + _SECONDS_TO_START_OR_STOP
        while True:
            try:
                psycopg.connect(self.url("postgres")).close()
                return
            except psycopg.OperationalError:
                assert self._process.poll() is None and time.monotonic() < deadline, self._log()
                time.sleep(0.05)

    def stop(self) -> None:
        """As in a crash: every connection is cut, and the next start recovers from the log."""
        if self._process:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait(_SECONDS_TO_START_OR_STOP)
            self._process = None

    def _execute(self, statement: str) -> None:
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _spawn(self, program: str, *arguments: str) -> "subprocess.Popen[bytes]":
        with (self._folder / "log").open("ab") as log:
            return subprocess.Popen(
                [self._programs / program, "-D", self._folder / "data", *arguments],
                cwd=self._folder,
                env={"LC_ALL": "C"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                user=self._account.pw_uid if self._account else None,
                group=self._account.pw_gid if self._account else None,
                extra_groups=[] if self._account else None,
            )

    def _log(self) -> str:
        return (self._folder / "log").read_text()


def _has_room_in_memory() -> bool:
    """A container has only 64 MB there."""
    return os.access(_MEMORY, os.W_OK) and shutil.disk_usage(_MEMORY).free > 4 << 30


@contextmanager
def running_postgres(*, durable: bool = False) -> Iterator[PostgresServer]:
    programs = find_programs() or missing("PostgreSQL is not installed")
    # Not pytest's folder, which the server's user can't enter.
    parent = _MEMORY if not durable and _has_room_in_memory() else None
    with (
        tempfile.TemporaryDirectory(prefix="postgres-", dir=parent) as folder,
        socket.socket() as reserved,
    ):
        # Bound but not listening, so that no other test is given the port while the server is down.
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        server = PostgresServer(programs, Path(folder), reserved.getsockname()[1], durable)
        try:
            server.start()
            yield server
        finally:
            server.stop()


@pytest.fixture(scope="session")
def postgres_server() -> Iterator[PostgresServer]:
    """One for each pytest process. A test that stops it starts it again."""
    with running_postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres_server: PostgresServer, request: pytest.FixtureRequest) -> Iterator[str]:
    """An empty database, unless the test is marked `with_tables`."""
    marker = request.node.get_closest_marker("with_tables")
    url = postgres_server.new_database(with_tables=marker is not None)
    yield url
    postgres_server.drop_database(url)


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request: pytest.FixtureRequest) -> str | None:
    """Runs a test on both databases. It is the `url` of `open_database`: None for SQLite."""
    return request.getfixturevalue("postgres_url") if request.param == "postgresql" else None
