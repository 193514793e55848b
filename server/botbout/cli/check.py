"""`botbout check`."""

import sys
from contextlib import redirect_stdout
from functools import partial
from textwrap import indent
from typing import TYPE_CHECKING

from botbout.cli.flags import PlayFlags, Switch, given_settings
from botbout.cli.output.logs import show_log
from botbout.cli.terminal import print_json, run_quietly, say
from botbout.model.records import SeatResult
from botbout.support.text import one_line

if TYPE_CHECKING:
    from botbout.model.checks import CheckResult


def check(bot: str, /, *, logs: Switch = False, flags: PlayFlags | None = None) -> int:
    """Try one bot step by step, and say what to mend.

    Parameters
    ----------
    bot
        A file, a folder, a .zip or a .tar.gz. A class's download is tried student by student.
    logs
        Print its stderr by round, for each match.
    """
    from botbout.admission.check import check_bot
    from botbout.admission.settings import agree_terms, read_settings
    from botbout.commands.locating import locate, students_in
    from botbout.games.loading.copies import hidden_from_bots
    from botbout.runners.machine import open_machine

    # A fixed seed, so that a failure comes back until it is mended.
    settings = read_settings({"seed": "check"} | given_settings(flags, logs=True))
    stdout, results = sys.stdout, []

    async def walk() -> bool:
        """Whether it was a class."""
        terms = agree_terms(settings)
        place = locate(bot, terms)
        students = students_in(place, terms, is_plain=None)
        private = [place.place, *hidden_from_bots(terms.game_ref)]
        async with open_machine(
            settings.sandbox,
            settings.runtimes,
            private,
            settings.package_limits,
            trace=settings.trace,
        ) as machine:
            for each in students or [place]:
                played: list[SeatResult] = []
                load = partial(each.pack, terms)
                result = await check_bot(
                    each.name, load, terms, machine, machine, each.parameters, played.append
                )
                results.append(result)
                for number, seat in enumerate(played if logs else (), 1):
                    show_log(seat, f" in match {number}")
                if not settings.json:
                    with redirect_stdout(stdout):
                        (_show_student if students else show_check)(result)
        return bool(students)

    is_class = run_quietly(walk)
    ready = sum(each.ok for each in results)
    if settings.json:
        print_json({"ok": ready == len(results), "bots": results} if is_class else results[0])
    elif is_class:
        say(f"Ready to play {results[0].game}: {ready} of {len(results)}.")
    return 0 if ready == len(results) else 1


def _show_student(result: "CheckResult") -> None:
    say(f"{'ready' if result.ok else 'FAILED':8}{one_line(result.bot)}")
    for step in result.steps:
        if step is result.steps[0] or step.status in ("warning", "failed"):
            hint = f"\nHint: {step.hint}" if step.hint else ""
            say(indent(f"{step.name}: {step.message}{hint}", " " * 10))


def show_check(result: "CheckResult") -> None:
    from botbout.cli.output.match import show_evidence

    for step in result.steps:
        first, _, rest = step.message.partition("\n")
        status = "FAILED" if step.status == "failed" else step.status
        say(f"{status:8}{step.name}" + (f": {first}" if first else ""))
        if rest:
            say(indent(rest, "    | ", lambda _: True))
        show_evidence(step.sent, step.reply, step.stderr, step.hint)
    say(f"{result.bot} is {'' if result.ok else 'not '}ready to play {result.game}.")
