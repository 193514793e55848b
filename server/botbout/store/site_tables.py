"""The contest site's part of the schema."""

from datetime import UTC, datetime

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    String,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
    true,
)

from botbout.store.tables import metadata


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite forgets time zones."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


def _edition() -> Column[int]:
    return Column("edition", Integer, nullable=False, server_default="1")


contests = Table(
    "contests",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("description", Text, nullable=False),
    Column("terms", Text, nullable=False),  # Terms with no seed, as JSON
    Column("public_rules", Text, nullable=False),  # JSON
    Column("format", String(16), nullable=False),
    Column("repeats", Integer, nullable=False),
    Column("deadline", Moment),
    Column("frozen", Boolean, nullable=False),
    Column("final_id", ForeignKey("tournaments.id")),  # of the final that stands
    Column("problem", Text, nullable=False),  # the engine's failure that is still being retried
    Column("changes", Integer, nullable=False),  # goes up with every write to the contest
    Column("hidden", Boolean, nullable=False, server_default=false()),
    # The row stays, emptied. SQLite would give its id to the next, which a job may still hold.
    Column("deleted", Boolean, nullable=False, server_default=false()),
    Column("projected", Text, nullable=False, server_default="null"),  # Projected, as JSON
    # Not a hash, since the projector shows it. It is emptied when that ends.
    Column("join_code", Text, nullable=False, server_default=""),
    _edition(),  # the present one, whose terms and rules are above
    # Digests of the edits of a game that an older botbout played in the first edition, as JSON.
    Column("older_games", Text, nullable=False, server_default="[]"),
    Column("challenges", Boolean, nullable=False, server_default=true()),
    # One of its `contest_tournaments`, which the projector shows in place of the standings.
    Column("projected_tournament", Integer),
    Column("team_size", Integer, nullable=False, server_default="4"),
    Column("sign_up", Boolean, nullable=False, server_default=false()),
)

# A page or a job may hold the id of one that was stopped, so SQLite must not give it out again.
contest_tournaments = Table(
    "contest_tournaments",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("contest_id", ForeignKey("contests.id"), nullable=False),
    Column("name", Text, nullable=False),
    Column("is_final", Boolean, nullable=False),
    Column("format", String(16), nullable=False),
    Column("repeats", Integer, nullable=False),
    Column("ordered_by", String(16), nullable=False),
    Column("house_bots", Boolean, nullable=False),
    Column("starts_at", Moment, nullable=False),
    Column("edition", Integer, nullable=False),
    Column("rules", Text, nullable=False),  # JSON
    Column("given_rules", Text, nullable=False),  # JSON
    Column("held", Text, nullable=False),  # Held, as JSON
    Column("was_seen", Boolean, nullable=False),
    Column("field", Text, nullable=False),  # entrants' ids in the plan's order, as JSON
    Column("stored_id", ForeignKey("tournaments.id")),  # null until it begins
    Index("contest_tournaments_contest", "contest_id"),
    sqlite_autoincrement=True,
)

announcements = Table(
    "announcements",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("contest_id", ForeignKey("contests.id"), nullable=False),
    Column("text", Text, nullable=False),
    Column("posted_at", Moment, nullable=False),
    Index("announcements_contest", "contest_id"),
    sqlite_autoincrement=True,  # a page may still hold the id of one that was removed
)

