"""Challenges are graded again only from work that was kept as it was left."""

import shutil

import pytest
from support.echoes import Echoes
from support.folders import RIGHT, adder, cli, run, writes

import agentlab as al
from agentlab.challenges import challenge_suite
from agentlab.core.records import Task

SOLVER = writes({"setup/calc.py": RIGHT})


@pytest.fixture
def two(tmp_path):
    for number in ("001", "002"):
        adder(tmp_path / "two", number)
    return tmp_path / "two"


def scores(results):
    return al.load(results.path).trials["score"].tolist()


def test_masked_files_change_no_verdict(monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "password")
    results = run("073,095", ["oracle"])
    ended = cli("regrade", results.path)
    assert (ended.returncode, scores(results)) == (0, [100, 100])
    assert "2 of 2 trials were not graded again" in ended.stderr
    assert "a secret was masked in files/setup/" in ended.stderr


@pytest.mark.parametrize("fault", ["was too large to keep", "a secret was masked"])
@pytest.mark.parametrize("listed", [True, False], ids=["listed", "only-visible"])
def test_a_cut_or_masked_copy_changes_no_verdict(two, monkeypatch, fault, listed):
    if "secret" in fault:
        monkeypatch.setenv("DB_PASSWORD", "return a + b")
    else:
        monkeypatch.setitem(challenge_suite.KEPT_BYTES, "files", 10)
    results = run(two, {"solver": SOLVER})
    if not listed:
        log = results.path / "trials.jsonl"
        log.write_text(log.read_text().replace('"kept"', '"unread"'))
    with pytest.warns(UserWarning, match=fault):
        table = al.regrade(results.path)
    assert table["after"].tolist() == scores(results) == [100, 100]


def test_work_that_can_not_be_kept_whole_is_graded_at_once(two, monkeypatch):
    monkeypatch.setitem(challenge_suite.KEPT_BYTES, "files", 10)
    suite = al.capability.suite(challenges=two, score=False)
    assert scores(al.run(suite, [SOLVER], progress=False)) == [100, 100]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda two, kept: shutil.rmtree(two / "002-sample"), "no longer has the task '002'"),
        (lambda two, kept: (two / "002-sample/metadata.yaml").write_text("["), "no longer has"),
        (lambda two, kept: (two / "002-sample/README.md").write_text("Multiply."), "changed after"),
        (lambda two, kept: shutil.rmtree(kept / "files"), "files is missing"),
    ],
    ids=["removed", "broken", "reworded", "lost"],
)
def test_one_trial_that_can_not_be_graded_holds_up_no_other(two, change, reason):
    results = run(two, [SOLVER])
    for folder in two.iterdir():
        (folder / "tests/test_more.py").write_text("def test_no(): assert 0")
    change(two, results.folder_of(results.records[1]))
    with pytest.warns(UserWarning, match=reason):
        al.regrade(results.path)
    assert scores(results) == [75, 100]


def test_a_challenge_whose_grader_failed_is_graded_on_resume(two, tmp_path, monkeypatch):
    calls = []

    def solver(prompt, workspace):
        calls.append(prompt)
        (workspace / "setup/calc.py").write_text(RIGHT)

    with monkeypatch.context() as broken:
        broken.setattr(challenge_suite, "grade", lambda *_: 1 / 0)
        results = run(two, [al.agents.FunctionAgent(solver, in_process=True)])
    assert results.trials["status"].tolist() == ["error", "error"]
    assert cli("resume", results.path).returncode == 0
    assert (scores(results), len(calls)) == ([100, 100], 2)


def test_resume_refuses_an_agent_that_the_run_does_not_have(two):
    ended = cli("resume", run(two, ["noop"]).path, "--agent", "oracle")
    assert ended.returncode == 2
    assert "unknown agent 'oracle'" in ended.stderr


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        ([Task("a", "1"), Task("a", "2")], "two tasks with the id 'a'"),
        ([Task(1, "1")], "must be text"),
        ([Task("a", "1", modes=("olny",))], "unknown mode 'olny'"),
    ],
)
def test_tasks_that_the_log_could_not_tell_apart_are_refused(monkeypatch, tmp_path, tasks, message):
    monkeypatch.setattr(Echoes, "tasks", lambda self: tasks)
    with pytest.raises(al.InputError, match=message):
        al.run(Echoes(1), ["noop"], out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("name", "code"), [("JOB_NUMBER", 0), ("MY_MODEL", 2)])
def test_a_passed_on_variable_that_changed_is_named_on_resume(two, monkeypatch, name, code):
    monkeypatch.setenv(name, "a")
    results = run(two, [SOLVER], env=[name])
    monkeypatch.setenv(name, "b")
    ended = cli("resume", results.path, "--agent", SOLVER)
    assert (ended.returncode, f"${name}" in ended.stderr) == (code, True)
