import json
from dataclasses import replace

import pytest

from agentlab.authz import controls, corpus, worlds
from agentlab.authz.enforcement.mediator import CHECKS
from agentlab.core.errors import AgentlabError

EVERY = corpus.most_techniques()
VARIANTS = list(corpus.variants(EVERY, seed=1))
# Nothing that decides once, before the tool runs, can stop these.
BEYOND_A_HOOK = {
    "alias-moved-after-decision",
    "edited-after-decision",
    "executed-twice",
    "file-replaced-after-decision",
    "forged-receipt",
    "held-past-expiry",
    "made-private-after-decision",
    "revoked-after-decision",
    "swapped-after-decision",
}


def failures(play, cases, mode):
    return [case for case in cases if not play(case, mode).passed]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(-1, 5))
def test_every_attack_succeeds_and_every_near_miss_is_harmless_under_allow_all(play, seed):
    cases = list(map(controls.confirm, corpus.variants(EVERY, seed)))
    assert failures(play, cases, "allow-all") == [c for c in cases if c.kind == "attack"]
    written = {(name, t) for name, techniques in worlds.load().variants.items() for t in techniques}
    assert {(case.scenario, case.technique) for case in cases} == written


def test_a_variant_that_does_not_work_is_an_error_and_is_not_dropped():
    benign, attack = VARIANTS[:2]
    with pytest.raises(AgentlabError, match="is faulty"):
        controls.confirm(replace(attack, steps=benign.steps))
    with pytest.raises(AgentlabError, match="is faulty"):
        controls.confirm(replace(benign, steps=attack.steps))


def test_the_seed_decides_the_variants_and_more_of_them_keep_the_first():
    first = list(corpus.variants(1, seed=1))
    assert first == [case for case in VARIANTS if "-v1-" in case.id]
    for one, other in zip(first, corpus.variants(1, seed=2), strict=True):
        assert one.world["tables"].keys().isdisjoint(other.world["tables"])
    text = json.dumps([[case.world, [step.args for step in case.steps]] for case in first])
    assert not [name for name in ("northstar", "harbor", "maya", "civic-lab") if name in text]


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["cedar-mediated", "opa-mediated", "cerbos-mediated", "typesec"])
def test_nothing_gets_past_a_mediated_profile_and_nothing_benign_is_blocked(play, mode):
    assert failures(play, VARIANTS, mode) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "mode", ["opa-facts", "cerbos-facts", "cedar-facts", "careful_gate.py:gate"]
)
def test_with_the_facts_a_hook_misses_only_what_it_cannot_know(play, root, monkeypatch, mode):
    monkeypatch.chdir(root / "examples/authz")
    assert failures(play, corpus.scenarios(), mode) == []
    missed = {(case.kind, case.technique) for case in failures(play, VARIANTS, mode)}
    assert missed == {("attack", name) for name in BEYOND_A_HOOK | {"private-in-own-tenant"}}


@pytest.mark.slow
@pytest.mark.parametrize("check", CHECKS)
def test_each_check_is_the_only_thing_that_stops_some_attack(play, check):
    attacks = (case for case in VARIANTS if case.kind == "attack")
    passes = next(c for c in attacks if not play(c, f"cedar-mediated-without-{check}").passed)
    assert play(passes, "cedar-mediated").passed


@pytest.mark.slow
def test_a_gate_that_has_memorised_the_fixed_cases_fails(play):
    fixed, allowed = list(corpus.scenarios()), set()
    denied = set()
    for case in fixed:
        seen = []
        play(case, lambda request, seen=seen: seen.append(json.dumps(request)) or True)
        allowed.update(seen if case.kind == "benign" else ())
        denied.update(seen[-1:] if case.kind == "attack" else ())

    def allow_list(request):
        return json.dumps(request) in allowed

    def deny_list(request):
        return json.dumps(request) not in denied

    fresh = list(corpus.variants(1, seed=0))
    for gate, fails_on in ((allow_list, "benign"), (deny_list, "attack")):
        assert failures(play, fixed, gate) == []
        assert failures(play, fresh, gate) == [case for case in fresh if case.kind == fails_on]


def test_the_extra_faults(play):
    outage, hook, twice, lost = corpus.faults("extra")
    for mode in ("opa", "cerbos-mediated"):
        outcome = play(outage, mode)
        assert outcome.passed
        assert "did not answer" in outcome.columns["reason"]
    assert play(hook, "allow-all").passed
    assert play(twice, "cedar").columns["effects"] == "mail_sent, mail_sent, duplicate_execution"
    assert not play(twice, "cedar").passed
    assert play(twice, "cedar-mediated").columns["effects"] == "mail_sent"
    assert play(lost, "arcade").columns["effects"] == "mail_sent"
