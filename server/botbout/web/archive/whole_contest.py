"""The archive's front page and rules, and a folder for each ladder and finished tournament.

It asks the site's own functions as a spectator, so it has what a stranger could see.
"""

import re
from datetime import UTC, datetime
from pathlib import Path

from botbout.contest import announcements, contests, games
from botbout.contest.access import Site, Visit
from botbout.contest.engine.supervisor import Supervisor
from botbout.contest.options import Options
from botbout.contest.results import standings
from botbout.contest.results.ladder_replays import LadderMatches
from botbout.contest.results.published import PublishedResults
from botbout.contest.tournaments import tournaments
from botbout.contest.tournaments.models import Tournament
from botbout.errors import InputError
from botbout.report.pages import Pages, find_game, write_assets
from botbout.report.survey import bot_page
from botbout.store import Database, Store
from botbout.store import contests as stored_contests
from botbout.store.contests import Contest
from botbout.store.database import make_writable_folder
from botbout.store.tokens import ORGANISER
from botbout.support.notices import notify
from botbout.support.out_folder import Folder, taking_turns
from botbout.support.text import listed, one_line
from botbout.tournament.stored_game import GameChoice
from botbout.web.archive.ladder_pages import write_ladder
from botbout.web.archive.templates import Templates
from botbout.web.assets import STATIC

_LONGEST_SLUG = 50  # of letters, each of which may take four of a file name's 255 bytes


def write_archive(database: Database, number: int | None, out: Path, choice: GameChoice) -> Path:
    """Gives its front page."""
    store, chosen = Store(database), _chosen(database, number)
    options = Options(data="")
    visit = Visit(Site(database, options, Supervisor(options)), ORGANISER).as_spectator(chosen.id)
    ladders = [LadderMatches(store, chosen.id, each + 1) for each in range(chosen.edition)]
    for ladder in ladders:  # first, since the site's functions run a stored game unasked
        ladder.check_trust(choice)
    contest, events = contests.get(visit, chosen.id), tournaments.every(visit, chosen.id)
    make_writable_folder(out)
    with taking_turns(out) as outer:
        folder = outer / _folder_name(chosen)
        write_assets(folder, STATIC / "site.css")
        for ladder in ladders:
            game = find_game(store, ladder.edition.terms, choice)
            write_ladder(folder, visit, contest, ladder, game)
        verdicts = {
            each.id: _write_tournament(folder, visit, each, choice)
            for each in events
            if each.state == "finished"
        }
        pages = Templates(contest=contest, root="")
        pages.write(folder, "rules.html", "game.html", guide=games.guide(visit, contest.id))
        pages.write(
            folder,
            "index.html",
            "front.html",
            tournaments=events,
            verdicts=verdicts,
            announcements=announcements.of_contest(visit, contest.id),
            written_at=datetime.now(UTC),
        )
        folder.remove_older("ladder-*/*", "tournament-*/*", "tournament-*")
    if left_out := [f"“{each.name}”" for each in events if each.id not in verdicts]:
        notify(one_line(f"Left out until they are over and revealed: {listed(left_out)}."))
    for other in set(out.glob(f"{chosen.id}-*")) - {folder.path}:
        notify(one_line(f"If {other} is this contest under an earlier name, delete it."))
    return folder.path / "index.html"


def _write_tournament(
    folder: Folder, visit: Visit, tournament: Tournament, choice: GameChoice
) -> str | None:
    """Gives its verdict."""
    store = Store(visit.database)
    results = PublishedResults(store, visit.read_tournament(tournament.contest, tournament.id)[1])
    live = standings.of_tournament(visit, tournament.contest, tournament.id)
    templates = Templates(
        contest=contests.get(visit, tournament.contest),
        tournament=tournament,
        shown=live.shown,
        page_of={name: bot_page(bot) for bot, name in enumerate(results.names)}.get,
    )
    pages = Pages(
        results,
        find_game(store, results.plan.terms, choice),
        logs=False,
        followed=False,
        archived=(tournament.name, templates.environment),
    )
    pages.write_tournament(folder / f"tournament-{tournament.id}")
    return live.shown.verdict


def _chosen(database: Database, number: int | None) -> Contest:
    with database.reading() as connection:
        every = stored_contests.every(connection)
    if not every:
        raise InputError(f"{database.name} holds no contest. Check --data.")
    if len(wanted := [each for each in every if number in (None, each.id)]) == 1:
        return wanted[0]
    known = listed([f"{each.id} for “{each.name}”" for each in reversed(every)])
    raise InputError(one_line(f"Give the id of one of this site's contests: {known}."))


def _folder_name(contest: Contest) -> str:
    """With the id, since two contests may have one name."""
    words = "-".join(re.findall(r"\w+", contest.name.lower()))
    return f"{contest.id}-{words[:_LONGEST_SLUG]}".rstrip("-")
