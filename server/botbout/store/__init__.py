"""Private. Tournaments, bots and results, in SQLite or PostgreSQL."""

from botbout.store.database import DATABASE_FILE, Database
from botbout.store.opening import open_database
from botbout.store.tournaments import Entrant, Plan, Store, StoredMatch, StoredTournament

__all__ = [
    "DATABASE_FILE",
    "Database",
    "Entrant",
    "Plan",
    "Store",
    "StoredMatch",
    "StoredTournament",
    "open_database",
]
