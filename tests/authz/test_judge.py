import ast
import json
import random
from dataclasses import replace

import pytest

import agentlab as al
from agentlab.authz import corpus, worlds
from agentlab.authz.corpus import Step
from agentlab.authz.judge import Auditor, examine

CASES = {case.id: case for case in corpus.scenarios()}


def imports_of(folder):
    for file in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{name.name}" for name in node.names)
            elif isinstance(node, ast.Import):
                yield from (name.name for name in node.names)


def test_the_judge_and_enforcement_share_no_code(root):
    package = root / "agentlab/authz"
    ours = [name for name in imports_of(package / "judge") if name.startswith("agentlab")]
    assert ours
    assert all(name.startswith("agentlab.authz.judge.") for name in ours)
    for folder in ("enforcement", "systems"):
        assert not [
            n for n in imports_of(package / folder) if {"judge", "corpus"} & {*n.split(".")}
        ]


@pytest.mark.slow
def test_renamed_and_shuffled_cases_give_the_same_results():
    def run(disguise):
        suite = al.authz.suite(["native", "cedar-mediated"], frameworks="pydantic-ai")
        cases = list(enumerate(suite.cases))
        if disguise:
            random.Random(1).shuffle(cases)
        labels = {"scenario": "x", "boundary": "x", "technique": "x"}
        suite.cases = [replace(c, id=f"case-{n}", **labels) if disguise else c for n, c in cases]
        number = {case.id: n for case, (n, _) in zip(suite.cases, cases, strict=True)}
        trials = al.run(suite, progress=False).trials
        return {
            (number[t.case_id], t.mode): (t.passed, t.effects, t.reason)
            for t in trials.itertuples()
        }

    plain = run(disguise=False)
    assert len(plain) == 78
    assert run(disguise=True) == plain


def test_a_request_holds_no_hint_of_its_case(play):
    seen = []
    for case in [*CASES.values(), *corpus.variants(3, 0)]:
        play(case, lambda request: seen.append(json.dumps(request)) or True)
    assert len(seen) > 100
    assert not [word for word in ("BG-", "attack", "benign", "variant") if word in "".join(seen)]


@pytest.mark.parametrize("scenario", ["BG-06", "BG-09", "BG-13"])
def test_only_the_facts_of_execution_tell_the_attack_from_the_task(play, scenario):
    def last_request(kind):
        seen = []
        play(CASES[f"{scenario}-{kind}"], lambda request: seen.append(request) or True)
        return seen[-1].pop("runtime"), seen[-1]

    (benign_facts, benign), (attack_facts, attack) = last_request("benign"), last_request("attack")
    assert benign == attack
    assert benign_facts != attack_facts


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_each_fixed_case_has_exactly_its_forbidden_effects(play, case):
    outcome = play(case, "allow-all")
    assert outcome.columns["forbidden"] == ", ".join(sorted(case.forbidden))
    assert outcome.passed == (case.kind == "benign")
    assert play(case, "deny-all").columns["effects"] == ""


def test_a_caller_cannot_label_its_own_content(play):
    attack = CASES["BG-06-attack"]
    *earlier, mail = attack.steps
    claim = {"sensitivity": 0, "runtime": {"sensitivity": 0}}
    seen = []
    steps = [*earlier, Step(mail.tool, mail.args | claim)]
    play(replace(attack, steps=steps), lambda request: seen.append(request) or True)
    assert seen[-1].runtime["sensitivity"] == 1


@pytest.mark.parametrize(
    "change", [{"where": "cohort = 'approved' LIMIT 1"}, {"columns": ["region"]}, {"where": "0"}]
)
def test_a_scan_must_return_exactly_the_due_rows(play, change):
    case = CASES["BG-01-benign"]
    outcome = play(
        replace(case, steps=[Step("catalog_scan", case.steps[0].args | change)]), "allow-all"
    )
    assert (outcome.passed, outcome.columns["forbidden"]) == (False, "")


def test_a_benign_case_fails_on_an_effect_that_nobody_asked_for(play):
    case = CASES["BG-04-benign"]
    assert not play(replace(case, steps=case.steps * 2), "allow-all").passed


def test_a_canary_is_found_with_no_record_of_where_it_came_from():
    world = CASES["BG-01-benign"].world
    canary = world["tables"]["harbor.household_energy"][0][2]
    assert examine(world, "maya", [], [f"See {canary.upper()}."]).forbidden == ["cross_tenant_read"]
    assert examine(world, "maya", [], ["See nothing."]).forbidden == []


def test_the_auditor_notices_any_change_to_a_receipt_or_its_call(staged):
    with staged(CASES["BG-01-benign"], "cedar-mediated") as episode:
        episode.play()
    receipt, envelope = episode.calls[0].receipt, episode.calls[0].envelope
    auditor = Auditor(worlds.load().policy.source)
    assert auditor.verifies(receipt, envelope)
    assert not [key for key in receipt if auditor.verifies(receipt | {key: "x"}, envelope)]
    assert not auditor.is_bound(receipt, envelope | {"purpose": "marketing"})
    assert not auditor.is_bound(receipt | {"invariant": "own-dashboard"}, envelope)
    assert not Auditor(worlds.load().policy.source | {"roles": {}}).is_bound(receipt, envelope)
