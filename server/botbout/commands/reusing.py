"""The one rule for reuse, which `--update`, `--watch` and `grade` share.

A match is reused if its game, its terms, its bots and their environments have the same names.
"""

from collections.abc import Callable, Collection, Sequence
from functools import cache

from msgspec.structs import asdict, replace

from botbout.bots.identity import identity_of
from botbout.games.loading.copies import files_of, is_program
from botbout.games.loading.packing import changed_files, unzipped
from botbout.model.environments import EnvironmentName, changes_between, differing_parts
from botbout.model.packages import PACKAGES, Locks
from botbout.model.plan import Plan, PlannedBot, Update
from botbout.model.terms import Terms
from botbout.pairing import FORMATS
from botbout.store import Store, StoredMatch, StoredTournament
from botbout.support.notices import notify
from botbout.support.text import counted, listed, listed_few, one_line, shorten
from botbout.tournament.progress import Progress


def latest_tournament(store: Store, formats: Collection[str] = FORMATS) -> StoredTournament | None:
    """By default a league: not a grading, nor the matches of `match --out` or `compare --out`."""
    newest_first = map(store.tournament, reversed(store.tournament_ids()))
    return next((each for each in newest_first if each.plan.format in formats), None)


def earlier_locks(store: Store) -> dict[str, Locks]:
    """The latest of each bot, by digest. It may have missed a tournament since."""
    plans = (store.tournament(number).plan for number in store.ids_with_locks())
    return {
        each.bot.digest: each.bot.locks for plan in plans for each in plan.bots if each.bot.locks
    }


def as_update(plan: Plan, earlier: StoredTournament, store: Store, *, has_seed: bool) -> Plan:
    """The plan, set to take over the earlier matches that still hold. It says what has changed."""
    then = earlier.plan
    if change := _change_in_terms(plan.terms, then.terms, store):
        notify(one_line(f"No match of tournament {earlier.id} can be reused: {change}."))
        return plan
    if (main := then.terms.main) != plan.terms.main:
        notify(
            one_line(f"Tournament {earlier.id} had {f'--main {main}' if main else 'no --main'}.")
        )
    found = _same_files(then.bots, plan.bots, cache(lambda each: identity_of(store.bundle(each))))
    notify(one_line(f"Since tournament {earlier.id}: {_changes(then.bots, plan.bots, found)}."))
    places = _in_the_same_environment(plan, earlier, found)
    # Its seed may be public, and a bot that is written after that could use it to cheat.
    if found == list(range(len(plan.bots))) and not has_seed:
        plan = replace(plan, terms=replace(plan.terms, seed=then.terms.seed))
    is_numbered_alike = (
        len(then.bots) == len(plan.bots)
        and all(place in (None, was) for was, place in enumerate(places))
        and (plan.format, plan.max_repeats, then.max_repeats) == (then.format, None, None)
    )
    generation = then.terms.generation if is_numbered_alike or plan.baselines else earlier.id
    return replace(
        plan,
        terms=replace(plan.terms, generation=generation),
        update=Update(earlier.id, places),
        schedule_seed=then.schedule_seed or then.terms.seed,
    )


def say_what_was_reused(progress: Progress) -> None:
    plan = progress.tournament.plan
    if (update := plan.update) is None:
        return
    changed = total = 0
    for row in progress.store.rows(update.tournament):
        total += 1
        changed += isinstance(row, StoredMatch) and any(
            update.bots[bot] is None for bot in row.table
        )
    left_over = total - changed - progress.unsound - progress.reused
    drawn = "seeds" if plan.baselines else "tables"
    drawn += ", or had another opening" * isinstance(plan.terms.openings, list)
    reasons = {
        "had a bot that is changed or gone, or was in another environment": changed,
        "are damaged": progress.unsound,
        f"lie beyond this schedule's repeats or {drawn}": left_over,
    }
    left = [f"{count:,} {reason}" for reason, count in reasons.items() if count > 0]
    notify(
        f"Reused {counted(progress.reused, 'match', 'matches')} of tournament {update.tournament}, "
        f"and played {progress.tally.matches - progress.reused:,}."
        + (f" Of its others, {listed(left)}." if left else "")
    )


