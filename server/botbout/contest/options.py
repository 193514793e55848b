"""What `botbout serve` was told, and the site's fixed limits. docs/hosting.md lists them."""

from msgspec import Struct

from botbout.model.packages import USUAL_LIMITS, PackageLimits
from botbout.model.records import DEFAULT_BOT_MB, GameRef, Level

MIB = 1024 * 1024
LARGEST_ID = 2**31 - 1
_LARGEST_TEXT_MB = 10
LONGEST_DESCRIPTION = 10_000
LONGEST_ANNOUNCEMENT = 500

# For each entrant.
UPLOADS_A_MINUTE = 10
MOST_VERSIONS = 300
MOST_DRAFTS = 100
MOST_REVISIONS = 10_000
UNMARKED_REVISIONS = 1000  # past that they are thinned out
RECENT_REVISIONS = 200  # of those, which are thinned out last
FULL_SIZE_UPLOADS_KEPT = 30
MOST_QUEUED_JOBS = 5
MOST_STREAMS = 8  # for each of its members
MOST_LINKS = 100  # likewise
MOST_WRITES_AT_ONCE = 8
MOST_DOWNLOADS = 2  # of replays, at a time

MOST_DOWNLOADS_IN_ALL = 6  # each is a process
MOST_STRANGERS_STREAMS = 500
MOST_ENTRANTS = 1000
LARGEST_TEAM = 50


class Options(Struct, frozen=True, kw_only=True):
    """The flags of `botbout serve`, checked."""

    data: str
    database: str | None = None
    host: str = "127.0.0.1"
    port: int = 8000
    url: str | None = None  # the public address, with no final slash
    games: dict[str, GameRef] = {}  # the games on offer, by name
    kits: dict[str, list[str]] = {}  # by the name of a game: the paths that its kit adds
    sandbox: Level | None = None
    runtimes: dict[str, str] = {}
    packages: PackageLimits = USUAL_LIMITS
    jobs: int | None = None
    cluster: bool = False
    max_upload_mb: int = DEFAULT_BOT_MB

    @property
    def max_upload_bytes(self) -> int:
        return self.max_upload_mb * MIB

    @property
    def max_text_mb(self) -> int:
        """For a roster or a draft, which the site itself reads."""
        return min(self.max_upload_mb, _LARGEST_TEXT_MB)

    def local_url(self, port: int) -> str:
        host = "localhost" if self.host in ("0.0.0.0", "::") else self.host
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def sign_in_url(base_url: str, token: str) -> str:
    # A browser never sends a fragment, so the token reaches no log, Referer or link preview.
    return f"{base_url}/sign-in#{token}"
