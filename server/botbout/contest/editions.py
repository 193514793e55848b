"""Moving a contest on to a new edition: the game as `serve` now offers it, or other rules."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from msgspec.structs import asdict

from botbout.admission.settings import source_changed
from botbout.contest import contests, inputs, models
from botbout.contest.access import Site, Visit
from botbout.contest.refusals import Conflict
from botbout.contest.rules import Rule, rules_of
from botbout.contest.tournaments import tournaments
from botbout.errors import GameError, HostError, InputError
from botbout.games.conformance import check_and_draw
from botbout.games.loading.copies import files_of
from botbout.games.loading.packing import changed_files
from botbout.games.registry import load_game, read_rules, rules_as_data
from botbout.model.records import GameRef
from botbout.model.terms import Terms
from botbout.store import Store, contest_tournaments, editions
from botbout.store import contests as stored_contests
from botbout.support.text import listed, listed_few, one_line

_CHECKED_MATCHES = 6


class NextEdition(NamedTuple):
    """What the organiser is offered on the Manage page."""

    change: str  # how the game on offer differs from the contest's, if it does
    rules: dict[str, Rule]
    defaults: dict[str, Any]
    chosen: dict[str, Any]  # the contest's own values, of the rules that the game still has
    dropped: list[str]  # and those of the others, in words


def next_edition(visit: Visit, number: int) -> NextEdition | None:
    """None if `serve` offers no game under the name of the contest's."""
    visit.need_organiser()
    terms = visit.read_contest(number).terms
    if (offered := visit.site.options.games.get(terms.game_name)) is None:
        return None
    game = load_game(offered)
    rules = rules_of(game)
    return NextEdition(
        _change(visit.site, terms),
        rules,
        rules_as_data(read_rules(game, {})),
        *terms.chosen_among(rules),
    )


def begin(
    visit: Visit, number: int, new: inputs.NewEdition, *, keeps_rules: bool = True
) -> models.Contest:
    """Without `keeps_rules`, each rule that is not given goes back to the game's default."""
    offer = next_edition(visit, number)
    before = visit.read_contest(number)
    name = before.terms.game_name
    if offer is None:
        raise Conflict(f"This site no longer offers {name}. Start botbout serve with its --game.")
    if offer.dropped and new.rules is None:
        raise InputError(
            f"The game no longer has the rule {listed(offer.dropped)}, which this contest chose. "
            "Give `rules` for the new edition, or an empty one to go on without it."
        )
    game = visit.site.options.games[name]
    rules = (offer.chosen if keeps_rules else {}) | (new.rules or {})
    terms, public = contests.agreed_terms(game, rules, asdict(before.terms.limits), before.format)
    if not offer.change and terms.rules == before.terms.rules:
        raise Conflict("No new edition was begun, because neither the game nor a rule has changed.")
    _check_game(game, [public] if public == terms.rules else [public, terms.rules])
    after = before._replace(terms=terms, public_rules=public, edition=before.edition + 1)
    with visit.database.reading() as connection:
        scheduled = tournaments.scheduled(connection, number)
    carried = {each.id: tournaments.carried_over(each, before, after) for each in scheduled}
    with visit.organising(number) as (connection, contest):
        if contest.edition != before.edition:
            raise Conflict(f"The contest has just moved on to edition {contest.edition}.")
        if contest.final and not contest.final.is_played:
            raise Conflict("The final is under way. Stop it, or let it finish, and then move on.")
        for each in tournaments.scheduled(connection, number):
            if each.id not in carried:
                raise Conflict(f"No new edition was begun, as {each.title} has just been made.")
            contest_tournaments.change(connection, each.id, **carried[each.id])
        editions.begin(connection, contest, terms, public)
    return contests.get(visit, number)


def notices(site: Site) -> list[str]:
    """For the terminal: each contest whose game is not the one on offer."""
    with site.database.reading() as connection:
        every = stored_contests.every(connection)
    return [
        one_line(
            f"Contest {each.id}, {each.name}: {change} The contest stays with edition "
            f"{each.edition} until you start a new edition on its Manage page."
        )
        for each in every
        if (change := _change(site, each.terms))
    ]


def _change(site: Site, terms: Terms) -> str:
    """A sentence, or nothing if the game on offer is the one in these terms."""
    offered = site.options.games.get(terms.game_name)
    if offered is None:
        return ""
    key, version = (terms.game_ref, terms.game_source), terms.game_version
    return site.game_changes.get(key, version, lambda: _compared(site, terms, offered))


def _compared(site: Site, terms: Terms, offered: GameRef) -> str:
    if offered.digest or terms.game_ref.has_files:
        is_same = offered.digest == terms.game_digest != ""
    else:
        is_same = not source_changed(terms)
    if is_same:
        return ""
    where = ""
    if offered.digest and terms.game_digest and not offered.place.lower().endswith(".py"):
        with suppress(HostError):
            Store(site.database).unpack_game(terms.game_ref)
            names = changed_files(files_of(offered), files_of(terms.game_ref))
            where = f" in {listed_few(names)}"
    return f"The game {terms.game_name} has changed{where}."


def _check_game(game: GameRef, each_rules: list[Mapping[str, Any]]) -> None:
    try:
        for rules in each_rules:
            check_and_draw(game, rules, _CHECKED_MATCHES)
    except GameError as error:
        raise InputError(f"No new edition was begun. {error}") from None
