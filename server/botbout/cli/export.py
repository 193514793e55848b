"""`botbout export`."""

import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Literal

from botbout.cli.flags import StoredFlags, Switch, database_url
from botbout.cli.terminal import as_data, say
from botbout.errors import InputError
from botbout.support.text import counted, json_text

if TYPE_CHECKING:
    from botbout.tournament.stored_game import GameChoice


def export(
    what: Literal["standings", "matches", "replays", "pgn", "sources"] = "standings",
    /,
    *,
    json: Switch = False,
    contest: int | None = None,
    edition: int | None = None,
    entrant: int | None = None,
    game: str | None = None,
    trust_game: Switch = False,
    flags: StoredFlags | None = None,
) -> None:
    """Print a stored tournament as CSV, JSON or PGN, or write out its bots' files.

    Parameters
    ----------
    what
        standings and matches are CSV. replays is a line of JSON for each match, with the views.
        pgn is a chess tournament's games.
        sources writes a folder for each student, in --out/sources.
    json
        Print the standings and the matches, as botbout run --json does.
    contest
        For replays: a contest's id, with the site's --data as --out. Print its ladder's matches.
    edition
        With --contest: the ladder of this edition. By default, the present one.
    entrant
        With --contest: only the matches of the entrant with this id.
    game
        For replays: where the game's file is now, if the results hold no copy of it.
    trust_game
        For replays: run the game that the results hold, though you have not run it before.
    """
    from botbout.tournament.export import matches_csv, standings_csv, tournament_json
    from botbout.tournament.results import open_results
    from botbout.tournament.stored_game import GameChoice

    flags = flags or StoredFlags()
    if contest is None and (edition, entrant) != (None, None):
        raise InputError("--edition and --entrant are for a contest's ladder. Add --contest.")
    if contest is not None and (what != "replays" or flags.tournament is not None):
        raise InputError("--contest is only for export replays, in place of --tournament.")
    if what == "sources":
        _write_sources(flags, json)
        return
    if what == "pgn":
        _print_pgn(flags, json)
        return
    if what == "replays":
        _print_replays(flags, GameChoice(game, trust_game), contest, edition, entrant)
        return
    write = tournament_json if json else standings_csv if what == "standings" else matches_csv
    with open_results(flags.out, database_url(flags.database), flags.tournament) as results:
        write(results, as_data(sys.stdout))


def _print_replays(
    flags: StoredFlags,
    choice: "GameChoice",
    contest: int | None,
    edition: int | None,
    entrant: int | None,
) -> None:
    from botbout.contest.results.ladder_replays import LadderMatches
    from botbout.contest.results.published import results_to_publish
    from botbout.store import Store, open_database
    from botbout.tournament.stored_match import replays_of

    stdout = as_data(sys.stdout)
    with (
        open_database(flags.out, database_url(flags.database), create=False) as database,
        redirect_stdout(sys.stderr),  # a game may print
    ):
        if contest is None:
            replays = replays_of(results_to_publish(Store(database), flags.tournament), choice)
        else:
            replays = LadderMatches(Store(database), contest, edition).replays(entrant, choice)
        for replay in replays:
            print(json_text(replay), file=stdout)


def _print_pgn(flags: StoredFlags, json: bool) -> None:
    from botbout.contest.results.published import results_to_publish
    from botbout.store import Store, open_database
    from botbout.tournament.pgn import write_pgn

    if json:
        raise InputError("export pgn has no JSON. Leave out --json, or use export replays.")
    with open_database(flags.out, database_url(flags.database), create=False) as database:
        write_pgn(results_to_publish(Store(database), flags.tournament), as_data(sys.stdout))


def _write_sources(flags: StoredFlags, json: bool) -> None:
    from botbout.commands.sources import FOLDER, write_sources
    from botbout.store import Store, open_database

    if json:
        raise InputError("export sources writes files, and has no JSON. Leave out --json.")
    with open_database(flags.out, database_url(flags.database), create=False) as database:
        count = write_sources(Store(database), flags.tournament, flags.out)
    say(f"Wrote {counted(count, 'folder')} in {flags.out / FOLDER}.")
