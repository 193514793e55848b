"""Prepares the imports and the folder that a bot starts with, and finds its class."""

import builtins
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from typing import Any

MODULE_NAME = "botbout_bot"
WARNING, NAME_CHARS = "botbout warning: ", 40  # begins a line of the log, and a name follows
SEVERAL_BOTS = (
    "plays, but it is not the only class with make_move. Keep only your bot's class in that "
    "file: delete the others, or import those that it uses from another file."
)
SEVERAL_PLAYERS = (
    "plays, but it is not the only player in the file. Set PLAYER to the one that you mean."
)
RETURNED_NONE = "returned None, which plays rock, as on Kaggle. Is a `return` missing?"
WARNINGS = (SEVERAL_BOTS, SEVERAL_PLAYERS, RETURNED_NONE)
_LARGEST_COPY = 1024 * 1024


class Unavailable(Exception):
    """The bot called a part of its old runner that has no place in a match."""


class LateSite:
    """Runs `site`, which finds installed packages, only once an import has found nothing."""

    @classmethod
    def install(cls) -> None:
        sys.meta_path.append(cls)
        vars(builtins).update(exit=sys.exit, quit=sys.exit)

    @classmethod
    def find_spec(cls, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        # The standard library tries these, for Jython and Windows.
        if path is not None or name in ("org", "nt", "_winapi", "msvcrt", "winreg"):
            return None
        # A new list, since the import system is going through the old one.
        sys.meta_path = [finder for finder in sys.meta_path if finder is not cls]
        import site

        site.main()
        return find_spec(name, path)


def find_spec(name: str, path: "Any", but: object = None) -> "ModuleSpec | None":
    for finder in sys.meta_path:
        usable = finder is not but and hasattr(finder, "find_spec")
        if usable and (spec := finder.find_spec(name, path)):
            return spec
    return None


class AfterImport:
    """Changes modules as they are imported, so that no bot pays for one that it doesn't use."""

    def __init__(self, changes: "dict[str, Callable[[Any], None]]") -> None:
        self._changes = changes
        sys.meta_path.insert(0, self)
        for name in changes.keys() & sys.modules.keys():  # they were preloaded
            changes[name](sys.modules[name])

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        spec = find_spec(name, path, but=self) if name in self._changes else None
        if spec is not None:
            loader: Any = spec.loader
            load = loader.exec_module

            def load_and_change(module: "Any") -> None:
                load(module)
                self._changes[name](module)

            loader.exec_module = load_and_change
        return spec


def hint(text: str, for_operator: str = "") -> None:
    """Advice for the forfeit that is about to come. Only `for_operator` may name a flag."""
    more = for_operator and f"\nbotbout hint for the operator: {for_operator}"
    tell_referee(f"botbout hint: {text}{more}")


def warn(name: str, text: str) -> None:
    """`check` and `grade` show it. `name` is of the bot's class or function."""
    tell_referee(f"{WARNING}{name[:NAME_CHARS]} {text}")


def tell_referee(text: str) -> None:
    """On a new line of the log. The bot may have left one unfinished, or detached sys.stderr."""
    import posix

    flush_log()
    posix.write(2, f"\n{text}\n".encode(errors="replace"))


def flush_log() -> None:
    """Python holds back an unfinished line, which would be lost when the match ends."""
    for stream in (sys.stdout, sys.stderr):
        try:  # noqa: SIM105 (contextlib is slow to import)
            stream.flush()
        except Exception:  # the bot has closed or replaced it
            pass


def add_bot_folder(entry: str) -> None:
    """Lets the bot import its siblings. One named random.py must still get the real random."""
    import posix

    top = posix.getcwd()
    folder, _, name = f"{top}/{entry}".rpartition("/")
    stem = name.partition(".")[0]
    shadows = any(
        posix.access(f"{place}/{stem}{ending}", posix.F_OK)
        for place in sys.path
        for ending in (".py", "/__init__.py")
    ) or stem in getattr(sys, "stdlib_module_names", ())
    if [each for each in posix.listdir(top) if not each.endswith(".ipynb")] != [name]:
        sys.path.insert(len(sys.path) if shadows else 0, folder)
    while len(folder) > len(top):  # in a `src` layout, it imports itself from a folder between
        folder = folder.rpartition("/")[0]
        sys.path.append(folder)


def work_in_a_copy() -> str:
    """Moves to a copy of the working folder, where the bot may write, and gives its path."""
    import os

    home = os.path.join(os.environ["TMPDIR"], "agent")
    if not os.path.exists(home):
        _copy(os.getcwd(), home)
        os.chdir(home)
    return home


def _copy(source: str, target: str) -> None:
    """A large file, which the scratch folder may not hold, is linked."""
    import os

    os.mkdir(target)
    for entry in os.scandir(source):
        copy = os.path.join(target, entry.name)
        if entry.is_dir():
            _copy(entry.path, copy)
        elif entry.stat().st_size > _LARGEST_COPY:
            os.symlink(entry.path, copy)
        else:
            with open(entry.path, "rb") as original, open(copy, "wb") as file:
                file.write(original.read())


def own_classes(namespace: "dict[str, Any]", method: str) -> "list[Any]":
    """The file's classes with this method that no other extends, in order. The last is the bot.

    One that another mentions, or that can't be made without arguments, moves to the front.
    """
    classes = [
        each for each in namespace.values() if isinstance(each, type) and hasattr(each, method)
    ]
    own = [each for each in classes if each.__module__ == MODULE_NAME] or classes
    leaves = [each for each in own if not any(each in other.__mro__[1:] for other in own)]
    helpers = {name for each in leaves for name in _names_used_by(each) - {each.__name__}}
    return sorted(
        leaves, key=lambda each: (each.__name__ not in helpers, _takes_no_arguments(each))
    )


def last_class(classes: "list[Any]", warning: str) -> "Any":
    """The one that plays. If there are others, it is named with this warning."""
    if len(set(classes)) > 1:
        warn(classes[-1].__name__, warning)
    return classes[-1]


def _names_used_by(kind: type) -> "set[str]":
    methods = [each.__code__ for each in vars(kind).values() if hasattr(each, "__code__")]
    return {name for code in methods for name in code.co_names}


def _takes_no_arguments(kind: "Any") -> bool:
    code = getattr(kind.__init__, "__code__", None)
    return code is None or code.co_argcount - len(kind.__init__.__defaults__ or ()) <= 1
