"""In each language, a bot that plays the move which its one dependency gives it."""

import json
import subprocess
from functools import partial

import pytest
import trio

from tests.bots.bench import LIMITS, Bench, bundle
from tests.packages.registries import pom_of

PYTHON_BOT = "import moves\n\ndef choose_move(view):\n    return moves.MOVE\n"
JAVASCRIPT_BOT = 'const { move } = require("moves");\nfunction chooseMove() { return move; }\n'
RUST_BOT = r"""
    fn main() {
        for _ in std::io::stdin().lines() { println!("{{\"move\":\"{}\"}}", moves::MOVE); }
    }
"""
GO_BOT = r"""
    package main
    import ("bufio"; "fmt"; "os"; "example.test/moves")
    func main() {
        for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
            fmt.Printf("{\"move\":\"%s\"}\n", moves.Move)
        }
    }
"""
JAVA_BOT = r"""
    public class Bot {
        public static void main(String[] arguments) throws Exception {
            var lines = new java.io.BufferedReader(new java.io.InputStreamReader(System.in));
            while (lines.readLine() != null)
                System.out.println("{\"move\":\"" + moves.Moves.move() + "\"}");
        }
    }
"""


def python_project(*lines, code=PYTHON_BOT):
    return {"bot.py": code, "requirements.txt": "".join(f"{line}\n" for line in lines)}


def javascript_project(dependencies, code=JAVASCRIPT_BOT, **fields):
    return {"bot.js": code, "package.json": json.dumps({"dependencies": dependencies, **fields})}


def rust_project(dependencies='moves = "1"'):
    manifest = '[package]\nname = "bot"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\n'
    return {"Cargo.toml": manifest + dependencies, "src/main.rs": RUST_BOT}


def go_project(more=""):
    go_mod = f"module bot\n\ngo 1.17\n\nrequire (\n\texample.test/moves v1.0.0 // direct\n)\n{more}"
    return {"go.mod": go_mod, "main.go": GO_BOT}


def java_project(dependencies=("moves 1.0",), more=""):
    return {"pom.xml": pom_of("bot", "1", dependencies, more), "src/main/java/Bot.java": JAVA_BOT}


def java_classes(folder, move="P"):
    source = f"""package moves;
        public class Moves {{ public static String move() {{ return "{move}"; }} }}"""
    (folder / "Moves.java").write_text(source)
    quickly = ["-J-XX:+UseSerialGC", "-J-XX:TieredStopAtLevel=1"]
    subprocess.run(["javac", *quickly, "-d", folder, folder / "Moves.java"], check=True)
    return {"moves/Moves.class": (folder / "moves/Moves.class").read_bytes()}


def publish(language, registry, folder):
    """Puts the dependency there, and gives the bot, which then plays paper."""
    match language:
        case "python":
            registry.wheel("moves", "1.0", "MOVE = 'P'")
            return python_project("moves")
        case "node":
            registry.npm("moves", "1.0.0", "exports.move = 'P';")
            return javascript_project({"moves": "^1"})
        case "rustc":
            registry.crate("moves", "1.0.0", 'pub const MOVE: &str = "P";')
            return rust_project()
        case "go":
            registry.module("example.test/moves", "v1.0.0", 'package moves\nconst Move = "P"\n')
            return go_project()
        case "java":
            registry.jar("moves", "1.0", java_classes(folder))
            return java_project()


def bench_with(language, sandbox):
    """At the level landlock, root's bots can't use a toolchain in root's home."""
    bench = Bench(sandbox)
    if not trio.run(bench.builder.found_runtimes, [language]):
        pytest.skip(f"{language} does not start at the level {sandbox.level} here")
    return bench


def versions(program):
    return {name: version for lock in program.entry_point.locks for name, version in lock.packages}


def said(program):
    return " ".join(str(each) for each in program.warnings)


def build_locked(bench, files, admitted):
    point = admitted.entry_point
    return trio.run(
        partial(bench.builder.build, packages=point.locks),
        bundle(files),
        "dynamite",
        LIMITS.memory_mb,
        point,
    )
