"""Notebooks, their exports, and the files that Git LFS leaves."""

import csv
import tracemalloc

import pytest

from botbout.bots import BotError, describe, pack_upload
from botbout.bots.adapters import running
from botbout.bots.adapters.ipython import Shell
from botbout.bots.packing import magics, notebooks
from botbout.bots.packing.archives import read_archive, write_zip
from botbout.bots.packing.files import USUAL_ROOM
from botbout.bots.packing.notebooks import notebook_code, without_exports
from botbout.model.environments import EntryPoint
from tests.bots.bench import bundle, notebook
from tests.helpers import botbout, write

BOT = "def choose_move(view):\n    return BEST"
POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n"


def code_of(*cells, bot=""):
    return notebook_code("a.ipynb", notebook(*cells).encode(), to_run=True, bot=bot)


def defined_by(source):
    Shell(namespace := {})
    exec(source, namespace)
    return namespace


def printed(lines):
    return [{"output_type": "stream", "name": "stdout", "text": ["won\n"] * lines}]


@pytest.mark.parametrize(
    "cells",
    [
        ["%time BEST = 'P'"],
        ["BEST = %time 'P'"],
        ["%%time\n!ls\nBEST = 'P'"],
        ["#@title Train\n%%capture\n%pip install x\nBEST = 'P'"],
        ["%matplotlib inline\nif True:\n    !pip install \\\n  x\n    BEST = 'P'"],
        ["BEST = 'P'", "%%bash\nBEST=S", "%timeit BEST = 'S'", "len?", "pip install numpy"],
        ["BEST = ('%s'\n%'P')"],
        ['BEST = """\n!P\n"""[2]'],
        ["def f(move):\n    best = %time move\n    return best\nBEST = f('P')", "display(BEST)"],
    ],
)
def test_magics_mean_what_they_mean_in_jupyter(cells):
    assert defined_by(code_of(*cells))["BEST"] == "P"


def test_run_and_cd_and_env_prepare_what_follows(tmp_path, monkeypatch):
    write(tmp_path / "lib/helper.py", "import os\nBEST = os.environ['MOVE']")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MOVE", "S")
    assert defined_by(code_of("%cd /content\n%cd lib\n%env MOVE=P\n%run helper"))["BEST"] == "P"


def test_an_exported_cell_magic_runs_its_body():
    export = """get_ipython().run_cell_magic('capture', '', '!pip install x\\nBEST = "P"\\n')"""
    assert defined_by(export)["BEST"] == "P"


def test_a_cells_lines_keep_their_numbers():
    lines = code_of("%%time\n\n%time 1\nlast").splitlines()
    assert lines.index("last") == 4


@pytest.mark.parametrize(
    ("cells", "best"),
    [
        (["%%writefile submission.py\nBEST = 1", "%%writefile x.py\nBEST = 2", "1 / 0"], 1),
        (
            ["%%writefile a.py\nBEST = 1", f"%%writefile b.py\nBEST = 2\n{BOT}", "%%file c.txt\n3"],
            2,
        ),
        ([f"%%file a.py\nBEST = 1\n{BOT}", f"%%file test_a.py\n{BOT}", "%%file plot.py\n1 / 0"], 1),
        (["%%file /kaggle/working/submission.py\nBEST = 1", "%%file x.py\nBEST = 2"], 1),
        (["%%file a.py\n1 / 0", "%%file a.py\nBEST = 1", "%%file -a a.py\nBEST += 2"], 3),
        (["%%writefile helper.py\nBEST = 1", "BEST = 4", BOT], 4),
        ([f"%%file rival.py\nBEST = 1\n{BOT}", "BEST = 6\nchoose_move = lambda view: BEST"], 6),
        (["%%writefile h.py\nBEST = 1", "BEST, IPlayer = 5, int", "class A(IPlayer): pass"], 5),
    ],
)
def test_the_bot_is_the_file_that_a_notebook_submits(cells, best, monkeypatch):
    monkeypatch.setattr(Shell, "run_cell_magic", lambda *arguments: None)
    game = "highest-card" if "IPlayer" in cells[-1] else "rps"
    bot = describe(bundle({"a.ipynb": notebook(*cells)}), game).written_file
    assert defined_by(code_of(*cells, bot=bot))["BEST"] == best


