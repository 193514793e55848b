"""Plays a class against the baselines, and takes over what the last grading played already."""

from collections.abc import Sequence
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path

from msgspec.structs import replace

from botbout.admission.openings import say_if_some_are_left
from botbout.admission.settings import Settings, agree_terms
from botbout.bots import BotError, Bundle
from botbout.commands.admitting import admit, admit_all, named_apart, with_environments
from botbout.commands.class_list import after_earlier, read_class
from botbout.commands.locating import Located, locate, locate_all, students_in
from botbout.commands.machines import check_hosts, open_hosts, play_on
from botbout.commands.planning import lasting_runtimes, with_field
from botbout.commands.reusing import as_update, earlier_locks, latest_tournament
from botbout.commands.run import advise_openings
from botbout.commands.stored_choices import remember_choices
from botbout.errors import InputError
from botbout.games.registry import load_game
from botbout.games.samples import usual_baselines
from botbout.grading.files import COLUMNS, HandBack, write_grading
from botbout.grading.likeness import read_own_code, warn_if_most_are_alike
from botbout.grading.marking import Marking
from botbout.grading.moved import last_marks
from botbout.grading.pot import usual_pot
from botbout.model.grades import Gradebook, MarkOptions
from botbout.model.plan import SCHEDULE_VERSION, Plan
from botbout.model.problems import Problem
from botbout.model.terms import Terms
from botbout.pairing.grading import MOST_BASELINES, Grading
from botbout.ranking import how_repetitive
from botbout.ranking.shares import usual_repeats
from botbout.store import Store, open_database
from botbout.support.notices import notify
from botbout.tournament.playing import OnProgress


async def grade_class(
    download: str,
    against: Sequence[str],
    settings: Settings,
    options: MarkOptions,
    on_progress: OnProgress,
    *,
    again: bool = False,
    has_game: bool = True,
) -> tuple[Gradebook, list[Path]]:
    """Grades the class, and gives the grades with the files that it wrote.

    With `again`, no match is reused. `has_game` is false if the game is only the default.
    """
    check_hosts(settings)
    terms = agree_terms(settings)
    students, baselines = _students(download, terms), _baselines(against, terms)
    first = students[0].student
    assert first
    plan = Plan(
        terms=terms,
        bots=[],
        format=Grading.name,
        repeats=settings.repeats or usual_repeats(len(baselines), terms),
        runtimes=lasting_runtimes(settings),
        sandbox=settings.sandbox,
        order=terms.order_of_shares,
        schedule_version=SCHEDULE_VERSION,
        baselines=len(baselines),
        pot=usual_pot(terms) if terms.by_score else 0,
    )
    say_if_some_are_left(terms.openings, plan.repeats)
    out = Path(settings.out)
    with ExitStack() as held:
        store = Store(held.enter_context(open_database(out, settings.database, create=True)))

        def keep(bundle: Bundle) -> None:
            store.add_bundle(bundle.digest, bundle.data)

        earlier = latest_tournament(store, [Grading.name])
        if earlier and not has_game and (game := earlier.plan.terms.game_name) != terms.game_name:
            raise InputError(f"The last grading in this folder was of {game}. Give --game.")
        options = after_earlier(options, earlier.plan.class_list if earlier else None, again=again)
        class_list, export, plays = read_class(first.download, options)
        students = [e for e in students if e.student and plays[e.student.id] == e.student.id]
        plan = replace(plan, class_list=class_list)
        before = last_marks(store, class_list.people)
        async with AsyncExitStack() as stack:
            places = list({each.place for each in (*students, *baselines)})
            hosts = await open_hosts(settings, plan, places, store, stack, earlier)
            locks = earlier_locks(store)
            opponents = await admit_all(hosts.admitter, baselines, terms, keep, locks)
            admitted, refused = await admit(hosts.admitter, students, terms, keep, locks)
            plan = with_field(plan, admitted, refused)
            code = read_own_code(plan, store.bundle, first.download.starters)
            warn_if_most_are_alike(code)
            taken = [*COLUMNS, *(each.bot for each in plan.students)]
            planned = [each.planned() for each in named_apart(opponents, taken)]
            terms = with_environments(plan.terms, opponents)
            if earlier and settings.seed is None:  # or late work would meet other luck
                then = earlier.plan.terms
                terms = replace(terms, seed=then.seed, generation=then.generation)
            plan = replace(plan, terms=terms, bots=plan.bots + planned)
            if earlier and not again:
                plan = as_update(plan, earlier, store, has_seed=True)
            remember_choices(plan)
            tournament = store.add_tournament(plan, held)
            progress = await play_on(store, tournament, hosts, settings, on_progress)
            admissions: list[Sequence[str | Problem] | BotError]
            admissions = [*(each.warnings for each in admitted), *(each.error for each in refused)]
            marking = Marking(store, progress.tournament, admissions, code)
            await marking.play_for_feedback(hosts.runner)
        if repetitive := how_repetitive(progress.tally):
            notify(f"{repetitive} That widens the ±, since a few games say little about a bot.")
            advise_openings(terms, progress.tally)
        return write_grading(marking, HandBack(first.download, plays, export), before, out)


def _students(download: str, terms: Terms) -> list[Located]:
    if students := students_in(locate(download, terms), terms, is_plain=True):
        return students
    raise InputError(
        f"{download!r} holds no class. Give the download from your learning system, as a .zip or "
        "unpacked, or a folder with one bot for each student. To try one bot, use botbout check."
    )


def _baselines(against: Sequence[str], terms: Terms) -> list[Located]:
    found = locate_all(against, terms) or list(
        map(Located, usual_baselines(load_game(terms.game_ref)))
    )
    if not found:
        raise InputError(f"{terms.game_name} has no sample bots. Name some with --against BOT.")
    if len(found) > MOST_BASELINES:
        raise InputError(f"--against takes up to {MOST_BASELINES} bots, not {len(found)}.")
    return found
