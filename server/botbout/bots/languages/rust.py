"""Rust: one file and its modules, or a Cargo project."""

import shlex

from botbout.bots.language import BUILT_PROGRAM, CompiledLanguage, Project, Recipe, SourceFiles
from botbout.bots.languages.cargo import default_program, programs
from botbout.bots.languages.rust_packages import RustPackages
from botbout.bots.packing.files import Files
from botbout.bots.runtime import Elsewhere, Locator, Runtime, RuntimeKind, last_line
from botbout.model.records import Tips


class Rust(CompiledLanguage):
    """Built with rustc, or with Cargo if it has a Cargo.toml."""

    name, title = "rust", "Rust"
    suffixes = (".rs",)
    runtimes = (
        RuntimeKind(
            "rustc",
            "Rust",
            ("rustc",),
            ("--version",),
            r"^rustc (\S+)",
            "apt install rustc, or rustup",
            companions=("cargo",),
            needs=("cc",),  # its linker
            locator=Locator(("--print", "sysroot"), lambda said: [f"{last_line(said)}/bin/rustc"]),
            elsewhere=Elsewhere("~/.cargo", "bin/rustc", "CARGO_HOME"),
        ),
    )
    ecosystems = (RustPackages(),)
    other_text = ("cargo.toml",)
    build_file = "Cargo.toml"
    main_function = r"\bfn main ?\("
    stdin = r"\bstdin\b"
    log_line = "eprintln!(...)"
    tips = Tips(flush="A BufWriter needs flush().")
    error_patterns = (
        r"thread '.{0,80} panicked at (?P<file>[^:\n]{1,200}):(?P<line>\d{1,9}):\d+:"
        r"\n(?P<error>.*)",
    )
    needs_toolchain_to_run = False

    def stated_entry(self, sources: SourceFiles) -> str | None:
        at_top = (each for each in programs(sources.files) if not each.folder)
        return next((each.path for each in at_top if each.priority == 0), None)

    def declared_entry(self, sources: SourceFiles) -> str | None:
        return default_program(sources.files)

    def recipe(self, project: Project) -> Recipe:
        return Recipe(_script(project.bot.entry, project.files, project.runtime), project.files)


def _script(entry: str, files: Files, rustc: Runtime) -> str:
    program = next((each for each in programs(files) if each.path == entry), None)
    if program is None:
        options = ["-O", "-Cstrip=symbols", "--crate-name=bot", "-o", BUILT_PROGRAM, f"./{entry}"]
        compile_it = shlex.join([rustc.path, *options])
        # A file does not say its edition. If both fail, 2021's errors say whether 2024 is meant.
        return f"""
            {compile_it} --edition=2021 2>../2021 || {compile_it} --edition=2024 2>../2024 || {{
                if grep -q 'Rust 2024' ../2021; then cat ../2024; else cat ../2021; fi
                exit 1
            }}
        """
    # Not `cargo install`, which ignores the .cargo/config.toml that points at vendored crates.
    cargo = [rustc.companion("cargo"), "build", "--release", "--offline", f"--bin={program.name}"]
    name = shlex.quote(program.name)
    return f"""
        cd {shlex.quote(f"./{program.folder}")}
        # Our source of crates goes before any that the project's own settings name.
        if [ -n "$CARGO_HOME" ]; then set -- --config "$CARGO_HOME/config.toml"; fi
        {shlex.join(cargo)} "$@" --target-dir "$TMPDIR/target"
        cd "$TMPDIR/target"
        if [ ! -f release/{name} ]; then cd ./*/release/..; fi
        cat release/{name} >"$TMPDIR/built/bot"
    """
