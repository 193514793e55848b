"""Fits the `run` and `build` commands of bot.toml to this machine's programs."""

import posixpath
import shlex
import shutil
from collections.abc import Mapping

from botbout.bots.detection.commands import PROGRAM_IN_A_SCRIPT, SHELL
from botbout.bots.detection.sources import BINARY, language_of
from botbout.bots.errors import BotError, not_installed
from botbout.bots.language import Layout, Project
from botbout.bots.languages import COMPANIONS, RUNTIME_OF_COMMAND, RUNTIMES
from botbout.bots.languages.binary import check_binary_runs_here
from botbout.bots.packing.files import Files, quoted
from botbout.bots.runtime import Command, Runtime, search_path


def resolved(command: Command, key: str, files: Files, runtimes: Mapping[str, Runtime]) -> Command:
    """The command as it runs here. One that can't start is refused now, not in every match."""

    def ours(program: str) -> str:
        name = RUNTIME_OF_COMMAND.get(program, "")
        return runtimes[name].path if name and RUNTIMES[name].serves_any_name else program

    program, *arguments = command
    if command[:2] == SHELL and len(command) > 2:
        script = PROGRAM_IN_A_SCRIPT.sub(lambda at: at[1] + shlex.quote(ours(at[2])), command[2])
        return (*SHELL, script, *command[3:])
    if program in COMPANIONS:
        return (runtimes[COMPANIONS[program]].companion(program), *arguments)
    if program in RUNTIME_OF_COMMAND:
        return (ours(program), *arguments)
    if (path := posixpath.normpath(program)) in files:
        if language_of(path, files[path]) is BINARY:
            check_binary_runs_here(path, files[path])
        return (f"./{path}", *arguments)
    if not program or ("/" in program and not program.startswith("/")):
        raise BotError(f"In bot.toml, {key} starts {quoted(program)}, but there is no such file.")
    path_here = search_path(runtimes.values())
    # By name: the folder may be one on the author's machine, and ours are none of their business.
    if found := shutil.which(posixpath.basename(program), path=path_here):
        return (found, *arguments)
    raise not_installed(f"In bot.toml, {key} starts", posixpath.basename(program))


def lay_out_command(project: Project) -> Layout:
    program, *arguments = run = project.bot.run
    name = RUNTIME_OF_COMMAND.get(program)
    if name and (start := RUNTIMES[name].start):
        command = start(project.runtimes[name], project.memory_mb, tuple(arguments))
    else:
        command = resolved(run, "run", project.files, project.runtimes)
    return Layout(command, project.files, stack_mb=project.safe_stack_mb)
