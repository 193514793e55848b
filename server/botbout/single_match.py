"""Private. `botbout match`, without its terminal: one match, of which nothing is stored."""

from collections.abc import Sequence

from botbout import summaries
from botbout.errors import InputError
from botbout.lineup import admit_all, locate, match_command, summarise
from botbout.records import MatchResult, MatchSpec
from botbout.runners.arena import Notify, open_arena
from botbout.settings import Settings, agree_terms


async def play_single_match(
    bots: Sequence[str], settings: Settings, notify: Notify
) -> tuple[summaries.Match, MatchResult]:
    terms = agree_terms(settings)
    paths = [locate(bot, terms.game_name) for bot in bots]
    if len(paths) != terms.seats:
        raise InputError(
            f"{terms.game_name} seats {terms.seats} bots under these rules, and you gave "
            f"{len(paths)}. The same bot may be given twice."
        )
    async with open_arena(
        settings.sandbox, settings.runtimes, paths, notify, trace=settings.trace
    ) as arena:
        seated = tuple(await admit_all(arena, paths, terms))
        result = await arena.play(
            MatchSpec(terms.game, terms.rules, terms.seed, seated, terms.limits)
        )
    command = match_command(paths, terms, settings.runtimes, settings.sandbox, terms.seed)
    return summarise(result, lambda: command), result
