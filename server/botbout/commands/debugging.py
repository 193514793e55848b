"""`botbout debug`: starts a bot as a match would, but in this terminal and on stored inputs."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

import msgspec
import trio

from botbout.admission.settings import Settings, agree_terms
from botbout.bots import BotError
from botbout.commands.locating import locate
from botbout.errors import InputError
from botbout.games.registry import BUILT_IN, DEFAULT_GAME
from botbout.model.records import Limits
from botbout.runners.machine import open_machine
from botbout.support.text import decode
from botbout_protocol.messages import PROTOCOL_VERSION, BotLimits, Start

# A text bot's inputs say nothing of its match.
_TEXT_START = Start(
    PROTOCOL_VERSION, "a text game", {}, 0, 0, 0, "", BotLimits(0, 0, Limits().memory_mb)
)


def run_on_inputs(bot: str, inputs: Path, runtimes: Mapping[str, str]) -> int:
    """Gives the bot's exit status."""
    lines = decode(inputs.read_bytes())  # PowerShell's > writes UTF-16
    is_text = bool(lines.strip()) and not lines.startswith("{")
    try:
        start = (
            _TEXT_START if is_text else msgspec.json.decode(lines.partition("\n")[0], type=Start)
        )
    except msgspec.DecodeError:
        raise InputError(
            f"{inputs} has no match's start line. Write it again with replay --inputs."
        ) from None
    terms = agree_terms(Settings(game=start.game if start.game in BUILT_IN else DEFAULT_GAME))
    source = locate(bot, terms)

    async def run() -> int:
        async with open_machine("none", runtimes, []) as machine:
            try:
                program = await machine.builder.build(
                    source.pack(terms).data, start.game, start.limits.memory_mb, is_text=is_text
                )
            except BotError as error:
                raise InputError(f"{bot} can't play: {error}") from None
            scratch = machine.sandbox.new_folder()
            (questions := scratch / ".inputs").write_text(lines, "utf-8")
            variables = {
                **program.env,
                **dict(source.parameters),
                "TMPDIR": str(scratch),
                "PYTHONBREAKPOINT": "botbout_adapters.launch.break_in",
            }
            # The caller's own options, such as --inspect-brk, go beside ours.
            variables["NODE_OPTIONS"] = " ".join(
                each.get("NODE_OPTIONS", "") for each in (program.env, os.environ)
            )
            with questions.open("rb") as stdin:
                return subprocess.call(
                    program.command,
                    stdin=stdin,
                    cwd=Path(program.root, "bot"),
                    env=os.environ | variables,
                )

    return trio.run(run)
