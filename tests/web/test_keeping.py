"""How the editor's scripts keep a draft, with no browser."""

import random
from functools import partial
from itertools import chain

import pytest

from botbout.contest import options
from tests.sweeps import slow
from tests.web.windows import MISHAPS, Window, node_for_windows


@pytest.fixture(scope="module")
def node():
    with node_for_windows() as node:
        yield node


@pytest.fixture
def window(node, site):
    return partial(Window, node, site)


@pytest.fixture
def bo(site, ada):
    return site.team_mate(ada, "Bo")


def entered(site, person):
    uploads = site.get(f"/entrants/{person.id}/uploads")
    return [site.ask("GET", f"/uploads/{each['id']}/source", site.token).text for each in uploads]


def test_pasting_over_a_team_mates_line_keeps_both_and_tells_both(site, window, ada, bo):
    site.draft(ada, "start")
    hers, his = window(ada, "hers"), window(bo, "his")
    hers.write("her line")
    his.do("focus")
    assert (his.screen, his.told("rival")[0]["rival"]["author"]) == ("start", "Ada")
    his.write("pasted")
    hers.do("focus")
    assert (hers.screen, hers.told("rival")[0]["rival"]["author"]) == ("her line", "Bo")
    assert site.texts(ada) == [["pasted", "her line", "start"]]
    history = site.get(f"/drafts/{hers.draft}/revisions")
    assert [(each["parent"], each["conflict"]) for each in history[:2]] == [(1, True), (1, True)]


def test_try_and_enter_take_the_text_on_the_screen_whatever_was_saved_since(site, window, ada, bo):
    site.draft(ada, "hers")
    hers, his = window(ada, "hers"), window(bo, "his")
    his.write("his experiment")
    hers.do("try")
    hers.do("enter", "slow")
    hers.do("type", text="typed after the press")
    hers.do("wait")
    assert (entered(site, ada), len(hers.told("answer"))) == (["hers"], 2)
    first = site.get(f"/drafts/{hers.draft}?revision=1")
    assert first["tried"] and first["version"] == 1
    assert len(site.get(f"/entrants/{ada.id}/drafts")) == 1


@pytest.mark.parametrize("mishap", ["cut", "answer lost"])
@pytest.mark.parametrize("is_first", [False, True])
def test_what_a_closed_tab_left_never_displaces_later_work(site, window, ada, mishap, is_first):
    if not is_first:
        site.draft(ada, "start")
    at_school = window(ada, "school")
    at_school.do("type", text="old")
    at_school.do("close", mishap)
    at_school.do("skip", seconds=60)
    window(ada, "home").write("new")
    at_school.do("skip", seconds=60)
    assert at_school.reopened().screen == window(ada, "home").screen == "new"
    assert [*chain(*site.texts(ada))].count("old") == 1


@pytest.mark.parametrize("mishap", [None, "cut"])
@pytest.mark.parametrize("address", ["", "?language=javascript"])
def test_a_reload_opens_what_was_typed_offline(site, window, ada, address, mishap):
    first = window(ada, "school", address=address)
    first.write("one", "answer lost")
    first.write("two", "cut")
    assert first.status == "only here"
    first.do("close", "cut")
    again = window(ada, "school", mishap, address=address)
    assert (again.screen, again.told("leftover")) == ("two", [])
    assert again.status == ("only here" if mishap else "saved")
    for _ in range(2):
        again.do("wait")
    assert (site.texts(ada), again.status) == ([["two", "one"]], "saved")


def test_a_save_whose_answer_is_lost_is_no_conflict_with_itself(site, window, ada):
    hers = window(ada, "hers")
    hers.write("one", "answer lost")
    hers.write("two")
    hers.do("wait", "answer lost")
    hers.do("focus")
    hers.do("wait")
    assert (site.texts(ada), hers.status, hers.told("rival")) == ([["two", "one"]], "saved", [])
    assert not any(each["conflict"] for each in site.get(f"/drafts/{hers.draft}/revisions"))


