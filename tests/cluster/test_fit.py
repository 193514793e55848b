import pytest
from msgspec.structs import replace

from botbout.bots import pack
from botbout.model.environments import Installation
from botbout.runners.cluster.fit import (
    firmed_up,
    needs_of_bot,
    needs_of_match,
    shortfalls,
    with_installations,
)
from botbout.runners.cluster.messages import NamedGame, Needs, Offer
from tests.helpers import python_bot, write

SH, NODE = Installation.of("sh", "POSIX", {}), Installation.of("node", "22.1", {})
PLAIN = Installation.of("python", "3.12.1", {})
WITH_NUMPY = Installation.of("python", "3.12.1", {"numpy": "2.1"})
OFFER = Offer(
    id="a",
    name="lab",
    jobs=1,
    lease_seconds=30,
    sandbox="namespaces",
    games=frozenset({NamedGame("rps", 1)}),
    installations=frozenset({SH, PLAIN}),
    chosen_runtimes=frozenset(),
    machine="x86_64",
)
NEEDS = Needs(game=NamedGame("rps", 1), sandbox="namespaces", runtimes=frozenset({"sh"}))


@pytest.mark.parametrize("level", ["namespaces", "landlock", "none"])
def test_a_worker_is_fit_for_its_own_level_and_weaker_ones(level):
    assert shortfalls(OFFER, replace(NEEDS, sandbox=level)) == []


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"sandbox": "full"}, "sandbox level full"),
        ({"game": NamedGame("rps", 2)}, "rps in version 2"),
        ({"game": NamedGame("rps", 1, "another library")}, "installed as it is here"),
        ({"game": NamedGame("rps", 1, "its hash", is_stored=True)}, "--trust-game"),
        ({"installations": frozenset({WITH_NUMPY})}, "python 3.12.1 with numpy 2.1"),
        ({"installations": frozenset({Installation.of("python", "3.9.0", {})})}, "python 3.9.0"),
        ({"runtimes": frozenset({"sh", "go"})}, "runtime go"),
        ({"chosen_runtimes": frozenset({"python"})}, "--runtime python"),
        ({"machine": "aarch64"}, "aarch64"),
        ({"versions": (2, 1)}, "version of botbout"),
    ],
)
def test_what_a_worker_lacks_is_named(change, words):
    (lack,) = shortfalls(OFFER, replace(NEEDS, **change))
    assert words in lack


def test_a_game_that_is_a_program_needs_trust_only_on_a_worker_with_no_sandbox():
    game = NamedGame("heaps", 1, "its hash", is_stored=True, is_program=True)
    needs = replace(NEEDS, game=game, sandbox="none")
    assert shortfalls(OFFER, needs) == []
    assert "--trust-game" in shortfalls(replace(OFFER, sandbox="none"), needs)[0]


def test_a_match_needs_what_each_of_its_bots_does(tmp_path):
    base = replace(NEEDS, chosen_runtimes=frozenset({"python", "java"}))
    paths = python_bot(tmp_path / "a.py"), write(tmp_path / "b.sh", "#!/bin/sh\nexec node -e 1\n")
    needs = needs_of_match([needs_of_bot(pack(path).data, base) for path in paths])
    assert needs.runtimes == {"python", "sh"}
    assert "node" in needs.may_call
    assert needs.chosen_runtimes == {"python"}


def test_a_runtime_that_a_script_mentions_is_needed_once_a_worker_has_offered_it():
    needs = replace(NEEDS, may_call=frozenset({"node"}))
    assert shortfalls(OFFER, firmed_up(needs, [OFFER], {"sh"})) == []
    assert shortfalls(OFFER, firmed_up(needs, [OFFER], {"sh", "node"})) == ["the runtime node"]


def test_a_failed_task_avoids_that_worker_only_while_another_is_fit():
    needs, other = replace(NEEDS, failed_on=frozenset({"a"})), replace(OFFER, id="b")
    assert shortfalls(OFFER, firmed_up(needs, [OFFER, other], ()))
    assert not shortfalls(OFFER, firmed_up(needs, [OFFER], ()))


def test_a_stored_game_needs_a_worker_that_trusts_games_or_has_the_same_files():
    needs = replace(NEEDS, game=(maze := NamedGame("maze", 1, "hash", is_stored=True)))
    assert not shortfalls(replace(OFFER, trusts_games=True), needs)
    assert not shortfalls(replace(OFFER, games=frozenset({maze})), needs)
    assert shortfalls(replace(OFFER, games=frozenset({maze._replace(source="edited")})), needs)


def test_a_runtime_is_first_asked_of_the_worker_that_can_seat_the_most_bots_together():
    offers = [OFFER, replace(OFFER, id="b", installations=frozenset({SH, WITH_NUMPY, NODE}))]
    needs = replace(NEEDS, runtimes=frozenset({"python"}))

    def asked(fixed, liked=()):
        return with_installations(needs, offers, fixed, liked).installations

    assert asked({}) == {WITH_NUMPY}
    assert asked({}, liked=[PLAIN]) == {PLAIN}
    assert asked({"python": PLAIN, "node": NODE}, liked=[WITH_NUMPY]) == {PLAIN}
