"""Languages that botbout does not build, and how a bot in one of them is handed in."""

from collections.abc import Iterable

from botbout.bots.code import suffix_of
from botbout.bots.detection.sources import is_supporting

_JAR = "Build one jar that holds all it needs{}, and hand in that .jar."
_PROGRAM = "Build it for Linux, and hand in the program."
_DOTNET = (
    "Build it with `dotnet publish -r linux-x64 --self-contained -p:PublishSingleFile=true "
    "-p:InvariantGlobalization=true`, and hand in the program that this makes."
)
_UNBUILT = {
    ".kt": ("Kotlin", _JAR.format(" (kotlinc src -include-runtime -d bot.jar)")),
    ".scala": ("Scala", _JAR.format(" (sbt assembly)")),
    ".clj": ("Clojure", _JAR.format(" (lein uberjar)")),
    ".cs": ("C#", _DOTNET),
    ".fs": ("F#", _DOTNET),
    ".vb": ("Visual Basic", _DOTNET),
    ".hs": ("Haskell", _PROGRAM),
    ".ml": ("OCaml", _PROGRAM),
    ".swift": ("Swift", _PROGRAM),
    ".dart": ("Dart", _PROGRAM),
    ".zig": ("Zig", _PROGRAM),
    ".nim": ("Nim", _PROGRAM),
    ".pas": ("Pascal", _PROGRAM),
}


def how_to_hand_in(paths: Iterable[str]) -> str | None:
    """If the bot has source of its own in such a language."""
    for path in paths:
        if suffix_of(path) in _UNBUILT and not is_supporting(path):
            title, advice = _UNBUILT[suffix_of(path)]
            return f"It is {title}, which botbout does not build. {advice}"
    return None
