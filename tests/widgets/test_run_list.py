"""What the lab does with runs that it did not start."""

import subprocess
import threading
import time
from pathlib import Path

import pytest
from report.tools import text_of
from support import pages
from support.folders import AGENTLAB
from support.priced import Numbers, priced

import agentlab as al
from agentlab.agents import FunctionAgent
from agentlab.runner.stopping import ask_to_stop


@pytest.fixture(autouse=True)
def without_plots(monkeypatch):
    """They take most of the time, and the other tests look at them."""
    monkeypatch.setattr(al.report, "details", lambda _: None)


def stored(out, agent="a", **settings):
    return al.run(Numbers(count=3), [priced(agent)], out=f"runs/{out}", progress=False, **settings)


def rows(lab):
    listed = (row.children for row in lab.runs.children[3].children)
    return [text_of(what.value + how.value) for _, what, how in listed]


def enabled(lab):
    return [name for name, button in lab.runs.buttons.items() if not button.disabled]


def until(holds):
    while not holds():
        time.sleep(0.02)


def test_runs_are_listed_newest_first_with_the_buttons_that_apply():
    stored("whole"), stored("pilot", "<b>", pilot=1)
    Path("runs/bad").mkdir()
    Path("runs/bad/run.json").write_text("{")
    lab = al.widgets.lab()
    assert lab.tabs.titles[lab.tabs.selected_index] == "Runs"
    assert rows(lab)[:2] == [
        "numbers <b> unfinished 1 of 3 trials pilot",
        "numbers a finished 3 trials whole",
    ]
    assert rows(lab)[2].startswith("damaged")
    assert enabled(lab) == ["open", "resume", "extend", "publish"]
    lab.runs.ticked = ["runs/whole", "runs/pilot"]
    assert enabled(lab) == ["open", "compare", "publish"]
    lab.runs.search.value = "finished numbers"
    assert (len(rows(lab)), enabled(lab)) == (1, ["open", "extend", "publish"])


def test_resume_outlasts_a_refused_run_and_a_new_kernel():
    class Mine(Numbers):
        pass

    first = al.widgets.lab(Mine(count=7), [priced("paid")])
    first.pilot_button.click()
    path = first.wait().path
    first.form.other_agent.value = "orcale"
    first.run_button.click()
    assert (first.wait().path, first.resume_button.layout.display) == (path, None)
    assert "Did you mean" in first.status.value or "Unknown agent" in first.status.value
    lab = al.widgets.lab(Mine, [priced("paid")])
    lab.runs.buttons["resume"].click()
    assert list(lab.wait().trials["status"]) == ["scored"] * 7


def test_a_new_lab_follows_the_kernels_run_and_stops_it():
    release = threading.Event()
    agent = FunctionAgent(lambda _: str(release.wait()), name="slow", in_process=True)
    first = al.widgets.lab(Numbers(count=50), [agent])
    first.run()
    until(lambda: "0 of 50 trials" in first.status.value)
    lab = al.widgets.lab()
    assert "0 of 50 trials" in lab.status.value
    assert (lab.run_button.disabled, lab.tabs.titles[2]) == (True, "Runs (1 running)")
    lab.stop_button.click()
    release.set()
    assert "pending" in set(lab.wait().trials["status"])
    for each in (lab, first):
        assert text_of(each.status.value).startswith("Stopped")
        assert not each.run_button.disabled


@pytest.mark.slow
def test_the_run_of_another_process_is_followed_and_stopped():
    Path("words.py").write_text(pages.blocks("suites.md", "python")[0])
    words = ["run", "--suite", "words.py:Words", "--agent", "sleep 600", "--out", "runs/long"]
    lab = al.widgets.lab()
    with subprocess.Popen([*AGENTLAB, *words]) as command:
        try:
            until(lambda: lab.runs.refresh() or "stop" in enabled(lab) or command.poll())
            lab.runs.buttons["open"].click()
            assert text_of(lab.status.value).startswith("Running")
            lab.runs.buttons["stop"].click()
            assert command.wait(120) == 130
        finally:
            command.terminate()
    assert set(lab.wait().trials["status"]) == {"pending"}
    assert "resume" in enabled(lab)


def test_a_request_to_stop_that_nobody_heard_does_not_stop_the_next_run():
    path = stored("pilot", pilot=1).path
    ask_to_stop(path)
    slow = priced("a", lambda _: time.sleep(0.7))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("agentlab.runner.cast.difference", lambda *_: None)
        assert not al.resume(path, [slow], progress=False).interrupted


def test_a_run_that_is_chosen_under_trials_is_the_labs_run():
    older, _ = stored("older"), stored("newer", "b")
    lab = al.widgets.lab(runs="runs/newer")
    labels = [label.split(" · ")[1:] for label, _ in lab.explorer.run.options]
    assert labels == [["numbers", "b", "newer"], ["numbers", "a", "older"]]
    lab.explorer.run.value = older.path
    assert lab.results.path == lab.explorer.results.path == older.path
    assert "agentlab report runs/older" in lab.status.value
    assert "a scored" in text_of(lab.view.value)
    assert al.load(older.runs[0].run_id).path == older.path


@pytest.mark.slow
@pytest.mark.parametrize(
    ("suite", "options", "agent", "modes"),
    [
        ("capability", {"ids": "101"}, "true", ["none"]),
        ("authz", {"scenarios": "BG-01", "frameworks": "pydantic-ai"}, "scripted", ["deny-all"]),
        ("vimgolf", {"ids": "transpose"}, "noop", None),
        ("ladders", {"families": "stack-yard", "levels": [1]}, "oracle@1", None),
    ],
)
def test_extend_starts_from_what_the_run_has(suite, options, agent, modes):
    first = al.run(al.suite(suite, **options), [agent], modes=modes, seed=3, progress=False)
    lab = al.widgets.lab(runs=[first.path])
    assert lab.extend_button.description == "Extend…"
    lab.extend_button.click()
    assert f"This is {len(first.records)} trial" in text_of(lab.code.value)
    assert (lab.form.suite.value, lab.extend_button.description) == (suite, "Extend")
    lab.form.trials.value = 2
    lab.extend_button.click()
    assert lab.wait().path == first.path
    assert list(lab.results.trials["status"]) == ["scored"] * 2 * len(first.records)


@pytest.mark.slow
def test_two_runs_are_compared_and_the_comparison_is_published():
    stored("one"), stored("two", seed=1)
    lab = al.widgets.lab()
    lab.runs.ticked = ["runs/two", "runs/one"]
    lab.runs.buttons["compare"].click()
    assert "Before: one. After: two." in lab.status.value
    (change,) = (s for s in text_of(lab.view.value).split(". ") if "went from" in s)
    assert len(lab.explorer.beside.options) == 2
    lab.publish_button.click()
    lab.wait()
    assert change in text_of(Path("reports/one-to-two.html"))
    lab.compare("runs/one", "runs/one")
    assert "would be compared with itself" in lab.status.value
