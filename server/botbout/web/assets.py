"""The pages' scripts and styles. An address names its file's contents, so a browser asks once."""

import hashlib
import os
from functools import lru_cache
from pathlib import Path

from starlette.responses import Response
from starlette.staticfiles import PathLike, StaticFiles
from starlette.types import Scope

from botbout import report

STATIC = Path(__file__).with_name("static")
PREFIX = "/static"
_FOLDERS = [STATIC, report.STATIC]


def address_of(name: str) -> str:
    for folder in _FOLDERS:
        if (path := folder / name).exists():
            return f"{PREFIX}/{name}?{_version(path, path.stat().st_mtime_ns)}"
    return f"{PREFIX}/{name}"  # the editor's bundle is missing until it is built


class Assets(StaticFiles):
    """Serves the site's files and the report's."""

    def __init__(self) -> None:
        super().__init__()
        self.all_directories += _FOLDERS

    def file_response(
        self, full_path: PathLike, stat_result: os.stat_result, scope: Scope, status_code: int = 200
    ) -> Response:
        response = super().file_response(full_path, stat_result, scope, status_code)
        if scope["query_string"] == _version(Path(full_path), stat_result.st_mtime_ns).encode():
            response.headers["Cache-Control"] = "max-age=31536000, immutable"
        return response


@lru_cache
def _version(path: Path, _changed_at: int) -> str:
    return f"v={hashlib.sha256(path.read_bytes()).hexdigest()[:16]}"
