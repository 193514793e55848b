"""Go: the files of one folder, or a module."""

import posixpath
import re
import shlex

from botbout.bots.language import BUILT_PROGRAM, CompiledLanguage, Layout, Project, Recipe
from botbout.bots.languages.go_packages import GoPackages
from botbout.bots.runtime import Elsewhere, Locator, Runtime, RuntimeKind, last_line
from botbout.model.records import Tips

# From Go 1.20 on, the standard library comes as source. These are the parts that bots use.
_USUAL_PACKAGES = (
    "bufio|bytes|cmp|container/.*|context|crypto/rand|encoding/(binary|hex|json)|errors|flag|fmt"
    "|hash/fnv|io|io/ioutil|log|maps|math|math/.*|os|regexp|slices|sort|strconv|strings|sync|time"
)
_IGNORED = re.compile(r"^// ?(go:|\+)build ignore\b", re.MULTILINE)
# Links to entries that it can only read, so that no bot's build changes them for another's.
_USE_THE_CACHE = """export GOCACHE="$TMPDIR/cache"; cp -Rs "$BESIDE" "$GOCACHE" || true
"""


class Go(CompiledLanguage):
    """Built with `go build`."""

    name, title = "go", "Go"
    suffixes = (".go",)
    runtimes = (
        RuntimeKind(
            "go",
            "Go",
            ("go",),
            ("version",),
            r"^go version go(\S+)",
            "apt install golang-go",
            locator=Locator(("env", "GOROOT"), lambda said: [f"{last_line(said)}/bin/go"]),
            elsewhere=Elsewhere("/usr/local/go", "bin/go"),
            build_environment={
                "GOPROXY": "off",
                "GO_TELEMETRY_CHILD": "2",  # or it tries to start a daemon, and complains
                "GOTOOLCHAIN": "local",
                "GOFLAGS": "-buildvcs=false",
            },
        ),
    )
    ecosystems = (GoPackages(),)
    other_text = ("go.mod",)
    main_function = r"\bfunc main ?\("
    stdin = r"\bos\.Stdin\b|\bfmt\.Scan"
    log_line = "fmt.Fprintln(os.Stderr, ...)"
    tips = Tips(flush="A bufio.Writer needs Flush().", json="json.Marshal writes it so.")
    error_patterns = (r"(?<!\t)(?P<error>(?:panic|fatal error): .*)",)
    uncaught = r"^(?:goroutine \d|runtime stack:)"
    needs_toolchain_to_run = False

    def groundwork(self, runtime: Runtime) -> Recipe | None:
        if re.match(r"1\.1?\d\b", runtime.version):
            return None
        go = shlex.quote(runtime.path)
        script = f"""
            export GOCACHE="$TMPDIR/built"
            {go} build $({go} list std | grep -Ex '{_USUAL_PACKAGES}')
            rm -f "$GOCACHE/README" "$GOCACHE/trim.txt"
        """
        return Recipe(script, {})

    def recipe(self, project: Project) -> Recipe:
        entry, files = project.bot.entry, project.files
        folder = posixpath.dirname(entry)
        command = [project.runtime.path, "build", "-ldflags=-s -w", "-o", BUILT_PROGRAM]
        beside_it = [path for path in project.sources.own if posixpath.dirname(path) == folder]
        programs = [
            path
            for path in beside_it
            if path.endswith(".go")
            and project.sources.has_main_function(path)
            and not _IGNORED.search(project.sources.opening(path))
        ]
        if "go.mod" in files and len(programs) < 2:
            return Recipe(_USE_THE_CACHE + shlex.join([*command, f"./{folder}"]), files)
        renamed = dict(files)
        for path in project.sources.with_siblings(entry, self.name):
            if posixpath.dirname(path) == folder:
                # go passes over Bot.GO and _bot.go, and takes bot_arm.go to be for another CPU.
                stem = re.sub(r"[\W_]", "-", posixpath.basename(path)[:-3]).lstrip("-") or "bot"
                renamed[plain := posixpath.join(folder, f"{stem}.go")] = files[path]
                command.append(f"./{plain}")
        return Recipe(_USE_THE_CACHE + shlex.join(command), renamed)

    def lay_out(self, project: Project) -> Layout:
        limit = {"GOMEMLIMIT": f"{project.memory_mb * 3 // 4}MiB"}
        return super().lay_out(project)._replace(environment=limit, stack_mb=None)
