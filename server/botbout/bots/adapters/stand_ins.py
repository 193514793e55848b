"""Makes up the modules of a bot's old runner."""

import sys

from .loading import Unavailable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any

_Spec: "Any" = type(sys.__spec__)  # without importing importlib


class StandIns:
    """Serves `package` and every module in it. Each of them holds all of `names`.

    Any other name can be imported and subclassed, as bots often import more than they use.
    """

    def __init__(self, package: str, names: "dict[str, Any]") -> None:
        self._package, self._names = package, names

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        if name.partition(".")[0] != self._package:
            return None
        spec: ModuleSpec = _Spec(name, self, is_package=True)
        return spec

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: "Any") -> None:
        vars(module).update(self._names, __all__=list(self._names), __getattr__=self._missing)

    def _missing(self, name: str) -> "Any":
        if name.startswith("__"):
            raise AttributeError(name)
        if name in ("envs", "rps", "utils", "games", "interfaces", "HighestCard"):
            return sys.modules[self._package]

        def refuse(instance: object, *arguments: object, **keywords: object) -> None:
            if type(instance) is placeholder:
                raise Unavailable(f"{self._package}'s {name} is not available in a match")

        placeholder = type(name, (), {"__init__": refuse})
        return placeholder
