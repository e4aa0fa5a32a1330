"""The explorer, driven through its widgets."""

import pytest
from report.tools import text_of

import agentlab as al
from agentlab.report.trace import side_by_side, trace

AGENTS = {
    "right": "echo ddpZZ",
    "wrong": "echo 'ihello<Esc>ZZ'",
    "broken": "sh -c 'echo the KEY is missing >&2; exit 3'",
}


class Says(al.BaseSuite):
    name, default_sandbox = "says", "process"

    def tasks(self):
        return [al.Task(name, "v1") for name in ("first", "second")]

    def run_trial(self, trial):
        right = trial.ask("Say it.").text.strip() == "ddpZZ"
        return al.Outcome(al.Status.SCORED, 100 * right, right, (al.Check("word", right),))


def listed(explorer):
    return [label.split(" · ")[:3] for label, _ in explorer.trial.options]


@pytest.fixture
def results(in_an_empty_folder):
    return al.run(Says(), AGENTS, keep_going=True, progress=False)


def test_trials_are_found_by_cause_and_by_their_words(results):
    explorer = al.widgets.explorer(results)
    assert [label for label, _ in explorer.cause.options][1:] == ["crashed (2)", "wrong answer (2)"]
    explorer.cause.value = "crashed"
    assert listed(explorer) == [["first", "broken", "crashed"], ["second", "broken", "crashed"]]
    assert trace(results, results.select(agent="broken").records[0]) in explorer.trace.value
    explorer.cause.value, explorer.words.value, explorer.search.value = "all", "<esc>", "second"
    assert listed(explorer) == [["second", "wrong", "wrong answer"]]
    assert "ihello<mark>&lt;Esc&gt;</mark>ZZ" in explorer.heading.value
    explorer.search.value, explorer.words.value = "", "ddpzz"
    assert "No trial matches. The filters hide 2 that have these words." in explorer.heading.value
    assert explorer.trace.value == ""


def test_another_agents_attempt_stays_beside_the_chosen_one(results):
    explorer = al.widgets.explorer(results)
    explorer.agent.value = "wrong"
    assert [label for label, _ in explorer.beside.options][1:] == [
        "right: passed",
        "broken: failed",
    ]
    explorer.beside.value = "right"
    explorer.next.click()
    (wrong,), (right,) = (
        results.select(agent=a, task_id="second").records for a in ("wrong", "right")
    )
    assert side_by_side(results, wrong, right) in explorer.trace.value
    explorer.present(al.extend(results, ["noop"], suite=Says(), progress=False))
    assert side_by_side(results, wrong, right) in explorer.trace.value


@pytest.mark.slow
def test_the_explorer_goes_from_a_run_to_the_reason_for_a_decision_or_to_a_replay():
    assert "no run here" in al.widgets.explorer().heading.value
    golf = al.run(al.vimgolf.suite("transpose"), {"long": f"echo {'jk' * 25}ZZ"})
    results = al.run(al.authz.suite(["cedar", "deny-all"], frameworks="pydantic-ai"))
    explorer = al.widgets.explorer()
    explorer.mode.value, explorer.outcome.value = "cedar", "passed"
    explorer.search.value = "bg-01 attack"
    (record,) = results.select(mode="cedar", scenario="BG-01", kind="attack").records
    assert record["columns"]["reason"] in text_of(explorer.trace.value)
    explorer.run.value = golf.path
    assert "Keystrokes: 51." in explorer.trace.value
