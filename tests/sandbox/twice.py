"""`python twice.py LEVEL BOT` runs a Python bot twice as a fork, and twice as a new program."""

import json
import sys
from pathlib import Path

import trio
from msgspec.structs import replace

from botbout.bots import Builder, pack
from botbout.model.environments import EntryPoint
from botbout.sandbox import Quota, WarmSandboxes, open_sandbox


async def run_once(warm, sandbox, program):
    return await warm.run(sandbox, program, Quota(), seconds=60)


async def reports(level, bot):
    async with open_sandbox(level) as sandbox:
        entry = EntryPoint(bot.name, "wire")
        forked = await Builder(sandbox, {}).build(pack(bot).data, "rps", 512, entry)
        found = {}
        with WarmSandboxes() as warm:
            for kind, program in {"fork": forked, "exec": replace(forked, forking=None)}.items():
                runs = [await run_once(warm, sandbox, program) for _ in range(2)]
                assert [(each.status, each.log) for each in runs] == [(0, "")] * 2, runs
                found[kind] = [json.loads(each.stdout) for each in runs]
        return found


if __name__ == "__main__":
    print(json.dumps(trio.run(reports, sys.argv[1], Path(sys.argv[2]))))
