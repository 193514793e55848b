"""`botbout doctor`."""

from textwrap import fill

from botbout.cli.flags import Switch, given_settings
from botbout.cli.terminal import print_json, run_quietly, say
from botbout.model.records import Level
from botbout.support.text import one_line


def doctor(
    *, sandbox: Level | None = None, runtime: list[str] | None = None, json: Switch = False
) -> int:
    """Say which sandbox this machine gives, try its guards, and list the runtimes and packages.

    Parameters
    ----------
    sandbox
        Try this level's guards, in place of the strongest's.
    runtime
        NAME=PATH of an interpreter or compiler, as for botbout run. May be repeated.
    json
        Print JSON.
    """
    from botbout.commands.doctor import diagnose

    chosen = given_settings(None, runtime=runtime).get("runtimes", {})
    found = run_quietly(lambda: diagnose(sandbox, chosen))
    if json:
        print_json(found)
        return 0 if found.ok else 1
    say(f"Sandbox: {found.sandbox or 'no level works here'}")
    for each in found.levels:
        say(f"  {each.level:12}{'works' if each.works else f'no: {each.reason}'}")
    if found.sandbox:
        starts = "warm, in a sandbox that is kept." if found.warm_starts else "cold, and so slower."
        say(one_line(f"Matches start {starts} {found.why_cold}".strip()))
        say("\nGuards. A bot tried to:")
        for guard in found.guards:
            verdict = "held" if guard.status == "held" else f"FAILED {guard.detail}"
            say(f"  {guard.attempt:37}{verdict}")
        say("\nRuntimes:")
        for tool in found.runtimes:
            say(f"  {tool.name:9}{tool.path}  ({tool.version})")
            if packages := ", ".join(
                f"{name}=={version}" for name, version in tool.packages.items()
            ):
                say(
                    fill(
                        f"Bots get these packages: {packages}",
                        100,
                        initial_indent=" " * 11,
                        subsequent_indent=" " * 11,
                        break_on_hyphens=False,
                    )
                )
        say("\nPackages that a bot asks for are fetched from:")
        for source in found.packages:
            hosts = ", ".join(source.registries) or f"nowhere: {source.problem}"
            say(f"  {source.language:12}{hosts}")
    if found.advice:
        say(f"\n{found.advice}")
    return 0 if found.ok else 1