past_editions = Table(
    "past_editions",
    metadata,
    Column("contest_id", ForeignKey("contests.id"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("terms", Text, nullable=False),
    Column("public_rules", Text, nullable=False),
    Column("field", Text, nullable=False),  # the uploads that were active at its end, as JSON
)

entrants = Table(
    "entrants",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("contest_id", ForeignKey("contests.id"), nullable=False),
    Column("name", Text, nullable=False),
    Column("name_key", Text, nullable=False),
    Column("house", Boolean, nullable=False),
    Column("disqualified", Boolean, nullable=False),
    Column("removed", Boolean, nullable=False, server_default=false()),  # as a contest is deleted
    UniqueConstraint("contest_id", "name_key", name="entrants_name"),
)

# A page may hold the id of someone who was removed, so SQLite must not give it out again.
people = Table(
    "people",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("entrant_id", ForeignKey("entrants.id")),  # null for an organiser
    Column("name", Text, nullable=False),
    Column("email", Text, nullable=False),
    Column("student_id", Text, nullable=False),
    Column("is_host", Boolean, nullable=False),  # the organiser whose link `serve` prints
    Index("people_entrant", "entrant_id"),
    sqlite_autoincrement=True,
)

sent_forms = Table(
    "sent_forms",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("salt", String(32), nullable=False),
    Column("sent_at", Moment, nullable=False),
    Column("sender_id", Integer),  # a person's id
    Column("location", Text),
    Column("cookie", Text),
    Index("sent_forms_time", "sent_at"),
    Index("sent_forms_sender", "sender_id"),
)

rosters = Table(
    "rosters",
    metadata,
    Column("key", String(32), primary_key=True),
    Column("contest_id", ForeignKey("contests.id"), nullable=False),
    Column("sent_at", Moment, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

# What is gone from the site, and has yet to go from the disk. No row outlives that work.
erasures = Table(
    "erasures",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("contest_id", ForeignKey("contests.id")),  # null for a person
    Column("entrant_id", ForeignKey("entrants.id")),  # null for the whole contest
    Column("wiped", Boolean, nullable=False),  # then only the engine's copies are left
)

tokens = Table(
    "tokens",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("role", String(16), nullable=False),
    Column("subject", Integer, nullable=False),
    Column("session", Boolean, nullable=False),  # a browser's, not a link's
    Column("created_at", Moment, nullable=False),
    # Of a link that a form made: the digest of that browser's session, and the form's own key.
    Column("shown_to", String(64)),
    Column("handout", String(32)),
    Index("tokens_shown_to", "shown_to"),
    Index("tokens_holder", "role", "subject"),
)

uploads = Table(
    "uploads",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("entrant_id", ForeignKey("entrants.id"), nullable=False),
    Column("version", Integer, nullable=False),
    Column("filename", Text, nullable=False),
    Column("size", Integer, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("state", String(16), nullable=False),
    Column("digest", String(64)),  # of its bundle, once it has passed a check
    Column("steps", Text, nullable=False),  # the check's, as JSON
    Column("data", LargeBinary, nullable=False),  # as it was sent
    Column("progress", Text, nullable=False, server_default=""),
    _edition(),  # of its last check
    Column("entry_point", Text),  # an EntryPoint as JSON, once it has passed a check
    Column("author_id", Integer),  # a person's id
    UniqueConstraint("entrant_id", "version", name="uploads_version"),
    Index("uploads_state", "state", "entrant_id"),
    # It spares a list of the active versions from reading through their files.
    Index("uploads_active", "entrant_id", "state", "edition", "id", "version"),
)

# The ladder's matches and practice matches. A final is an ordinary tournament.
bouts = Table(
    "bouts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("contest_id", ForeignKey("contests.id"), nullable=False),
    Column("owner_id", ForeignKey("entrants.id")),  # who practises; null on the ladder
    Column("queued", Boolean, nullable=False),
    Column("report", Text),  # as in `matches`
    Column("detail", LargeBinary),
    Column("played_at", Moment),
    _edition(),
    # The report's `course`, copied for the ratings as the seats' results are.
    Column("course", BigInteger),
    Column("is_short", Boolean),
    Column("rival_id", Integer),  # the other entrant of a challenge, who sees it too
    Index("bouts_rival", "rival_id"),
    Index("bouts_owner", "contest_id", "owner_id"),
    Index("bouts_queued", "queued"),
    Index("bouts_ladder", "contest_id", "edition", "owner_id", "id"),
)

bout_seats = Table(
    "bout_seats",
    metadata,
    Column("bout_id", ForeignKey("bouts.id", ondelete="CASCADE"), primary_key=True),
    Column("seat", Integer, primary_key=True),
    Column("upload_id", ForeignKey("uploads.id"), nullable=False),
    # Copied from a ladder match's report, so that ratings need not decode them all.
    Column("rank", Integer),
    Column("difference", Double),
    Column("forfeited", Boolean),
    Column("elo_before", Double),  # its entrant's rating, if it had one
    Index("bout_seats_upload", "upload_id", "bout_id", "rank"),
)

# These two follow from the ladder's matches, and spare the pages from reading them all.
ladders = Table(
    "ladders",
    metadata,
    Column("contest_id", ForeignKey("contests.id"), primary_key=True),
    Column("edition", Integer, primary_key=True),
    Column("matches", Integer, nullable=False),
    Column("last_match", Integer, nullable=False),  # that `ratings` has taken in
)

ratings = Table(
    "ratings",
    metadata,
    Column("entrant_id", ForeignKey("entrants.id"), primary_key=True),
    Column("edition", Integer, primary_key=True),
    Column("upload_id", ForeignKey("uploads.id"), primary_key=True),
    *(Column(name, Double, nullable=False) for name in ("elo", "error")),
    *(Column(name, Integer, nullable=False) for name in ("wins", "draws", "losses", "forfeits")),
    Column("difference", Double, nullable=False),
)

# A page or a job may hold the id of a deleted draft or try, so SQLite must not give it out again.
drafts = Table(
    "drafts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("entrant_id", ForeignKey("entrants.id"), nullable=False),
    Index("drafts_entrant", "entrant_id"),
    sqlite_autoincrement=True,
)

revisions = Table(
    "revisions",
    metadata,
    Column("draft_id", ForeignKey("drafts.id"), primary_key=True),
    Column("number", Integer, primary_key=True),  # in the order of their arrival
    Column("entrant_id", ForeignKey("entrants.id"), nullable=False),
    Column("parent", Integer),  # a number
    Column("author_id", Integer),  # a person's id
    Column("saved_at", Moment, nullable=False),
    Column("filename", Text, nullable=False),
    Column("size", Integer, nullable=False),
    Column("save_key", String(64)),
    # Set on a revision whose parent already had a child, and on the one that was newest then.
    Column("forked", Boolean, nullable=False),
    Column("try_id", Integer),  # of its last try, whose row goes long before these three
    Column("tried", String(16)),
    Column("opponent_id", ForeignKey("entrants.id")),
    Column("upload_id", ForeignKey("uploads.id")),
    Column("data", LargeBinary, nullable=False),
    Index("revisions_entrant", "entrant_id", "save_key", "size"),
    Index("revisions_time", "draft_id", "saved_at", "number"),
    Index("revisions_parent", "draft_id", "parent", "saved_at"),
    Index("revisions_try", "try_id"),
)

tries = Table(
    "tries",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("entrant_id", ForeignKey("entrants.id"), nullable=False),
    Column("opponent_id", ForeignKey("uploads.id")),  # null if the draft plays itself
    Column("filename", Text, nullable=False),
    Column("queued", Boolean, nullable=False),
    Column("problem", Text, nullable=False),  # why the draft was rejected
    Column("report", Text),  # as in `matches`
    Column("detail", LargeBinary),
    Column("data", LargeBinary, nullable=False),  # the draft as it was, until it has played
    _edition(),
    Index("tries_entrant", "entrant_id"),
    Index("tries_queued", "queued"),
    sqlite_autoincrement=True,
)
