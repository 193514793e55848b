"""The stored settings that run something outside the sandbox, and whether they are this user's."""

import os
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from botbout.errors import InputError
from botbout.games.loading.packing import MANIFEST
from botbout.games.loading.trust import remember_choice, was_chosen
from botbout.games.registry import names_a_place
from botbout.model.plan import Plan
from botbout.support.text import one_line, shorten

_Choice = tuple[str, ...]  # a flag, its value, and whatever else it was chosen for


def remember_choices(plan: Plan) -> None:
    """For a plan that this user has made."""
    for choice in (*_runtimes(plan, {}), *_no_sandbox(plan, {}), *_games_place(plan)):
        remember_choice(*choice)


def remember_given_runtimes(runtimes: Mapping[str, str]) -> None:
    for name, path in runtimes.items():
        remember_choice(*_runtime(name, path))


def check_choices_to_resume(plan: Plan, given: Mapping[str, Any]) -> None:
    _check([*_runtimes(plan, given), *_no_sandbox(plan, given)], plan, given)


def check_choices_to_repeat(plan: Plan, given: Mapping[str, Any]) -> None:
    """A new tournament reads the game from its path, whatever lies there now."""
    is_program = os.path.isfile(os.path.join(plan.terms.game, MANIFEST))
    is_safe = "game" in given or (is_program and given.get("sandbox") != "none")
    _check([*_runtimes(plan, given), *(() if is_safe else _games_place(plan))], plan, given)


def _check(choices: list[_Choice], plan: Plan, given: Mapping[str, Any]) -> None:
    unknown = [each for each in choices if not was_chosen(*each)]
    if unknown and not given.get("trust_game"):
        flags = one_line(shorten(" ".join(shlex.join(each[:2]) for each in unknown), 500))
        other_way = "" if plan.baselines else ", or add --trust-game (in Python, trust_game=True)"
        raise InputError(
            f"These results ask for {flags}, which you have not chosen here. That would run code "
            "outside the sandbox, with your rights. If you trust whoever made them, give that "
            f"yourself{other_way}."
        )
    for choice in unknown:
        remember_choice(*choice)


def _runtimes(plan: Plan, given: Mapping[str, Any]) -> Iterator[_Choice]:
    """Each is asked for its version and its folders outside the sandbox."""
    for name, path in plan.runtimes.items():
        if name not in given.get("runtimes", {}):
            yield _runtime(name, path)


def _runtime(name: str, path: str) -> _Choice:
    return "--runtime", f"{name}={path}"


def _no_sandbox(plan: Plan, given: Mapping[str, Any]) -> Iterator[_Choice]:
    if plan.sandbox == "none" and not given.get("sandbox"):
        yield "--sandbox", "none", *sorted(each.bot.digest for each in plan.bots)


def _games_place(plan: Plan) -> Iterator[_Choice]:
    if names_a_place(plan.terms.game):
        yield "--game", os.path.abspath(os.path.expanduser(plan.terms.game))