def test_a_notebook_that_writes_two_bots_is_refused_unless_it_was_admitted_before():
    data = bundle({"a.ipynb": notebook(f"%%file bot.py\n{BOT}", f"%%file rival.py\n{BOT}")})
    with pytest.raises(BotError, match=r"'bot.py', 'rival.py'. 'a.ipynb' writes them"):
        describe(data, "rps")
    recorded = EntryPoint("a.ipynb", "python-function")  # as by a release
    assert describe(data, "rps", recorded).written_file == "rival.py"
    recorded = EntryPoint("a.ipynb", "python-function", "bot.py")
    assert describe(data, "rps", recorded).written_file == "bot.py"


def test_a_notebook_beside_the_files_that_it_wrote_is_one_bot():
    written = {"bot.py": BOT, "plot.py": "print(1)"}
    cells = (f"%%file {name}\n{code}" for name, code in written.items())
    found = describe(bundle({"a.ipynb": notebook(*cells)} | written), "rps")
    assert (found.entry, found.written_file) == ("a.ipynb", "bot.py")


@pytest.mark.sandbox
@pytest.mark.parametrize("last", [BOT, "for line in open(0): json.loads(line)"])
def test_an_error_in_a_match_is_placed_in_its_cell(bench, last):
    fault = bench.fault({"a.ipynb": notebook("A = 1\nB = 2", "", last, "C = 3")})
    line = 2 if last == BOT else 1
    assert f"in a.ipynb, code cell 3, line {line}: NameError" in fault.message
    assert (fault.file, fault.line) == ("a.ipynb", line)
    assert ".ipynb.py" not in fault.stderr


@pytest.mark.parametrize(
    "cell", ["!a\n" * 400 + "# and so on\n" * 5000, "a" * 100_000 + " +?"], ids=["many", "long"]
)
def test_a_cell_that_would_keep_ipython_busy_stays_as_it_is(cell):
    assert cell in code_of(cell)


def test_the_magics_of_such_a_cell_work_all_the_same():
    cell = "%matplotlib inline\nif True:\n    !echo it's $1 \\\n  (\n    MOVE = %time 'P'\n"
    cell += f"W = '{'1' * 10_000}'\nBEST = ('%s'\n%MOVE)\nfiles = !ls"
    code = code_of(cell)
    assert cell in code
    Shell(namespace := {})
    running._run_statements(code, "a.ipynb.py", namespace)
    assert namespace["BEST"] == "P" and "files" not in namespace


def test_ipython_reads_none_of_the_notebooks_that_are_only_looked_at(monkeypatch):
    monkeypatch.delattr(magics, "_Translator")
    files = {f"{number}.ipynb": notebook(f"!echo {number}") for number in range(99)}
    helper = "def play(input):\n    output = input"
    files["ada.ipynb"] = notebook(f"!pip install x\n{helper}\n{BOT}\noutput = 1")
    found = describe(bundle(files), "rps")
    assert (found.entry, found.dialect) == ("ada.ipynb", "python-function")


@pytest.mark.parametrize("other", ["to do:", "W = [" + "1," * 70_000 + "]"], ids=["prose", "data"])
@pytest.mark.parametrize(
    ("cells", "game", "dialect"),
    [
        (["def agent(obs, conf): return 1"], "rps", "kaggle"),
        ([BOT, "print(json.dumps(1))", "input()"], "rps", "python-function"),
        ([BOT, "def make_move(rounds): return choose_move(1)"], "dynamite", "softwire-python"),
    ],
)
def test_a_cell_that_cannot_be_parsed_leaves_the_dialect_as_it_is(cells, game, dialect, other):
    assert describe(bundle({"a.ipynb": notebook(other, *cells)}), game).dialect == dialect


def test_a_bot_is_stored_without_its_saved_output():
    stored = bundle({"a.ipynb": notebook(BOT, outputs=printed(100))})
    assert stored == bundle({"a.ipynb": notebook(BOT)})
    import nbformat  # each of pytest's workers would spend half a second on it

    nbformat.validate(kept := nbformat.reads(read_archive(stored)["a.ipynb"], 4))
    assert [cell.source for cell in kept.cells] == ["# My bot", BOT]


