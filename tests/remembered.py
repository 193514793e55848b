"""What each command works out anew, and what is the same all through a run of the tests.

It is most of what a small command costs. A new Python remembers none of it.
"""

import hashlib
import inspect
import os
import pickle
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from functools import partialmethod
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import cyclopts
import jinja2
import sqlalchemy as sa

from botbout.bots.building import installs
from botbout.bots.building.runtime_finder import RuntimeFinder
from botbout.sandbox import Finished, Sandbox
from botbout.store.tables import metadata

kept_in = None  # the folder in use, which forks use too


@contextmanager
def remembered_in(folder):
    """Templates, SQL, the commands' flags, and what this machine's sandbox and runtimes answer."""
    folder = Path(folder)
    machine = _probes(folder), *_runtimes(folder)
    with ExitStack() as stack:
        for each in (*_templates(folder), _statements(), _schema(), *_flags(), *machine):
            stack.enter_context(each)
        stack.enter_context(patch(f"{__name__}.kept_in", str(folder)))
        yield


class _Bytecode(jinja2.FileSystemBytecodeCache):
    """Reads each file once. The checksum is of the template's source."""

    def __init__(self, folder):
        super().__init__(str(folder))
        self._read = {}

    def load_bytecode(self, bucket):
        bucket.code = self._read.get(key := (bucket.key, bucket.checksum))
        if bucket.code is None:
            super().load_bytecode(bucket)
            self._read[key] = bucket.code


def _templates(folder):
    cache = _Bytecode(folder)
    cached = partialmethod(jinja2.Environment.__init__, bytecode_cache=cache)
    yield patch.object(jinja2.Environment, "__init__", cached)
    yield patch.object(jinja2.Environment, "from_string", _from_string)
    if rendering := sys.modules.get("botbout.web.rendering"):  # which has made the site's already
        yield patch.object(rendering._environment, "bytecode_cache", cache)


def _from_string(environment, source):
    """By way of a loader, which alone uses the cache."""
    name = hashlib.sha256(source.encode()).hexdigest()
    return jinja2.DictLoader({name: source}).load(environment, name, environment.make_globals({}))


class _Statements(dict):
    """SQLAlchemy begins each key with the engine's own dialect, and those of SQLite are alike."""

    def get(self, key):
        return super().get(key[1:])

    def __setitem__(self, key, compiled):
        super().__setitem__(key[1:], compiled)


def _statements():
    create, compiled = sa.create_engine, _Statements()

    def create_engine(*arguments, **options):
        engine = create(*arguments, **options)
        if engine.name == "sqlite":
            engine.update_execution_options(compiled_cache=compiled)
        return engine

    return patch.object(sa, "create_engine", create_engine)


def _schema():
    create_all, statements = metadata.create_all, []

    def create_tables(connection):
        if statements and connection.engine.name == "sqlite":
            for each in statements:
                connection.exec_driver_sql(each)
            return
        create_all(connection)
        if connection.engine.name == "sqlite":
            made = "SELECT sql FROM sqlite_master WHERE sql NOT LIKE 'CREATE TABLE sqlite_%'"
            statements[:] = connection.exec_driver_sql(made).scalars().all()

    return patch.object(metadata, "create_all", create_tables)


def _flags():
    assemble, unused = cyclopts.App.assemble_argument_collection, {}
    negatives, known = cyclopts.Argument.negatives.fget, {}

    def assemble_once(app, **options):
        key = inspect.unwrap(app.default_command), *options.items()
        if key not in unused:
            unused[key] = assemble(app, **options)
        # Parsing writes to each argument, and reaches the fields of a group of flags through it.
        arguments = unused[key].copy(reset_tokens=True)
        copies = dict(zip(map(id, unused[key]), arguments, strict=True))
        for each in arguments:
            each.children = type(arguments)(copies[id(child)] for child in each.children)
        return arguments

    def negatives_once(argument):
        parts = argument.parameter, argument.field_info  # kept, so that nothing else gets their ids
        if (key := tuple(map(id, parts))) not in known:
            known[key] = negatives(argument), parts
        return known[key][0]

    yield patch.object(cyclopts.App, "assemble_argument_collection", assemble_once)
    yield patch.object(cyclopts.Argument, "negatives", property(negatives_once))
    # It checks each value again if pydantic is imported, as it never is when a command starts.
    yield patch("cyclopts.argument._argument.sys", SimpleNamespace(modules={}))


def _probes(folder):
    """That a level works. Another PATH or TMPDIR is probed anew, as are the sandbox's tests."""
    run = Sandbox.run

    async def probe_once(sandbox, program, quota, **limits):
        is_under_test = os.getenv("PYTEST_CURRENT_TEST", "").startswith("tests/sandbox/")
        if is_under_test or program.command != ("./probe",):
            return await run(sandbox, program, quota, **limits)
        setting = sandbox.level, sandbox.system_paths, os.getenv("PATH"), tempfile.gettempdir()
        if (works := _file_in(folder, setting)).exists():
            return Finished(0, b"", "")
        finished = await run(sandbox, program, quota, **limits)
        if finished.status == 0:
            works.touch()
        return finished

    return patch.object(Sandbox, "run", probe_once)


def _file_in(folder, question):
    return folder / hashlib.sha256(repr(question).encode()).hexdigest()


def _runtimes(folder):
    """A runtime that a test makes or changes lies in a temporary folder, and is always asked."""
    temporary, ask, run = (tempfile.gettempdir(), folder.parent), installs._ask, RuntimeFinder._run

    def file_for(paths, *question):
        if not any(Path(path).is_relative_to(each) for path in paths for each in temporary):
            return _file_in(folder, (paths, question))
        return None

    def keep(file, answer):
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as new:
            pickle.dump(answer, new)
        os.replace(new.name, file)

    def ask_once(path, arguments):
        file = file_for([path], arguments, os.getenv("PATH"), os.getenv("HOME"))
        if file is None:
            return ask(path, arguments)
        if not file.exists():
            try:
                keep(file, ask(path, arguments))
            except installs.Unusable as error:  # a version manager's shim is slow to fail
                keep(file, error)
        if isinstance(said := pickle.loads(file.read_bytes()), Exception):
            raise said
        return said

    async def run_once(finder, command, folders):
        sandbox = finder._sandbox
        file = file_for([command[0], *folders], command, sandbox.level, sandbox.system_paths)
        if file and file.exists():
            return pickle.loads(file.read_bytes())
        finished = await run(finder, command, folders)
        if file and finished.status == 0:
            keep(file, finished)
        return finished

    return patch.object(installs, "_ask", ask_once), patch.object(RuntimeFinder, "_run", run_once)
