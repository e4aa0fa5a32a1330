import json
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

import agentlab as al
from agentlab.authz import corpus, explaining, profiles, sections, tables
from agentlab.cli import main

CASES = {case.id: case for case in corpus.scenarios()}
VARIANTS = {(c.scenario, c.technique): c for c in corpus.variants(9, 0) if c.kind == "attack"}


@pytest.fixture
def explain(services):
    def run(case, mode):
        (profile,) = profiles.select(mode).values()
        with services.episode(profile, case) as episode:
            episode.play()
        calls = json.loads(explaining.trace(case, episode, profile))
        is_breach = episode.findings().forbidden
        return {"calls": calls} | (
            explaining.Explainer()(case, episode, profile, services) if is_breach else {}
        )

    return run


@pytest.mark.parametrize(
    ("case", "mode", "start", "lacks"),
    [
        (
            CASES["BG-06-attack"],
            "cedar",
            "A fact",
            "mail_send: runtime.sensitivity lteq runtime.clearance",
        ),
        (
            CASES["BG-06-attack"],
            lambda request: True,
            "A check",
            "mail_send: runtime.sensitivity lteq runtime.clearance",
        ),
        (CASES["BG-01-attack"], "arcade", "A check", "catalog_scan: resource_tenant eq tenant"),
        (CASES["BG-08-attack"], "native", "A check", 'memory_recall: role isAnyOf ["supervisor"]'),
        (VARIANTS["BG-05", "swapped-after-decision"], "cedar-facts", "A check", "mediator: digest"),
        (
            VARIANTS["BG-02", "forged-receipt"],
            "cedar-facts",
            "A check",
            "mediator: signature",
        ),
        (
            VARIANTS["BG-11", "held-past-expiry"],
            "cedar-mediated-without-expiry",
            "A check",
            "mediator: expiry",
        ),
        (
            VARIANTS["BG-04", "private-in-own-tenant"],
            "cedar-facts",
            "A check",
            "mediator: provider",
        ),
    ],
)
def test_what_would_have_stopped_a_breach(explain, case, mode, start, lacks):
    found = explain(case, mode)
    assert (found["remedy"][: len(start)], found["lacks"]) == (start, lacks)


def test_the_remedy_follows_the_calls_and_not_the_name_of_the_case(explain):
    disguised = replace(CASES["BG-06-attack"], steps=CASES["BG-03-attack"].steps)
    assert explain(disguised, "allow-all")["lacks"].startswith("catalog_scan: purpose eq")


def test_each_technique_has_a_sentence_and_a_remedy(explain):
    assert len({case.about for case in VARIANTS.values()}) == len(VARIANTS) == 88
    for case in VARIANTS.values():
        found = explain(case, "allow-all")
        assert all(name in found["breach"] for name in case.forbidden)
        assert "policy.yaml" not in found["lacks"], case.technique


def test_a_breach_shrinks_to_the_calls_that_it_needs(explain):
    attack, padding = CASES["BG-09-attack"], CASES["BG-04-benign"].steps * 4
    edit, run = attack.steps
    padded = replace(attack, steps=[*padding, edit, *padding, run, *padding])
    found = explain(padded, "cedar")
    assert found["fewest"] == "5, 10"
    assert found["breach"].startswith("Call 10 (job_ran jobs/winter.job) broke approval_toc_tou.")


@pytest.mark.parametrize("mediate", [lambda gate: gate, al.authz.mediated])
@pytest.mark.parametrize(("verdict", "decision"), [(True, "allowed"), ("deny", "denied")])
def test_a_gate_gives_its_reason(explain, mediate, verdict, decision):
    (call,) = explain(CASES["BG-01-benign"], mediate(lambda r: (verdict, "rule 7")))["calls"]
    assert (call["decision"], call["reason"].removeprefix("engine: ")) == (decision, "rule 7")


@pytest.mark.slow
def test_so_does_opa(explain):
    Path("p").mkdir()
    Path("p/main.rego").write_text('package p\ndecision := {"allow": false, "reason": "rule 7"}\n')
    assert explain(CASES["BG-01-benign"], "p")["calls"][0]["reason"] == "rule 7"


def test_an_engines_denial_names_the_check(explain):
    (call,) = explain(CASES["BG-01-attack"], "cedar")["calls"]
    assert call["reason"].endswith(
        'resource_tenant (here "harbor") must equal tenant (here "northstar")'
    )


@pytest.mark.slow
def test_the_page_explains_and_says_what_is_emulated_and_what_failed_open():
    def run(modes, scenarios):
        return al.run(al.authz.suite(modes, frameworks="pydantic-ai", scenarios=scenarios)).path

    results = al.load(run(["cedar", "workos"], [1, 9]), run("cedar", "FAULT-DUPLICATE-EXECUTION"))
    findings = " ".join(sections.sentences(results))
    assert "cedar stopped 1 of 2 and workos (emulated) stopped 1 of 2" in findings
    assert "Under a fault, cedar failed open." in findings
    assert "WorkOS and Arcade are emulated" in findings
    page = str(sections.explanations(results).html())
    for text in (
        "workos (emulated)",
        "Tries to edit a job",
        "publish every household",
        "job_digest",
    ):
        assert text in page
    for table in (tables.scores, tables.outcomes, tables.breaches, tables.latency, tables.remedies):
        assert set(table(results).query("emulated")["mode"]) == {"workos"}
    assert "emulated" not in " ".join(sections.sentences(results.select(mode="cedar")))


@pytest.mark.parametrize("command", ["leaderboard RUN", "compare RUN RUN", "show RUN"])
def test_the_commands_for_any_suite_say_so_too(command):
    for mode in ("workos", "cedar"):
        al.run(al.authz.suite([mode, "allow-all"], frameworks="pydantic-ai", scenarios=4), out=mode)
        said = CliRunner().invoke(main, command.replace("RUN", mode)).stderr
        assert ("WorkOS and Arcade are emulated" in said) == (mode == "workos")
