"""The lab, driven through its widgets."""

import shlex
import sys
import time
from pathlib import Path
from unittest.mock import patch

import pytest
from report.tools import agentlab, text_of
from support.priced import Numbers, priced

import agentlab as al
from agentlab.core import registry

pytestmark = pytest.mark.slow


def planned(results):
    return [[r[k] for k in ("task_id", "agent", "mode", "trial", "seed")] for r in results.records]


@pytest.mark.parametrize("suite", ["capability", "authz", "vimgolf"])
def test_the_python_and_the_command_repeat_the_selection(suite):
    lab = al.widgets.lab()
    form = lab.form
    form.suite.value, form.seed.value = suite, 3
    if suite == "authz":
        form.modes.chosen, form.variants.value = ["deny-all"], 1
    else:
        form.agents.chosen, form.trials.value = ["noop"], 2
        form.ids.value = "001" if suite == "capability" else "transpose"
    said = text_of(lab.code.value)
    lab.run_button.click()
    expected, selection = planned(lab.wait()), form.selection()
    assert f"This is {len(expected)} trials" in said
    assert "Finished" in lab.status.value
    assert "<img" in lab.view.value
    assert selection.command() in text_of(lab.code.value)
    names = {"al": al}
    exec(selection.python(), names)
    agentlab(*shlex.split(selection.command())[1:], "--out", "again")
    assert planned(names["results"]) == planned(al.load("again")) == expected


@pytest.mark.filterwarnings("ignore:The run was interrupted")
def test_stop_keeps_what_finished_and_resume_does_the_rest():
    def slow(task):
        time.sleep(0.5)
        return "ZZ"

    lab = al.widgets.lab("vimgolf", [slow])
    lab.form.ids.value, lab.form.trials.value = "transpose", 30
    assert 'agents={"slow": slow}' in text_of(lab.code.value)
    lab.run()
    while not lab.progress.value and lab.run_button.disabled:
        time.sleep(0.01)
    lab.stop_button.click()
    stopped = lab.wait()
    assert set(stopped.trials["status"]) == {"scored", "pending"}
    assert "partial run" in lab.view.value
    assert lab.resume_button.layout.display is None
    lab.resume_button.click()
    assert lab.wait().path == stopped.path
    assert set(lab.results.trials["status"]) == {"scored"}
    assert lab.results.runs[0].run_id == lab.results.path.name
    assert lab.resume_button.layout.display == "none"


def test_a_pilot_shows_the_cost_and_extend_adds_what_is_selected():
    lab = al.widgets.lab(Numbers(count=7), [priced("paid", 0.5)])
    assert lab.extend_button.layout.display == "none"
    lab.pilot_button.click()
    path = lab.wait().path
    assert "remaining trials: $1.00" in text_of(lab.status.value)
    lab.resume_button.click()
    assert "Finished" in (lab.wait() and lab.status.value)
    lab.form.agents.chosen, lab.form.count.value, lab.form.trials.value = ["paid", "noop"], 8, 2
    lab.form.seed.value = 1
    lab.extend_button.click()
    assert len(lab.wait().records) == 7
    assert "Not run An extension keeps the run's seed: 0" in text_of(lab.status.value)
    lab.form.seed.value = 0
    lab.extend_button.click()
    assert lab.wait().path == path
    assert list(lab.results.trials["status"]) == ["scored"] * 32
    assert (path / "trials.jsonl").read_text().count("\n") == 32


