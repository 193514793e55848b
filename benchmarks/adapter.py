"""A makeMove bot that does nothing, beside the same bot on the bare protocol."""

from benchmarks.measuring import in_turn, median_seconds, run, scratch, verdict

_ADAPTED = 'module.exports = { makeMove: () => "R" };\n'
# As lean as Node allows: no streams and no readline, though it does parse its questions.
_BARE = """\
const fs = require("fs"), buffer = Buffer.alloc(4096);
for (let size; (size = fs.readSync(0, buffer)); ) {
  if (JSON.parse(buffer.latin1Slice(0, size)).type !== "end") fs.writeSync(1, '{"move":"R"}\\n');
}
"""
_MATCHES = 40


def main() -> None:
    with scratch() as folder:
        adapted, bare = folder / "adapted.js", folder / "bare.js"
        adapted.write_text(_ADAPTED)
        bare.write_text(_BARE)
        runs = in_turn(
            [
                lambda: run(adapted, adapted, "--repeats", _MATCHES, cores=1),
                lambda: run(bare, bare, "--repeats", _MATCHES, cores=1),
            ],
            5,
        )
    slow, fast = (1000 * median_seconds(each) / _MATCHES for each in runs)
    print(f"1,000 rounds of self-play: adapted {slow:.0f} ms a match, bare {fast:.0f} ms")
    verdict("adapted to bare", slow / fast, most=1.3)


if __name__ == "__main__":
    main()
