"""What `serve` does about its games and kits before it answers anyone, and what it says."""

from contextlib import suppress

from botbout.contest import editions
from botbout.contest.access import Site
from botbout.contest.kits import is_withdrawn, try_kit, what_is_published
from botbout.contest.older_games import store_older_games
from botbout.contest.options import Options
from botbout.errors import HostError
from botbout.games.loading.copies import is_program
from botbout.games.registry import load_game
from botbout.games.replays import start_trial
from botbout.store import Store, contests
from botbout.support.notices import notify
from botbout.support.text import one_line


def check_kits(options: Options) -> None:
    """Lists what each kit publishes. Raises InputError for one that does not play."""
    for name, extras in options.kits.items():
        game = options.games[name]
        try_kit(game, extras)
        notify(
            f"Anyone may download the kit of {name}, which has:{what_is_published(game, extras)}"
        )


def prepare(site: Site) -> None:
    """Stores an older site's games, and says which contests play another than the one on offer."""
    store, options = Store(site.database), site.options
    for offered in filter(is_program, options.games.values()):
        start_trial(load_game(offered), {})  # so that no visitor waits for its build
    store_older_games(store, options)
    for notice in editions.notices(site):
        notify(notice)
    with site.database.reading() as connection:
        with_kits = [
            each for each in contests.every(connection) if each.terms.game_name in options.kits
        ]
    for contest in with_kits:
        game, name = contest.terms.game_ref, contest.terms.game_name
        if game.digest not in ("", options.games[name].digest):
            with suppress(HostError):  # then there is no kit either
                store.unpack_game(game)
                which = one_line(f"contest {contest.id}, {contest.name},")
                if is_withdrawn(game, options.games[name]):
                    notify(f"Until it moves on, {which} has no kit: a file is no longer public.")
                else:
                    files = what_is_published(game, options.kits[name])
                    notify(f"Until it moves on, the kit of {which} has:{files}")