def test_a_text_that_is_refused_holds_up_no_later_one(site, window, ada):
    hers = window(ada, "hers")
    hers.write("no \0 text")
    assert hers.status == "only here"
    hers.write("mended")
    assert (site.texts(ada), hers.status) == ([["mended"]], "saved")


def test_a_draft_that_was_deleted_elsewhere_is_not_called_saved_until_it_is(site, window, ada):
    hers = window(ada, "hers")
    hers.write(text := "#" * 256 + "mustard")  # where a tar file has its mark
    site.call("DELETE", f"/drafts/{hers.draft}")
    hers.do("focus")
    assert hers.status == "deleted"
    hers.do("try")
    assert (site.texts(ada), hers.status) == ([[text]], "saved")


@pytest.mark.parametrize("mishap", ["cut", "answer lost"])
def test_a_cut_during_enter_ends_in_one_version_and_says_so(site, contest, window, ada, mishap):
    hers = window(ada, "hers")
    hers.write("mine")
    hers.do("enter", None, mishap)
    if mishap == "answer lost":
        site.freeze(contest)
    hers.do("wait", "cut")
    hers.do("wait")
    assert [each["answer"]["version"] for each in hers.told("answer")] == [1]
    assert (entered(site, ada), hers.told("failure")) == (["mine"], [])


def act_at_random(site, chance, window, fresh_text):
    """Gives the window, or the one that took its place."""
    mishaps = chance.choices([None, *MISHAPS], [6, 1, 1, 1, 1], k=3)
    action = chance.choices(
        ["type", "write", "wait", "focus", "try", "enter", "reload", "go back"],
        [3, 6, 4, 1, 1, 1, 2, 1],
    )[0]
    meant = window.screen
    if action == "reload":
        window.do("close", *mishaps)
        return window.reopened(chance.choice([None, None, "cut", "answer lost"]))
    if action == "go back" and window.draft:
        history = site.get(f"/drafts/{window.draft}/revisions")
        earlier = site.get(f"/drafts/{window.draft}?revision={chance.choice(history)['revision']}")
        window.do("goBack", *mishaps, text=earlier["text"], newest=history[0]["revision"])
        return window
    if action in ("type", "write"):
        window.do("type", text=(meant := fresh_text))
    if action not in ("type", "go back"):
        window.do("wait" if action == "write" else action, *mishaps)
    assert window.screen == meant
    return window


@pytest.mark.parametrize(("seed", "steps"), [(1, 50), *(slow(seed, 120) for seed in range(1, 8))])
def test_any_text_that_was_shown_as_saved_is_found_again(
    site, window, ada, bo, seed, steps, monkeypatch
):
    monkeypatch.setattr(options, "UPLOADS_A_MINUTE", 100)
    chance = random.Random(seed)
    if seed % 2:
        site.draft(ada, "start")
    pair = [window(ada, f"hers {ada.id}"), window(bo, f"{'his' if seed % 3 else 'hers'} {ada.id}")]
    every, restarts = set(pair), chance.sample(range(steps), 2)
    for step in range(steps):
        turn = chance.randrange(2)
        if step in restarts:
            site.stop()
            pair[turn].write(f"typed while the site was down, at {step}")
            site.start()
        pair[turn] = act_at_random(site, chance, pair[turn], f"text {step} é")
        every.add(pair[turn])
    for each in pair * 6:
        each.do("wait")

    events = [event for each in every for event in each.events]
    shown_as_saved = {event["screen"] for event in events if event["kind"] == "saved"}
    assert len(shown_as_saved) > 10
    assert shown_as_saved | {each.screen for each in pair} <= set(chain(*site.texts(ada)))
    assert [each.status for each in pair] == ["saved", "saved"]
    for event in events:
        if event["kind"] == "answer" and "version" in event["answer"]:
            source = site.ask("GET", f"/uploads/{event['answer']['id']}/source", site.token)
            assert source.text == event["screen"]
