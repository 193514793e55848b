"""The files that a tournament leaves in `--out`, beside its database."""

from pathlib import Path
from typing import NamedTuple

from botbout.pairing import FORMATS
from botbout.report.folder import PRIVATE, PUBLIC, folder_name, lead_to_public
from botbout.report.pages import Pages, find_game
from botbout.store import Store
from botbout.store.database import make_writable_folder
from botbout.support.notices import notify
from botbout.support.out_folder import taking_turns
from botbout.support.text import counted
from botbout.tournament.export import CSV_FILES
from botbout.tournament.results import Results
from botbout.tournament.stored_game import NOTHING_SAID, GameChoice


class Written(NamedTuple):
    front_page: Path  # the one to point the user at
    unplayable: int  # matches whose rounds could not be shown


def publish(
    results: Results,
    out: Path,
    *,
    logs: bool,
    game: GameChoice = NOTHING_SAID,
    followed: bool = False,
    to_front: bool = False,
) -> Written:
    """Writes its pages. `followed` pages open the next tournament's.

    The front page and the CSV files are a league's, if there is one. `to_front` takes them anyway.
    """
    make_writable_folder(out)
    plan, name = results.plan, folder_name(results.tournament.id)
    found = find_game(results.store, plan.terms, game)
    to_front = to_front or plan.format in FORMATS or not _holds_a_league(results.store)
    # A grading shows students' marks. Private pages that are there already must not go stale.
    parts = [] if plan.baselines else [PUBLIC]
    parts += [PRIVATE] if logs or plan.baselines or (out / PRIVATE / name).exists() else []
    with taking_turns(out) as folder:
        for table, write in CSV_FILES.items() if to_front else ():
            with folder.writing(table) as file:
                write(results, file)
        for part in parts:
            pages = Pages(results, found, logs=logs and part == PRIVATE, followed=followed)
            pages.write(folder / part, to_front=to_front)
        if to_front and PUBLIC in parts:
            lead_to_public(folder)
    if count := pages.survey.undrawn:
        matches = counted(count, "match", "matches")
        notify(f"Warning: the game failed to draw {matches}. botbout check-game says why.")
    if count := pages.survey.unplayable:
        advice = "botbout check-game says if the game fails, or takes chance from outside its seed."
        if found is None and not plan.terms.game_digest:
            advice = "If the game's file has moved, give it with --game."
        notify(
            f"The rounds of {counted(count, 'match', 'matches')} can't be shown. {advice} "
            "botbout replay --verify says more."
        )
    place = out / PRIVATE if logs or plan.baselines else out if to_front else out / PUBLIC
    return Written((place if to_front else place / name) / "index.html", pages.survey.unplayable)


def _holds_a_league(store: Store) -> bool:
    newest_first = map(store.tournament, reversed(store.tournament_ids()))
    return any(each.plan.format in FORMATS for each in newest_first)
