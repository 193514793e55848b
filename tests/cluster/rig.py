"""Real coordinators and workers, as processes of the test's own."""

import signal
from contextlib import suppress

import psycopg

from botbout.bots.languages import RUNTIMES
from tests.background import Command
from tests.helpers import write

# It draws on its seed, so a result that is filed under the wrong match shows.
_SEEDED_BOT = """\
read -r start; echo '{{}}'
state=${{start#*\\"seed\\":}}; state=${{state%%,*}}
while read -r line; do
    state=$(( (state * 75 + {step}) % 65537 ))
    case $(( state % 3 )) in 0) move=R;; 1) move=P;; 2) move=S;; esac
    echo "{{\\"move\\":\\"$move\\"}}"
done
"""


def seeded_bots(folder, count):
    for number in range(count):
        write(folder / f"bot{number}.sh", "#!/bin/sh\n" + _SEEDED_BOT.format(step=number + 1))
    return folder


class Rig:
    def __init__(self, url, folder):
        self.url, self.folder = url, folder
        self._started = []
        self._connection = None

    def start(self, *arguments, url=None, **options):
        stem = self.folder / str(len(self._started))
        self._started.append(Command(stem, arguments, BOTBOUT_DATABASE=url or self.url, **options))
        return self._started[-1]

    def worker(self, *arguments, runtimes=("sh",), url=None, whole=False):
        """A `whole` one has its referee and its bots as descendants, so signals can reach them."""
        withheld = [f"--without={name}" for name in RUNTIMES if name not in runtimes]
        return self.start(
            "worker", "--jobs=1", *withheld, *arguments, url=url, forks_children=not whole
        )

    def coordinator(self, *arguments):
        return self.start("run", "--cluster", "--json", *arguments)

    def query(self, sql, *arguments):
        """The connection is kept, since a test that waits asks many times a second."""
        if self._connection is None:
            self._connection = psycopg.connect(self.url, autocommit=True, prepare_threshold=None)
        cursor = self._connection.execute(sql, arguments or None)
        return cursor.fetchall() if cursor.description else []

    def count(self, rows):
        """0 also before the tables are there."""
        with suppress(psycopg.errors.UndefinedTable):
            return self.query(f"SELECT count(*) FROM {rows}")[0][0]
        return 0

    def jobs_held_by(self, worker):
        return self.count(
            "procrastinate_jobs JOIN cluster_workers w ON w.id = worker_id WHERE status = 'doing' "
            f"AND offer::json->>'name' LIKE '%:{worker.pid}'"
        )

    def close(self):
        if self._connection:
            self._connection.close()
        for command in self._started:
            command.signal_all(signal.SIGCONT)
            command.send(signal.SIGINT)
        for command in self._started:
            command.close(grace_seconds=20)
