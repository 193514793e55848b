"""`python twice.py LEVEL BOT` runs a Python bot twice each: as a fork, a new program, and cold."""

import json
import re
import sys
from contextlib import ExitStack
from pathlib import Path

import trio
from msgspec.structs import replace

from botbout.bots import Builder, pack
from botbout.model.environments import EntryPoint
from botbout.sandbox import Quota, WarmSandboxes, open_sandbox


async def run_once(warm, sandbox, program):
    return await warm.run(sandbox, program, Quota(), seconds=60)


async def report(starter, sandbox, program):
    with ExitStack() as stack:
        if starter is sandbox:
            box = sandbox.start(program, Quota(), stack)
        else:
            box = await starter.start(sandbox, program, Quota(), stack)
        # The first is the host's. A fork could find the others in the memory of its parent.
        status = Path(f"/proc/{box._group}/status").read_text()
        _, *pids = re.search("NSpid:(.*)", status)[1].split()
        finished = await box.run_to_end(60, 1 << 20)
    assert (finished.status, finished.log) == (0, ""), finished
    found = json.loads(finished.stdout)
    found["before"]["the parent's pid counter"] = pids
    return found


async def reports(level, bot):
    async with open_sandbox(level) as sandbox:
        entry = EntryPoint(bot.name, "wire")
        forked = await Builder(sandbox, {}).build(pack(bot).data, "rps", 512, entry)
        found = {}
        with WarmSandboxes() as warm:
            for kind, program in {"fork": forked, "exec": replace(forked, forking=None)}.items():
                found[kind] = [await report(warm, sandbox, program) for _ in range(2)]
        found["cold"] = [await report(sandbox, sandbox, forked) for _ in range(2)]
        return found


if __name__ == "__main__":
    print(json.dumps(trio.run(reports, sys.argv[1], Path(sys.argv[2]))))