def test_saved_output_is_never_loaded():
    code_of("!warm up")
    data = notebook(BOT, outputs=printed(500_000)).encode()
    tracemalloc.start()
    try:
        assert BOT in notebook_code("a.ipynb", data)
        assert tracemalloc.get_traced_memory()[1] < len(data) / 20
    finally:
        tracemalloc.stop()


def test_a_notebook_is_parsed_once(monkeypatch):
    first = code_of("once = 1")
    monkeypatch.delattr(notebooks, "_cells")
    assert code_of("once = 1") == first


@pytest.mark.parametrize(
    "data",
    [
        notebook(BOT).encode("utf-8-sig"),
        notebook(BOT).encode("utf-16"),
        notebook(BOT, outputs=[float("nan"), "\ud83d"]).encode(),
        notebook(f"# café\n{BOT}").replace("\\u00e9", "é").encode("cp1252"),
    ],
    ids=["BOM", "UTF-16", "NaN", "Windows-1252"],
)
def test_a_notebook_may_be_loosely_written(data):
    assert BOT in notebook_code("a.ipynb", data)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        *(
            (text, "not a Jupyter notebook")
            for text in (
                "{}",
                '{"cells": [{"cell_type": "code", "source": [1]}]}',
                '{"nbformat": 9, "cells": []}',
                '{"nbformat": 3, "cells": []}',
                '{"cells": [], "a": ' + "[" * 100_000,
            )
        ),
        (POINTER.decode(), "Git LFS pointer"),
    ],
    ids=lambda text: text[:30],
)
def test_a_notebook_that_cannot_be_read_is_refused_only_when_it_is_needed(text, words):
    assert_is_stored_but_not_read(text, words)


def assert_is_stored_but_not_read(text, words):
    stored = read_archive(bundle({"a.ipynb": text.encode()}))["a.ipynb"]
    with pytest.raises(BotError, match=words):
        notebook_code("a.ipynb", stored)


@pytest.mark.parametrize(
    ("cells", "size", "words"), [(5000, 1, "5,000 cells"), (1, 17 * 2**20, "16 MiB")]
)
def test_a_notebook_that_is_too_large_is_refused_only_when_it_is_needed(cells, size, words):
    assert_is_stored_but_not_read(notebook(*["1" * size] * cells), f"more than {words}")


def test_too_many_notebooks_are_refused():
    with pytest.raises(BotError, match="more than 100 notebooks"):
        bundle({f"{number}.ipynb": notebook() for number in range(101)})


JUPYTERS = f"""#!/usr/bin/env python
# In[1]:
get_ipython().run_line_magic('matplotlib', 'inline')
BEST = 'P'
# In[2]:
get_ipython().run_cell_magic('time', '', 'print(1)\\n')
{BOT}
"""
COLABS = f'''"""work.ipynb

Made by Colab.
"""
# %matplotlib inline
BEST = 'P'
"""# My bot"""
# %%time
# print(1)
{BOT}
'''


@pytest.mark.parametrize(
    ("script", "left"),
    [(JUPYTERS, []), (COLABS, []), (JUPYTERS.replace("'P'", "'S'"), ["work.py"])],
    ids=["Jupyter", "Colab", "edited since"],
)
def test_a_script_with_a_notebooks_code_is_its_export(script, left):
    work = notebook("%matplotlib inline\nBEST = 'P'", "%%time\nprint(1)", "len?", BOT)
    files = {"work.ipynb": work.encode(), "work.py": script.encode()}
    assert without_exports(list(files), files) == ["work.ipynb", *left]


def test_an_archive_that_is_an_lfs_pointer_is_called_one():
    with pytest.raises(BotError, match=r"'bot\.zip' is a Git LFS pointer.*git lfs pull"):
        pack_upload("bot.zip", POINTER)


