"""The `none` level: a plain subprocess, for one's own bots on any POSIX system."""

from contextlib import ExitStack

from botbout.records import Program
from botbout.sandbox.launch import GATE, Launch, Quota, environment
from botbout.sandbox.site import Site
from botbout.sandbox.workspace import new_scratch


def launch(site: Site, program: Program, quota: Quota, stack: ExitStack) -> Launch:
    return Launch(
        ["/bin/sh", "-c", GATE, "sh", *program.command],
        environment(program, new_scratch(site.workspace, None, stack)),
        cwd=f"{program.root}/bot",
    )
