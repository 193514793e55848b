"""`botbout run` with real stores and schedules, whose matches are played in this process."""

import json
import re
from contextlib import nullcontext
from pathlib import Path

import pytest

import botbout
from botbout.bots.packing.archives import read_archive
from botbout.commands import compare, run
from botbout.errors import HostError
from botbout.model.environments import Admission, Environment, Installation
from botbout.model.packages import USUAL_LIMITS
from botbout.model.terms import Terms
from tests.games.playing import cycling
from tests.helpers import write
from tests.report.stored import at_random, play

SHORT = {"game": "rps", "rules": {"rounds": 30}}


class Hosts:
    """Admits any bot, and plays it at random."""

    capacity = admits_at_once = 2
    packages, fetching = USUAL_LIMITS, ()

    def __init__(self):
        self.played, self.most = [], None
        self.environments = {}  # by bot, for those that have one
        self.scripts = {}  # likewise

    async def admit(self, bundle, terms):
        return Admission((), self.environments.get(bundle.name, Environment()))

    def give_python(self, bots, **packages):
        python = Installation.of("python", "3.12.1", packages)
        self.environments |= dict.fromkeys(bots, Environment((python,)))

    def script_of(self, bot):
        return self.scripts.get(bot.name, at_random)

    async def play(self, spec):
        if len(self.played) == self.most:
            raise HostError("The machine is gone.")
        self.played.append(spec)
        terms = Terms(
            spec.game.place,
            "",
            1,
            2,
            False,
            spec.rules,
            spec.limits,
            "",
            game_digest=spec.game.digest,
        )
        return play(
            terms, spec.seed, [(bot.name, self.script_of(bot)) for bot in spec.bots], spec.opening
        )


class ShellHosts(Hosts):
    """Plays the move that a `shell_bot` would give, without starting it."""

    def __init__(self):
        super().__init__()
        self._moves = {}  # by digest

    def script_of(self, bot):
        return cycling([self._moves[bot.digest]])

    async def admit(self, bundle, terms):
        (source,) = read_archive(bundle.data).values()
        self._moves[bundle.digest] = json.loads(re.search(rb"echo '(.*)'", source)[1])["move"]
        return await super().admit(bundle, terms)


def play_on(made, monkeypatch):
    async def opened(*arguments):
        return run.Hosts(made, made, "here")

    monkeypatch.setattr(run, "open_hosts", opened)
    return made


def compare_on(made, monkeypatch):
    monkeypatch.setattr(compare, "open_machine", lambda *_, **__: nullcontext(made))
    monkeypatch.setattr(compare, "open_local_runner", lambda *_: nullcontext(made))


@pytest.fixture
def scripted(monkeypatch):
    """`run` and `compare` play each `shell_bot` in this process."""
    made = play_on(ShellHosts(), monkeypatch)
    compare_on(made, monkeypatch)


@pytest.fixture
def hosts(monkeypatch, tmp_path):
    made = play_on(Hosts(), monkeypatch)
    compare_on(made, monkeypatch)
    monkeypatch.chdir(tmp_path)
    for name in "abcd":
        add(name)
    return made


def add(name, content=None):
    write(Path(f"bots/{name}.sh"), f"# {content or name}\n")


def named(hosts, **scripts):
    """The paths of new bots, which play as these functions do."""
    hosts.scripts |= scripts
    for name in scripts:
        add(name)
    return [f"bots/{name}.sh" for name in scripts]


def update(hosts, *bots, **options):
    hosts.played.clear()
    result = botbout.run_tournament(*bots, update=True, **options)
    assert result.reused + len(hosts.played) == len(result.matches)
    return result
