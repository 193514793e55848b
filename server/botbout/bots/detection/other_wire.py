"""Tells a bot that seems written for JSON in a text game, or for plain text in a JSON game."""

from botbout.bots.code import MOVE_KEY, WRITTEN_MOVE, has
from botbout.bots.detection.sources import MOST_MODULES
from botbout.bots.language import Project
from botbout.games.wires import WRITTEN_FOR_JSON

_WRITTEN_FOR_TEXT = (
    "It seems to be written for plain text, but this game's bots speak JSON: "
    'each line that they read or write is an object, such as {"move": ...}.'
)


def other_wire_hint(project: Project) -> str:
    """It is only shown if the bot fails at the first thing that it is sent."""
    bot, sources = project.bot, project.sources
    if bot.dialect != "wire" or bot.entry not in sources.own:
        return ""
    paths = list(sources.own)[:MOST_MODULES]
    if not all(sources.own[path].is_source for path in paths):
        return ""
    code = "\n".join(map(sources.code, paths))
    if sources.is_text:
        return WRITTEN_FOR_JSON if has(rf"{WRITTEN_MOVE}|(?i:json)", code) else ""
    reads = sources.reads_stdin(bot.entry) or (bot.language == "sh" and has(r"\bread\b", code))
    return _WRITTEN_FOR_TEXT if reads and not has(rf"{MOVE_KEY}|(?i:json|ready)", code) else ""