@pytest.mark.sandbox
@pytest.mark.parametrize(
    "files",
    [
        {"a.py": JUPYTERS},
        {"a.ipynb": notebook("%%writefile lib.py\nBEST = 'P'", "from lib import BEST", BOT)},
        {
            "a.ipynb": notebook(
                "!pip install x",
                "%%writefile lib.py\nMOVE = 1",
                "%%writefile submission.py\nimport lib\nagent = lambda obs, conf: lib.MOVE",
                "%%writefile rival.py\ndef rival(): return 2",
            )
        },
        {
            "a.ipynb": notebook(
                "%%writefile random.py\ndef rival(): return 2",
                "%%writefile main.py\nimport random\nagent = lambda obs, conf: random.choice([1])",
            )
        },
        {
            "a.ipynb": notebook("%%writefile lib.py\nBEST = 'P'", "from lib import BEST", BOT),
            "lib.py": "BEST = 'S'",
        },
        write_zip(
            {"a.ipynb": notebook("BEST = 'P'", BOT, outputs=printed(9)).encode()}, USUAL_ROOM
        ),
    ],
    ids=[
        "export",
        "writes a helper",
        "Kaggle",
        "writes random.py",
        "rewrites",
        "stored with its output",
    ],
)
def test_it_plays_without_ipython(bench, files):
    assert bench.moves(files, "rps") == "PPPP"


@pytest.mark.sandbox
def test_check_names_each_line_that_failed_however_much_is_printed(bench, tmp_path):
    cells = [
        "BEST = 'P'\nprint('x' * 100_000)",
        "%%time\nif BEST:\n    open('/content/table')",
        "\nto do:",
        "raise SystemExit(2)",
        "import random\n{}[random.random()]",
        "def choose_move(view):\n    print('x' * 100_000)\n    return BEST",
    ]
    result = bench.check(write(tmp_path / "a.ipynb", notebook(*cells)), "rps", {"rounds": 2})
    (step,) = [step for step in result.steps if step.name == "starts"]
    assert (result.ok, step.status) == (True, "warning")
    assert (
        "a.ipynb, code cell 2, line 3, `open('/content/table')`, failed with File" in step.message
    )
    assert "code cell 3, line 2, `to do:`, failed with SyntaxError" in step.message
    assert "code cell 4, line 1" in step.message
    assert "without 4 statements" in step.message and step.message.endswith("; and 1 more.")
    assert (step.file, step.line) == ("a.ipynb", 3)


@pytest.mark.sandbox
def test_grades_and_feedback_name_a_failed_line_and_an_lfs_pointer(tmp_path):
    write(tmp_path / "class/ada.ipynb", notebook("BEST = 'P'\nopen('/content/<b>')", BOT))
    write(tmp_path / "class/bo/bot.py", f"BEST = int(open('weights').read())\n{BOT}")
    write(tmp_path / "class/bo/weights", POINTER.decode())
    rules = ["--game", "rps", "--rule", "rounds=2", "--against", "sample:rock", "--repeats", 1]
    botbout("grade", "class", *rules, cwd=tmp_path)
    with open(tmp_path / "results/grades.csv", encoding="utf-8-sig") as file:
        ada, bo = csv.DictReader(file)
    assert (ada["status"], float(ada["score"]), bo["status"]) == ("warning", 1, "forfeits")
    assert "code cell 1, line 2" in ada["problem"]
    assert "'weights' is a Git LFS pointer" in bo["problem"]
    (page,) = [each.read_text() for each in tmp_path.glob("results/feedback/*ada*.html")]
    assert "code cell 1, line 2" in page
    assert "/content/<b>" not in page


@pytest.mark.sandbox
def test_a_long_or_broken_notebook_does_not_stop_the_check_of_a_class(tmp_path):
    for name in ("ada", "bo", "cy"):
        write(
            tmp_path / f"class/{name}.ipynb", notebook("BEST = 'P'", BOT, outputs=printed(50_000))
        )
    write(tmp_path / "class/di.ipynb", "{")
    said = botbout("check", "class", "--game", "rps", "--rule", "rounds=2", status=1, cwd=tmp_path)
    assert "4 bots" in said.stdout + said.stderr
    assert "'di.ipynb' is not a Jupyter notebook" in said.stdout
