"""A fault has its cause, place and advice as fields, in the terms of the bot's language."""

import pytest

from botbout.bots.languages import LANGUAGES
from botbout.games.players import Offence
from botbout.games.replies import read_object
from botbout.model.records import Advice
from botbout.referee import crashes, offences
from botbout.referee.clock import Clock, Reading
from botbout.sandbox import Quota
from botbout.support.error_places import place_of_error


def advice_for(name, entry=""):
    language = LANGUAGES[name]
    return Advice(language.log_line, language.tips, language.error_patterns, entry=entry)


def fault_of(offence, language, stderr=""):
    return crashes.advised(offence, stderr, advice_for(language)).as_fault(1)


def traceback(error):
    return f'Traceback (most recent call last):\n  File "/bot/ada.py", line 4, in f\n{error}\n'


@pytest.mark.parametrize(
    ("line", "language", "own", "foreign"),
    [
        (b'Move? {"move": "P"}', "python", "input()", "fprintf"),
        (b'Move? {"move": "P"}', "c", "fprintf(stderr", "input()"),
        (b"{'move': 'P'}", "python", "json.dumps", "JSON.stringify"),
        (b"{'move': 'P'}", "c", '{"move": ...}', "json.dumps"),
        (b"{ move: 'P' }", "javascript", "JSON.stringify", "json.dumps"),
        (b"{ move: 1 }", "python", "json.dumps", "JSON.stringify"),
    ],
)
def test_a_wrong_reply_gets_advice_in_the_bots_language_only(line, language, own, foreign):
    with pytest.raises(Offence) as raised:
        read_object(line)
    fault = fault_of(raised.value, language)
    assert own in fault.hint and foreign not in fault.hint
    assert fault.author_hint == fault.hint


@pytest.mark.parametrize(
    ("language", "own", "foreign"), [("python", "flush=True", "fflush"), ("c", "fflush", "print(")]
)
def test_an_idle_bot_is_told_how_its_language_flushes(language, own, foreign):
    clock = Clock(10, 100, Reading())
    clock.move = 10**7
    idle = offences.timeout(
        "move", clock, starting=False, by_wall_time=False, unread=False, unfinished_line=False
    )
    hint = fault_of(idle, language).hint
    assert own in hint and foreign not in hint


@pytest.mark.parametrize(
    ("language", "entry", "stderr", "cause", "line"),
    [
        ("python", "ada.py", traceback("KeyError: 3"), "KeyError: 3", 4),
        ("python", "ada.py", traceback("SyntaxError: no"), "it has a syntax error: no", 4),
        ("python", "ada.py", traceback("RecursionError"), "it ended with a stack overflow", 4),
        (
            "go",
            "a.go",
            "panic: no\n\ngoroutine 1\n\t/go/panic.go:8\n\t/b/a.go:12\n",
            "panic: no",
            12,
        ),
        ("sh", "a.sh", "./a.sh: 3: x: not found\n", "it ended with status 1 before its reply", 3),
    ],
)
def test_a_crash_has_its_cause_file_and_line(language, entry, stderr, cause, line):
    fault = crashes.crash("status 1", stderr, advice_for(language, entry)).as_fault(1)
    assert (fault.cause, fault.file, fault.line) == (cause, entry, line)


@pytest.mark.parametrize(
    ("language", "report", "cause"),
    [
        ("java", 'Exception in thread "main" java.lang.Error: no', "java.lang.Error: no"),
        ("rust", "thread 'main' panicked at a.rs:3:1:\nno", "no"),
        ("go", "panic: no [recovered]\n\tpanic: again\n\ngoroutine 1 [", "panic: no [recovered]"),
        ("go", "panic: nil\n[signal SIGSEGV]\n\ngoroutine 1 [running]:", "panic: nil"),
        ("cpp", "terminate called recursively", "terminate called recursively"),
    ],
)
def test_a_crash_has_its_cause_after_an_unfinished_line(language, report, cause):
    assert crashes.crash("status 1", f"Thinking...{report}\n", advice_for(language)).cause == cause


def test_a_panic_that_go_only_logged_is_not_the_cause():
    stderr = "panic: no\nrecovered from panic: no\ncannot open book.txt\n"
    go = LANGUAGES["go"]
    advice = Advice(error_patterns=go.error_patterns, uncaught=go.uncaught)
    assert "panic" not in crashes.crash("status 1", stderr, advice).message
    assert crashes.excerpt(stderr, advice) == stderr
    really = f"{stderr}panic: yes\n\ngoroutine 1 [running]:\n"
    assert crashes.crash("status 2", really, advice).cause == "panic: yes"


def test_an_adapter_s_hint_alone_leaves_no_excerpt():
    assert crashes.excerpt("\nbotbout hint: Do so.\n", advice_for("python")) == ""


def test_a_trace_that_java_only_printed_names_no_line():
    java = LANGUAGES["java"]
    advice = Advice(error_patterns=java.error_patterns, entry="A.java", uncaught=java.uncaught)
    trace = "java.lang.Error: no\n\tat A.main(A.java:5)\n"
    assert crashes.crash("status 1", trace, advice).line is None
    assert crashes.crash("status 1", f'Exception in thread "main" {trace}', advice).line == 5


def test_a_syntax_error_may_be_a_bracket_further_up():
    assert "missing bracket" in crash(traceback("SyntaxError: no")).hint


def crash(stderr):
    return fault_of(crashes.crash("status 1", stderr, advice_for("python")), "python", stderr)


@pytest.mark.parametrize(
    ("fault", "flag"),
    [
        (crash(traceback("ModuleNotFoundError: No module named 'x'")), "--runtime python="),
        (crash("FATAL ERROR: JavaScript heap out of memory"), "--memory-mb"),
        (crash("botbout hint: Too long.\nbotbout hint for the operator: Give --rule."), "--rule"),
        (offences.over_quota("memory", Quota()).as_fault(1), "--memory-mb"),
    ],
)
def test_a_flag_is_in_the_operators_hint_and_not_in_the_authors(fault, flag):
    assert flag in fault.hint
    assert fault.author_hint
    assert "--" not in fault.author_hint + fault.message + fault.stderr


def test_a_line_of_another_file_or_of_a_warning_is_not_the_errors():
    log = "lib_a.c:1:1: error: x\na.c:2:1: warning: y\nwarning: z\n --> a.c:3:1\na.c:4:1: error: w"
    assert place_of_error(log, ["a.c"]) == ("a.c", 4)
    assert place_of_error(log, ["b.c"]) == ("", None)


def test_a_file_with_spaces_in_its_name_is_found():
    assert place_of_error("./src/bot (1).c:7:2: error: x", ["src/bot (1).c"]) == ("bot (1).c", 7)
