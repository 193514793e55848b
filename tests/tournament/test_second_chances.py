"""A long-lived process does not hold this machine's failures against a bot."""

import pytest

from botbout.bots import MissingRuntime, pack_upload, runtimes
from botbout.errors import HostError
from botbout.records import BotRef, Limits, MatchSpec
from botbout.runners.arena import open_arena
from tests.bots.arena import PAPER_SH, zipped


async def test_an_admitted_bot_whose_build_failed_here_is_built_again(monkeypatch):
    toml = "build = 'cp paper made.sh'\nmain = 'made.sh'"
    bundle = pack_upload("bot.zip", zipped({"bot.toml": toml, "paper": PAPER_SH, "again": ""}))
    spec = MatchSpec("rps", {}, "1", (BotRef("ada", bundle.digest),), Limits())

    async def fetch(_digest):
        return bundle.data

    async with open_arena(None, {}, [], print, fetch=fetch) as arena:
        with monkeypatch.context() as patch, pytest.raises(HostError, match="build failed"):
            patch.setattr("botbout.bots.build._SCRIPT", "exit 1")
            await arena.programs(spec)
        assert len(await arena.programs(spec)) == 1


async def test_a_missing_runtime_is_sought_once_for_many_bots_and_again_later(monkeypatch):
    searches = []

    def found_installs(name):
        searches.append(name)
        return runtimes.found_installs(name) if len(searches) > 1 else iter(())

    monkeypatch.setattr("botbout.bots.toolbox.found_installs", found_installs)
    bots = [pack_upload(f"{name}.sh", f"#!/bin/sh\n{PAPER_SH}".encode()) for name in "abc"]
    async with open_arena(None, {}, [], print) as arena:
        for bot in bots:
            with pytest.raises(MissingRuntime):
                await arena.prepare(bot, "rps", 512)
        assert searches == ["sh"]
        monkeypatch.setattr("botbout.bots.toolbox._MISSING_SECONDS", 0)
        for bot in bots:
            await arena.prepare(bot, "rps", 512)
        assert searches == ["sh", "sh"]