def test_the_trials_are_counted_before_the_run():
    Path("agents.yaml").write_text("study: {command: 'true', grid: {model: [a, b, c]}}")
    lab = al.widgets.lab(Numbers(count=7))
    lab.form.agents.chosen, lab.form.trials.value = ["noop"], 2
    lab.form.other_agent.value = "study"
    assert "This is 56 trials: 7 tasks, 4 agents, 2 times each." in text_of(lab.code.value)
    lab.form.count.value, lab.form.stress.value = 1, "stall"
    assert "This is 14 trials: 1 task," in text_of(lab.code.value)
    lab.form.suite.value, lab.form.stress.value, lab.form.other_agent.value = "authz", None, ""
    lab.form.agents.chosen, lab.form.modes.chosen = ["careful"], ["deny-all"]
    live = al.authz.suite(["deny-all"], live=True)
    assert f"This is {2 * len(live.tasks())} trials" in text_of(lab.code.value)
    lab.form.suite.value = "vimgolf"
    lab.form.ids.value = "transpos"
    assert "The trials can't be counted" in text_of(lab.code.value)
    assert not Path("runs").exists()


def test_a_mistake_is_shown_and_makes_no_run():
    lab = al.widgets.lab()
    lab.form.other_agent.value = "orcale"
    lab.run()
    assert lab.wait() is None
    assert "Did you mean 'oracle'?" in text_of(lab.status.value)
    assert not lab.run_button.disabled
    assert not Path("runs").exists()


def test_a_mode_that_cannot_run_says_why(monkeypatch):
    monkeypatch.setenv("PATH", "/nonexistent")
    lab = al.widgets.lab("vimgolf")
    assert all(box.disabled for box in lab.form.modes.boxes.values())
    assert "Vim is not installed" in lab.form.modes.children[-1].value
    assert "Choose at least one mode" in lab.code.value


def test_live_agents_and_the_scripted_matrix_exclude_each_other():
    form = al.widgets.lab("authz").form
    form.agents.boxes["gullible"].value = True
    assert form.agents.chosen == ["gullible"]
    assert "--framework" not in form.selection().command()
    form.agents.boxes["scripted"].value = True
    assert form.agents.chosen == ["scripted"]


def test_clearing_the_tasks_brings_back_the_dimensions():
    lab = al.widgets.lab()
    lab.form.ids.value = "1"
    lab.form.ids.value = "101"
    assert "This is 2 trials" in text_of(lab.code.value)
    lab.form.ids.value = ""
    assert lab.form.dimensions.chosen == ["memory"]
    assert "This is 10 trials" in text_of(lab.code.value)


def test_every_registered_suite_is_offered_and_every_check_box_is_explained():
    form = al.widgets.lab().form
    assert [name for _, name in form.suite.options] == list(registry.suites())
    for name in registry.suites():
        form.suite.value = name
        assert form.suite.value == name
        boxes = form.agents.boxes | (form.modes.boxes if len(form.modes.boxes) > 1 else {})
        assert [label for label, box in boxes.items() if not box.tooltip] == []
    assert all(form.suite.tooltips)


def test_the_form_of_the_ladders():
    lab = al.widgets.lab("ladders")
    assert len(lab.form.dimensions.chosen) == 1
    assert "oracle@5" not in lab.form.agents.boxes
    lab.form.families.value, lab.form.levels.value = "stack-yard", "1-3"
    assert "This is 6 trials: 3 tasks, 2 agents." in text_of(lab.code.value)
    lab.form.adaptive.value = True
    said = text_of(lab.code.value)
    assert "--families stack-yard --levels 1-3 --adaptive" in said
    assert "This is at most 6 trials" in said


def test_an_agent_that_crashes_at_once_is_no_green_run():
    lab = al.widgets.lab(Numbers(count=1), "noop")
    lab.form.agents.chosen = []
    lab.form.other_agent.value = f"{sys.executable} -c 'import nosuchmodule'"
    with patch.object(Numbers, "run_trial", says_yes):
        for _ in range(2):
            lab.run()
            lab.wait()
            said = text_of(lab.status.value)
            assert said.startswith("Finished with warnings")
            assert "No module named 'nosuchmodule'" in said
            assert lab.progress.bar_style == "warning"


def says_yes(_, trial):
    right = trial.ask("Say yes.").text == "yes"
    return al.Outcome(al.Status.SCORED, 100 * right, right)
