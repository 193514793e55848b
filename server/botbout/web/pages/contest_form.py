"""Reads a contest's settings as people type them."""

import re
from datetime import UTC, datetime, timedelta

from botbout.contest import inputs, models
from botbout.contest.rules import Rule
from botbout.errors import InputError
from botbout.support.text import json_text, shorten
from botbout.web.pages.forms import Typed

_TAKEN_AS_TYPED = [name for name in inputs.Settings.model_fields if name != "deadline"]
LIMIT_TITLES = {
    "move_ms": "A move, in ms",
    "match_ms": "A match, in ms",
    "increment_ms": "Added after each move, in ms",
    "startup_ms": "Start-up, in ms",
    "memory_mb": "Memory, in MiB",
    "overage_ms": "A bank for slower moves, in ms",
}

_WHOLE_NUMBER = re.compile(r"-?(\d{1,18}|[1-9]\d{0,2}([,'_\s]\d{3}){1,5})")


def chosen_rules(form: Typed, rules: dict[str, Rule]) -> dict[str, object]:
    chosen: dict[str, object] = {}
    for field, text in form.filled(*form.fields).items():
        if (name := field.removeprefix("rule.")) != field:
            rule = rules.get(name)
            chosen[name] = _whole_number(rule.title, text) if rule and rule.is_count else text
    return chosen


def as_typed(chosen: dict[str, object]) -> dict[str, str]:
    """The fields that `chosen_rules` reads as these rules."""
    return {
        f"rule.{name}": value if isinstance(value, str) else json_text(value)
        for name, value in chosen.items()
        if value is not None
    }


def new_contest(form: Typed, rules: dict[str, Rule]) -> inputs.NewContest:
    limits = form.filled(*LIMIT_TITLES)
    return inputs.NewContest.model_validate(
        {
            **form.filled("game", *_TAKEN_AS_TYPED),
            "name": form["name"],
            "rules": chosen_rules(form, rules),
            "limits": {key: _whole_number(LIMIT_TITLES[key], limits[key]) for key in limits},
            "deadline": typed_time(form, "deadline", "the deadline"),
        }
    )


def contest_change(form: Typed) -> inputs.ContestChange:
    given: dict[str, object] = {**form.given(*_TAKEN_AS_TYPED)}
    if "deadline" in form.fields:
        given["deadline"] = typed_time(form, "deadline", "the deadline")
    wanted = inputs.ContestChange.model_validate(given | form.filled("frozen", "hidden"))
    if not form["was"]:
        return wanted
    # What was left as the page showed it must not undo a change that was made elsewhere since.
    was = inputs.ContestChange.model_validate_json(form["was"])
    typed = wanted.model_dump(exclude_unset=True)
    return inputs.ContestChange(
        **{key: new for key, new in typed.items() if new != getattr(was, key)}
    )


def as_shown(contest: models.Contest) -> str:
    """For the field `was` of the form with its settings, whose deadline has no seconds."""
    deadline = contest.deadline and contest.deadline.replace(second=0, microsecond=0)
    shown = contest.model_copy(update={"deadline": deadline})
    return shown.model_dump_json(include=set(inputs.Settings.model_fields))


def in_the_forms_words(message: str, rules: dict[str, Rule]) -> str:
    """A refusal names a rule or a limit by its key, which the form does not show."""
    for key, title in LIMIT_TITLES.items():
        message = re.sub(rf"(--|limits\.)?\b{key.replace('_', '[_-]')}\b", f"“{title}”", message)
    for key, rule in rules.items():
        named = rf"\b{re.escape(key)}\b" if "_" in key else rf"(?<=rule ){re.escape(key)}\b"
        message = f"“{rule.title}”".join(re.split(named, message))
    return re.sub(r"Expected int >=|it must be a whole number >=", "it must be at least", message)


def _whole_number(title: str, text: str) -> int:
    """Not 1.000, which is one to some and a thousand to others."""
    if not _WHOLE_NUMBER.fullmatch(text.strip()):
        raise InputError(
            f"“{title}” must be a whole number, such as 50 or 1,000, and not {shorten(text, 40)!r}."
        )
    return int(re.sub(r"[^\d-]", "", text))


def typed_time(form: Typed, field: str, title: str) -> datetime | None:
    """The page's script says how far the typed time is from UTC. Without it, it is UTC."""
    if not form[field].strip():
        return None
    try:
        typed = datetime.fromisoformat(form[field].strip())
        behind = timedelta(minutes=int(form["minutes_behind_utc"] or 0))
        return typed if typed.tzinfo else typed.replace(tzinfo=UTC) + behind
    except (ValueError, OverflowError):
        raise InputError(f"Write {title} as in 2030-06-01T17:00, or leave it empty.") from None
