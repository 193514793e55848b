"""Plays one bot, through the real sandbox and referee, against a scripted opponent."""

import io
import json
import tarfile
import threading
import zipfile
from contextlib import contextmanager
from functools import partial
from queue import SimpleQueue
from textwrap import dedent

import trio

from botbout.admission.check import check_bot
from botbout.admission.settings import Settings, agree_terms
from botbout.bots import Builder, pack, pack_upload
from botbout.model.records import BotRef, GameRef, Limits, MatchSpec
from botbout.referee import play
from botbout.runners.machine import Machine
from botbout.sandbox import open_sandbox

LIMITS = Limits(move_ms=5000, startup_ms=30_000)
HANDS = {0: [0, 9, 10, 11], 1: [1, 2, 3, 8], 2: [4, 5, 6, 7]}
LENGTH_RULE = {"dynamite": "max_rounds", "rps": "rounds", "highest-card": "deals"}

PAPER_SH = """while read -r line; do echo '{"move":"P"}'; done\n"""
PAPER_PY = """import sys\nfor line in sys.stdin:\n    print('{"move":"P"}', flush=True)\n"""
PAPER_JS = "module.exports = { makeMove() { return 'P'; } };\n"

_CYCLER = """read -r line; echo {}
while :; do for move in R P S; do read -r line || exit; echo "{\\"move\\":\\"$move\\"}"; done; done
"""
_BETS_NOTHING = """while read -r line; do echo '{"move":0}'; done\n"""


def as_bytes(content):
    return dedent(content).lstrip("\n").encode() if isinstance(content, str) else content


def notebook(*cells, outputs=()):
    code = [
        {"cell_type": "code", "source": dedent(cell).splitlines(True), "outputs": outputs}
        for cell in cells
    ]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# My bot"}, *code]})


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return data.getvalue()


def tarred(files, **special):
    """`special` gives a member's type and link target, by name."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz", compresslevel=1) as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(as_bytes(content))
            archive.addfile(info, io.BytesIO(as_bytes(content)))
        for name, (kind, target) in special.items():
            info = tarfile.TarInfo(name)
            info.type, info.linkname = kind, target
            archive.addfile(info)
    return data.getvalue()


def bundle(files):
    """The stored form of a bot with these files."""
    return pack_upload("bot.zip", zipped(files)).data


@contextmanager
def lasting_sandbox(level=None, private=()):
    """A sandbox that outlives one event loop, so that tests can share it."""
    opened, done = SimpleQueue(), threading.Event()

    async def hold():
        try:
            async with open_sandbox(level, private) as sandbox:
                opened.put(sandbox)
                await trio.to_thread.run_sync(done.wait)
        except Exception as error:
            opened.put(error)

    thread = threading.Thread(target=trio.run, args=[hold])
    thread.start()
    try:
        if isinstance(sandbox := opened.get(), Exception):
            raise sandbox
        yield sandbox
    finally:
        done.set()
        thread.join()


class Bench:
    def __init__(self, sandbox, warm=None, **runtimes):
        self.sandbox, self.warm = sandbox, warm
        self.builder = Builder(sandbox, runtimes)

    def build(self, files, game="dynamite", memory_mb=LIMITS.memory_mb):
        data = files if isinstance(files, bytes) else bundle(files)
        return trio.run(self.builder.build, data, game, memory_mb)

    def play(
        self, files, game="dynamite", rounds=4, seed="1", seat=0, limits=LIMITS, retraced=False
    ):
        """The opponent cycles through R, P and S, or bets 0."""
        rules = {LENGTH_RULE[game]: rounds}
        if game == "highest-card":
            rules["cards_distribution"] = HANDS
            programs = [self.build({"zero.sh": _BETS_NOTHING}, game)] * 2
        else:
            programs = [self.build({"cycler.sh": _CYCLER}, game)]
        programs.insert(seat, self.build(files, game, limits.memory_mb))
        bots = tuple(BotRef(f"bot{number}", "") for number in range(len(programs)))
        spec = MatchSpec(
            GameRef(game), rules, seed, bots, limits, retraced_seats=(seat,) * retraced
        )
        return trio.run(partial(play, warm=self.warm), spec, programs, self.sandbox)

    def moves(self, files, game="dynamite", seat=0, **options):
        """The bot's moves in a match without faults, as one string."""
        result = self.play(files, game, seat=seat, **options)
        assert [each.fault for each in result.seats if each.fault] == []
        return "".join(str(moves[seat]) for moves in result.replay.moves)

    def check(self, path, game, rules):
        """What `botbout check` reports."""
        limits = {"move_ms": LIMITS.move_ms, "startup_ms": LIMITS.startup_ms}
        terms = agree_terms(Settings(game=game, rules=rules, seed="1", **limits))
        runner = Machine(self.sandbox, self.builder, fetch=None, trace=False)
        return trio.run(check_bot, path.stem, lambda: pack(path), terms, runner, runner)

    def fault(self, files, game="dynamite", **options):
        return self.play(files, game, **options).seats[0].fault