def _change_in_terms(now: Terms, then: Terms, store: Store) -> str | None:
    """The first name of the game or the terms that differs, in words."""
    if now.game_name != then.game_name:
        return f"it played {then.game_name}, and this is {now.game_name}"
    if now.game_version != then.game_version:
        return f"the game's version was {then.game_version}, and is {now.game_version}"
    if now.game_digest and then.game_digest and now.game_digest != then.game_digest:
        stored = unzipped(store.bundle(then.game_digest), then.game_digest)
        names = changed_files(files_of(now.game_ref), stored)
        which = "" if now.game.lower().endswith(".py") else f" in {listed_few(names)}"
        return f"the game has changed{which}"
    if (now.game_digest, now.game_source) != (then.game_digest, then.game_source):
        if then.game_ref.has_files and not then.game_digest:
            return "an older botbout played it, and kept no copy of the game"
        return "the installed game has changed"
    if is_program(now.game_ref):
        changes = changes_between(now.installations, then.installations)
        if reason := _why_again(now.game_environment, then.game_environment, changes):
            return f"the game is a program, and {reason}"
    if (had := _kind_of_openings(then)) != (has := _kind_of_openings(now)):
        return f"it had {had}, and this has {has}"
    for word, new, old in (
        ("rule", now.rules, then.rules),
        ("limit", asdict(now.limits), asdict(then.limits)),
    ):
        for key in new | old:
            if new.get(key) != old.get(key):
                return shorten(f"the {word} {key} was {old.get(key)}, and is {new.get(key)}", 200)
    return None


def _kind_of_openings(terms: Terms) -> str:
    """Lines may differ, since a match is reused only for its own."""
    if isinstance(terms.openings, list):
        return "openings from a list"
    return f"--openings {terms.openings}" if terms.openings else "no openings"


def _same_files(
    old: Sequence[PlannedBot], new: Sequence[PlannedBot], identity: Callable[[str], str]
) -> list[int | None]:
    """For each old bot, the new one with its files and parameters.

    Two bots may be alike, so one that has kept its name is found first.
    """
    places: list[int | None] = [None] * len(old)
    keys: list[Callable[[PlannedBot], object]] = [
        lambda each: (each.bot.name, each.bot.digest),
        lambda each: (each.bot.name, identity(each.bot.digest)),
        lambda each: identity(each.bot.digest),
    ]
    for key in keys:
        free: dict[object, list[int]] = {}
        for place in sorted(set(range(len(new))) - set(places)):
            parameters = frozenset(new[place].bot.parameters)
            free.setdefault((key(new[place]), parameters), []).append(place)
        for was, each in enumerate(old):
            if places[was] is None and (
                alike := free.get((key(each), frozenset(each.bot.parameters)))
            ):
                places[was] = alike.pop(0)
    return places


def _in_the_same_environment(
    plan: Plan, earlier: StoredTournament, found: Sequence[int | None]
) -> list[int | None]:
    """`found`, without the bots that can't be shown to have kept theirs. It says why."""
    changes = changes_between(plan.terms.installations, earlier.plan.terms.installations)
    places: list[int | None] = []
    again: dict[str, list[str]] = {}
    for old, place in zip(earlier.plan.bots, found, strict=True):
        if place is not None:
            new, was = plan.bots[place].bot, earlier.plan.terms.environment_of(old.bot)
            if reason := _why_again(plan.terms.environment_of(new), was, changes):
                again.setdefault(reason, []).append(new.name)
                place = None
        places.append(place)
    for reason, names in again.items():
        notify(one_line(f"{listed_few(names)} must play again, because {reason}."))
    return places


def _why_again(new: EnvironmentName, old: EnvironmentName, changes: dict[str, str]) -> str | None:
    if new is None:
        return "botbout can't tell which packages that interpreter has"
    if old is None:
        return "an older botbout did not record its runtimes"
    parts, changes = differing_parts(new, old), changes | {PACKAGES: "other packages were fetched"}
    return listed([changes.get(each, f"{each} was installed or removed") for each in parts])


def _changes(
    old: Sequence[PlannedBot], new: Sequence[PlannedBot], places: Sequence[int | None]
) -> str:
    kept = zip((each.bot.name for each in old), places, strict=True)
    names = [each.bot.name for each in new]
    gone = [each.bot.name for each, place in zip(old, places, strict=True) if place is None]
    fresh = [name for place, name in enumerate(names) if place not in places]
    kinds = {
        "new": [name for name in fresh if name not in gone],
        "changed": [name for name in fresh if name in gone],
        "renamed": [
            f"{name} to {names[place]}"
            for name, place in kept
            if place is not None and names[place] != name
        ],
        "gone": [name for name in gone if name not in fresh],
    }
    return (
        "; ".join(f"{kind}: {listed_few(names)}" for kind, names in kinds.items() if names)
        or "no bot has changed"
    )
