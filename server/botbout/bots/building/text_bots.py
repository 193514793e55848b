"""What a bot finds in a text game, so that one written for CodinGame plays unchanged.

C and C++ have their part in `languages/stack_guard.c`.
"""

from collections.abc import Mapping

from botbout.bots.description import Description
from botbout.bots.dialects import ADAPTERS
from botbout.bots.packing.files import Files

_GLOBALS = "text_globals.cjs"


def text_files(bot: Description) -> Files:
    """For the folder above its own."""
    is_for_node = (bot.dialect, bot.language) == ("wire", "javascript")
    return {_GLOBALS: (ADAPTERS / _GLOBALS).read_bytes()} if is_for_node else {}


def text_environment(bot: Description, so_far: Mapping[str, str]) -> dict[str, str]:
    if text_files(bot):
        return {"NODE_OPTIONS": f"{so_far.get('NODE_OPTIONS', '')} --require ../{_GLOBALS}"}
    return {"PYTHONUNBUFFERED": "1"} if bot.dialect == "wire" else {}
