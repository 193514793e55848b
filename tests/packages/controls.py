"""Two ways to treat a hostile project: botbout's, and that of the language's own tool."""

import os
import subprocess
import sys

from uv import find_uv_bin

from botbout.bots import BotError
from botbout.bots.errors import NotFetched
from botbout.bots.packing.files import write_files
from tests.bots.bench import as_bytes
from tests.programs import need

PLAIN_TOOLS = {
    "python": [
        find_uv_bin(),
        "pip",
        "install",
        "-r",
        "requirements.txt",
        "--target",
        "lib",
        "--python",
        sys.executable,
    ],
    "node": ["npm", "install", "--no-audit", "--no-update-notifier", "--fetch-retries=0"],
    "rustc": ["cargo", "fetch", "--config", "net.retry=0"],
    "go": ["go", "mod", "download"],
    "java": ["mvn", "-B", "-q", "-s", "settings.xml", "-Dmaven.repo.local=local", "validate"],
}


def run_plain_tool(language, files, folder):
    mirror = os.environ["UV_DEFAULT_INDEX"].replace("/simple", "/maven")
    settings = f"""<settings><mirrors><mirror><id>ours</id><mirrorOf>central</mirrorOf>
        <url>{mirror}</url></mirror></mirrors></settings>"""
    files = files | {"settings.xml": settings}
    write_files({path: as_bytes(each) for path, each in files.items()}, folder)
    caches = {
        name: str(folder / name) for name in ("UV_CACHE_DIR", "npm_config_cache", "GOMODCACHE")
    }
    go = {"GOSUMDB": "off", "GOFLAGS": "-mod=mod -modcacherw"}
    program, *arguments = PLAIN_TOOLS[language]
    subprocess.run(
        [need(program), *arguments],
        cwd=folder,
        env=os.environ | caches | go,
        capture_output=True,
        timeout=120,
    )


def admit_or_reject(bench, files):
    """Whatever it says to the author."""
    try:
        return " ".join(map(str, bench.build(files).warnings))
    except NotFetched:
        raise
    except BotError as error:
        return str(error)
