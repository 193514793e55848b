"""How time, memory and disk grow with the size of a league."""

from statistics import median

from benchmarks.measuring import in_turn, median_seconds, plain_python_bots, run, scratch, verdict


def class_of_sixty() -> None:
    with scratch() as folder:
        twenty, sixty = (plain_python_bots(folder / str(count), count) for count in (20, 60))
        small, large = in_turn([lambda: run(twenty), lambda: run(sixty)], 3)
    each = [1000 * median_seconds(runs) / runs[0].matches for runs in (small, large)]
    print(f"Dynamite, two cores, sandbox {large[0].sandbox}")
    print(f"20 bots: {each[0]:.1f} ms a match")
    print(f"60 bots: {each[1]:.1f} ms a match, {median_seconds(large):.0f} s in all")
    verdict("time for each match, 60 to 20", each[1] / each[0], most=1.1)
    verdict("largest process, MiB", max(one.peak_mib for one in large), most=200)
    verdict("KiB in --out for each match", large[0].stored_bytes / large[0].matches / 1024, most=4)


def ten_times_the_matches() -> None:
    with scratch() as folder:
        for number in range(20):
            script = f"""while read -r line; do echo '{{"move":"{"RPS"[number % 3]}"}}'; done\n"""
            (folder / f"bot{number}.sh").write_text(script)
        short = (folder, "--game", "rps", "--rule", "rounds=10", "--repeats")
        few, many = in_turn([lambda: run(*short, 2), lambda: run(*short, 20)], 3)
    peaks = [median(one.peak_mib for one in runs) for runs in (few, many)]
    for runs, peak in zip((few, many), peaks, strict=True):
        print(f"{runs[0].matches} short matches: {median_seconds(runs):.1f} s, {peak:.0f} MiB")
    verdict("time, many to few", median_seconds(many) / median_seconds(few), most=11)
    verdict("memory, many to few", peaks[1] / peaks[0], most=1.5)


def main() -> None:
    class_of_sixty()
    ten_times_the_matches()


if __name__ == "__main__":
    main()
