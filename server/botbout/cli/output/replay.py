"""A stored match's rounds in the terminal."""

from collections.abc import Sequence

from botbout.cli.output.match import show_match
from botbout.cli.terminal import say
from botbout.games.display.picture_text import picture_lines
from botbout.model.summaries import Match, Round
from botbout.store.details import Detail
from botbout.support.text import json_text, one_line

_INDENT = " " * 7
_WIDEST_MOVE = 30


def show_replay(
    match: Match, rounds: Sequence[Round], opening_rounds: int, with_logs: Detail | None
) -> None:
    names = [one_line(seat.bot) for seat in match.seats]
    texts = [
        ["" if move is None else json_text(move).strip('"') for move in each.moves]
        for each in rounds
    ]
    widths = [
        max(5, len(name), min(_WIDEST_MOVE, max(map(len, moves))))
        for name, *moves in zip(names, *texts, strict=True)
    ]
    say("Round  " + "  ".join(map(str.ljust, names, widths)) + "  Scores")
    for each, moves in zip(rounds, texts, strict=True):
        picture = [] if each.picture is None else picture_lines(each.picture, names)
        logged = _logged(names, each.logs or ())
        if not (each.round or picture or logged):
            continue
        cells = [f"{each.round or 'Start':>5}", *map(str.ljust, moves, widths)]
        row = "  ".join([*cells, " : ".join(map(str, each.scores))])
        row += "  (opening)" * (0 < each.round <= opening_rounds)
        if len(picture) > 1:
            say(f"\n{_INDENT}".join([row, *logged, *picture]))
        else:
            say(f"\n{_INDENT}".join(["   ".join([row, *picture]), *logged]))
    logs = with_logs.logs_by_round() if with_logs else []
    unfinished = match.rounds + 1
    if last := _logged(names, [(each and each.get(unfinished)) or "" for each in logs]):
        say(f"\n{_INDENT}".join([f"{unfinished:5}  (not finished)", *last]))
    say()
    show_match(match)
    for seat, by_round in enumerate(logs):
        if with_logs and by_round is None:
            say(f"\nThe stderr of {names[seat]}, whose rounds were not noted:")
            say(with_logs.logs[seat].rstrip())


def _logged(names: Sequence[str], texts: Sequence[str | None]) -> list[str]:
    return [
        f"{name} | {line}"
        for name, text in zip(names, texts, strict=False)
        if text
        for line in text.removesuffix("\n").split("\n")
    ]
