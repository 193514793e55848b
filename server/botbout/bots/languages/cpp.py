"""C++, which is built as C is, and may have C files beside it."""

from botbout.bots.code import suffix_of
from botbout.bots.languages.c import VERSION_PATTERN, C, is_old_style_cpp
from botbout.bots.runtime import (
    RuntimeKind,
)
from botbout.model.records import Tips


class Cpp(C):
    """C with another compiler."""

    name, title = "cpp", "C++"
    suffixes = (".cpp", ".cc", ".cxx", ".c++")
    runtimes = (
        RuntimeKind(
            "cxx",
            "a C++ compiler",
            ("c++", "g++", "clang++"),
            ("-v",),
            VERSION_PATTERN,
            "apt install g++",
        ),
    )
    log_line = "std::cerr << ..."
    tips = Tips(flush="End it with std::endl, or call fflush(stdout) after printf.")
    error_patterns = (r"(?P<error>terminate called.*(?:\n  what\(\):.*)?)",)
    options = ("-std=gnu++2a",)

    def claims(self, path: str, data: bytes) -> bool:
        return suffix_of(path) in self.suffixes or is_old_style_cpp(path, data)
