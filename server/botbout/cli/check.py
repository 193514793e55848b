"""`botbout check`."""

from textwrap import indent
from typing import TYPE_CHECKING

from botbout.cli.flags import PlayFlags, given_settings
from botbout.cli.terminal import notify, print_json, run_quietly, say

if TYPE_CHECKING:
    from botbout.checking import CheckReport


def check(bot: str, /, *, flags: PlayFlags | None = None) -> int:
    """Try one bot step by step, and say what to mend.

    Parameters
    ----------
    bot
        A file, a folder, a .zip or a .tar.gz.
    """
    from botbout.bots import bot_name, pack
    from botbout.checking import check_bot
    from botbout.lineup import locate
    from botbout.runners.arena import open_arena
    from botbout.settings import agree_terms, read_settings

    # A fixed seed, so that a failure comes back until it is mended.
    settings = read_settings({"seed": "check"} | given_settings(flags))

    async def walk() -> "CheckReport":
        terms = agree_terms(settings)
        path = locate(bot, terms.game_name)
        async with open_arena(
            settings.sandbox, settings.runtimes, [path], notify, trace=settings.trace
        ) as arena:
            return await check_bot(bot_name(path), lambda: pack(path), terms, arena, arena)

    report = run_quietly(walk)
    if settings.json:
        print_json(report)
    else:
        show_check(report)
    return 0 if report.ok else 1


def show_check(report: "CheckReport") -> None:
    from botbout.cli.show_match import show_evidence

    for step in report.steps:
        first, _, rest = step.message.partition("\n")
        status = "FAILED" if step.status == "failed" else step.status
        say(f"{status:8}{step.name}" + (f": {first}" if first else ""))
        if rest:
            say(indent(rest, "    | ", lambda _: True))
        show_evidence(step.sent, step.reply, step.stderr, step.hint)
    say(f"{report.bot} is {'' if report.ok else 'not '}ready to play {report.game}.")
