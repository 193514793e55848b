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
from pathlib import Path

import psycopg
import pytest

from tests.programs import missing

_SECONDS_TO_START_OR_STOP = 90


def find_programs() -> Path | None:
    """Debian keeps the server's programs off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    return Path(initdb).resolve().parent if initdb else None


class PostgresServer:
    def __init__(self, programs: Path, folder: Path, durable: bool) -> None:
        self.password = secrets.token_hex(12)
        self._programs, self._folder, self._durable = programs, folder, durable
        self._process: subprocess.Popen[bytes] | None = None
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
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

    def new_database(self) -> str:
        """The URL of an empty database."""
        name = f"test_{secrets.token_hex(6)}"
        self._execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def drop_database(self, url: str) -> None:
        self._execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def start(self) -> None:
        settings = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": "",
            "fsync": "on" if self._durable else "off",
        }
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


@contextmanager
def running_postgres(*, durable: bool = False) -> Iterator[PostgresServer]:
    programs = find_programs() or missing("PostgreSQL is not installed")
    # Not pytest's folder, which the server's user can't enter.
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        server = PostgresServer(programs, Path(folder), durable)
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
def postgres_url(postgres_server: PostgresServer) -> Iterator[str]:
    """An empty database."""
    url = postgres_server.new_database()
    yield url
    postgres_server.drop_database(url)


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request: pytest.FixtureRequest) -> str | None:
    """Runs a test on both databases. It is the `url` of `open_database`: None for SQLite."""
    return request.getfixturevalue("postgres_url") if request.param == "postgresql" else None
