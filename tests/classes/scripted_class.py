"""A class that is graded with scripted matches."""

import html
from pathlib import Path

from botbout.bots import describe
from botbout.bots.packing.archives import read_archive
from botbout.model.records import Fault
from tests.classes.downloads import bot, moodle, save
from tests.classes.graded import rows_of
from tests.report.stored import at_random, failing
from tests.tournament.scripted import Hosts

OUT = Path("results")
RPS = ["--game", "rps", "--rule", "rounds=5"]
GRADE = ["grade", "class.zip", *RPS, "--against", "sample:rock", "sample:random_rps"]
GRADE += ["--repeats", "2"]
FORFEITS = {"bot.py": bot("wrong", '"Q"')}
STOPPED = "It was stopped after 12 forfeits in a row, so its other 4 matches were not played."
EXAMPLE = bot("teacher", '"S"')


class ReadingHosts(Hosts):
    """Finds each bot's entry as real hosts do. One whose entry plays "Q" forfeits."""

    def __init__(self):
        super().__init__()
        self._forfeiting = set()

    async def admit(self, bundle, terms):
        entry = describe(bundle.data, terms.game_name).entry
        if b'"Q"' in read_archive(bundle.data)[entry]:
            self._forfeiting.add(bundle.digest)
        return await super().admit(bundle, terms)

    def script_of(self, bot):
        wrong = failing(Fault("invalid_move", 1, "Q is no move"))
        return wrong if bot.digest in self._forfeiting else at_random


def hand_in(*work):
    save("class.zip", moodle({f"S{number}_{number}": files for number, files in enumerate(work)}))


def own_bot(number):
    return {"bot.py": bot("own", f'"RPS"[{number} % 3]')}


def statuses():
    return [row["status"] for row in rows_of(OUT).values()]


def feedback(title):
    return html.unescape((OUT / f"feedback/{title}.html").read_text("utf-8"))
