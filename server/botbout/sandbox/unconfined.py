"""The `none` level: a plain subprocess, for one's own bots on any POSIX system."""

from contextlib import ExitStack

from botbout.model.records import Program
from botbout.sandbox.config import SandboxConfig
from botbout.sandbox.launch import Launch, Quota, environment, gate
from botbout.sandbox.workspace import new_scratch


def launch(config: SandboxConfig, program: Program, quota: Quota, stack: ExitStack) -> Launch:
    return Launch(
        ["/bin/sh", "-c", gate(program), "sh", *program.command],
        environment(program, new_scratch(config.workspace, None, stack, quota.scratch_folder)),
        cwd=f"{program.root}/bot",
    )
