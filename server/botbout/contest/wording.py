"""Advice for an entrant, who has neither the server's flags nor its package manager."""

import re

from msgspec.structs import replace

from botbout.model.checks import Step

_FLAG = r"--(?:runtime|game|rule|sandbox|main|[a-z]+-m[bs])\b"
_SENTENCE = r"(?:(?![.!?] ).)*"
_INSTALL = re.compile(rf"Install it(?: \(|, or ){_SENTENCE}\.?")
_ASK = "Ask the organiser to install it, or write the bot without it."
_BEFORE_THE_ERROR = re.compile(r"^it ended with .*?, after an error(?: in .*?, line \d+)?: ")
_REWRITES = (
    (rf" \({_FLAG}\)", ""),
    (r"--memory-mb", "the memory limit"),
    (r"that `botbout doctor` lists", "that this site has"),
    (
        rf"(?:botbout installs nothing: an|An) organiser offers{_SENTENCE}\.?",
        "Ask the organiser if you need another package.",
    ),
    (rf"(?<=\.) {_SENTENCE}{_FLAG}{_SENTENCE}\.?", ""),
)


def for_entrants(advice: str) -> str:
    """A build's log follows the first line. All that is ours in it is a missing tool's advice."""
    ours, newline, rest = _INSTALL.sub(_ASK, advice).partition("\n")
    for pattern, replacement in _REWRITES:
        ours = re.sub(pattern, replacement, ours)
    return ours + newline + rest


def cause_first(message: str) -> str:
    """Of a crash, the error itself: how the process ended means nothing to a beginner."""
    cause = _BEFORE_THE_ERROR.sub("", message)
    return cause[:1].upper() + cause[1:]


def step_for_entrants(step: Step) -> Step:
    return replace(step, message=for_entrants(step.message), hint=for_entrants(step.hint))
