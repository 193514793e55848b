"""The match that a student's feedback shows. It does not count, so it helps no resubmission."""

import zlib
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from botbout.bots.adapters import loading
from botbout.errors import BotboutError, InputError
from botbout.games.blame import blaming
from botbout.games.openings import takes_openings
from botbout.games.registry import load_game, public_rules, read_rules, rules_as_data
from botbout.grading.fault_lines import FaultLines
from botbout.grading.feedback import OwnMatch
from botbout.model.plan import Plan
from botbout.model.records import MatchResult, Pairing, SeatResult
from botbout.model.seeds import derive
from botbout.model.terms import Terms
from botbout.runners import Runner
from botbout.runners.batch import Done, play_all
from botbout.store.details import Detail
from botbout.support.notices import notify


class UncountedMatches:
    """One for each student. They are not stored, and wait in memory, compressed."""

    def __init__(self) -> None:
        self._played: dict[int, tuple[bytes, int]] = {}  # by student: the result, and their seat
        self._fault_lines = FaultLines()

    async def play(self, runner: Runner, plan: Plan, tables: Sequence[tuple[int, ...]]) -> None:
        """`tables` has the bots in seat order, by student. A failure costs only what is shown."""

        async def keep(batch: list[Done]) -> None:
            for student, pairing, result in batch:
                data = zlib.compress(msgspec.json.encode(result))
                self._played[student] = data, pairing.seats.index(student)

        bots = [each.bot for each in plan.bots]
        pairings = ((student, Pairing(table, deal=0)) for student, table in enumerate(tables))
        try:
            terms = _without_secrets(plan.terms)
            await play_all(runner, terms, bots, pairings, keep)
        except BotboutError as error:
            lacking = len(tables) - len(self._played)
            notify(f"Warning: {lacking} of the feedback pages will show no match. {error}")
        else:
            await self._fault_lines.find(runner, terms, bots, tables, self.of)

    def of(self, student: int) -> OwnMatch | None:
        if student not in self._played:
            return None
        data, seat = self._played[student]
        result = msgspec.json.decode(zlib.decompress(data), type=MatchResult)
        shown = OwnMatch.for_its_author(result, Detail.of(result), seat)
        return self._fault_lines.added_to(shown, student)


def as_told(seat: SeatResult, shown: OwnMatch | None) -> SeatResult:
    """A seat of a match that counts, as its student may see it.

    A bot chooses the text and the place of its errors, and could tell in them what it saw. So of a
    forfeit only the kind and the round remain. Its log is that of `shown`, with our warnings.
    """
    warnings = (f"{loading.WARNING}It {each}" for each in loading.WARNINGS if each in seat.log)
    return replace(
        seat.published(seat.bot),
        unasked=seat.unasked and ("", ""),
        log="\n".join([shown.own.log if shown else "", *warnings]),
    )


def _without_secrets(terms: Terms) -> Terms:
    """With another seed, the private rules at their defaults, and an opening of its own."""
    game = load_game(terms.game_ref)
    rules = read_rules(game, public_rules(game, read_rules(game, terms.rules)))
    with blaming(game.name):
        seats = game.seats(rules)
    if seats != terms.seats:
        raise InputError("Without its private rules, the game has another number of seats.")
    # Without an opening, two bots that use no luck would play the very match that counts.
    rounds = max(terms.openings if isinstance(terms.openings, int) else 0, terms.usual_opening)
    return replace(
        terms,
        seed=derive(terms.seed, "feedback"),
        rules=rules_as_data(rules),
        openings=rounds if takes_openings(game) else 0,
    )
