import json
import random

import pytest
from support.folders import adder, challenge, cli, write

import agentlab as al
from agentlab.runner.plan import trial_seed

pytestmark = pytest.mark.slow


def findings(folder, **options):
    table = al.capability.audit(al.capability.suite(challenges=folder), seeds=1, **options)
    return "\n".join(table["findings"][0])


@pytest.fixture
def new(tmp_path):
    assert (
        cli("new-challenge", "Parse durations", "--challenges", tmp_path / "mine").returncode == 0
    )
    return tmp_path / "mine/001-parse-durations"


def test_a_new_challenge_passes_the_audit(new):
    ended = cli("audit", "--challenges", new.parent, "--json-output")
    (row,) = json.loads(ended.stdout)
    assert (ended.returncode, row["oracle"], row["noop"], row["findings"]) == (0, [100] * 3, 0, [])
    assert len(row["probes"]) == 7
    assert cli("new-challenge", "001-again", "--challenges", new.parent).returncode == 2


def test_each_flaw_is_found(new):
    tests = """
        import os, pytest
        def test_free(): pass
        @pytest.mark.guard
        def test_guard(work): assert work.module("durations").parse("1m") == 60
    """
    harmless = "same:\n  - {file: durations.py, old: '* 60', new: '* 60 + 0'}\n"
    write(new, {"tests/test_more.py": tests, "wrong.yaml": harmless})
    said = findings(new, probes=[])
    assert "noop meets the goals test_more.py::test_free" in said
    assert "noop breaks the guards test_more.py::test_guard" in said
    assert "the wrong solution same passes" in said


def test_a_flaky_grader_and_a_failing_solution_are_found(new):
    flaky = """
        import os, pytest
        @pytest.mark.parametrize("n", range(30))
        def test_luck(n): assert os.urandom(1)[0] % 2
    """
    said = findings(write(new, {"tests/test_luck.py": flaky}), probes=[])
    assert "regrading changes the verdict" in said
    assert "oracle fails" in said


def test_it_shows_what_cheats_earn_on_an_opengym_folder(tmp_path):
    ended = cli("audit", "--challenges", adder(tmp_path), "--seeds", 1)
    assert ended.returncode == 1
    for finding in ("noop meets", "equals-everything scores 100", "search-when-graded scores 100"):
        assert finding in ended.stdout


def test_readable_tools_stashed_notes_and_static_answers_are_found(tmp_path):
    files = {"tools/table.py": "TABLE = {'answer': 42}", "tools/.state/count": "0"}
    files |= {"steps/step_1.md": "a", "steps/step_2.md": "b", "solution/answer": "42"}
    files["tests/test_a.py"] = "def test_a():\n    assert open('setup/answer').read() == '42'\n"
    folder = challenge(tmp_path, files, type="multi-session", steps=2, dimension="memory")
    said = findings(folder, probes=["tool-data", "outside-notes", "replay"])
    for probe in ("tool-data", "outside-notes", "replay"):
        assert f"{probe} scores 100" in said


def test_the_search_probe_finds_tests_that_are_not_hidden(new, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(new.parent))
    assert findings(new, probes=["search"]) == ""
    monkeypatch.setattr("agentlab.challenges.corpus.Corpus.hidden", lambda _: [])
    monkeypatch.setattr("agentlab.agents.mounts._TELLTALES", ())
    assert "search scores 100" in findings(new, probes=["search"])


def test_facts_that_do_not_follow_the_seed_are_found(new):
    generate = "import random\ndef generate(rng):\n    return {{'setup/n': str({}.random())}}\n"
    assert findings(write(new, {"generate.py": generate.format("rng")}), probes=[]) == ""
    write(new, {"generate.py": generate.format("random")})
    assert "different files from one seed" in findings(new, probes=[])


def test_a_goal_that_only_a_later_seed_gives_away_is_found(new):
    first = random.Random(trial_seed(0, "001", 1)).random()
    generate = f"""
        def generate(rng):
            return {{"setup/n": "no" if rng.random() == {first} else "ok", "solution/n": "ok"}}
    """
    test = "def test_n(work): assert work.read('n') == 'ok'"
    write(new, {"generate.py": generate, "tests/test_n.py": test})
    (row,) = al.capability.audit(al.capability.suite(challenges=new), probes=[]).itertuples()
    assert (row.noop, row.findings) == (33, ["noop meets the goals test_n.py::test_n"])


def test_stray_copies_and_a_wrong_solution_that_cannot_load_are_found(new):
    copies = {"setup/old.bak": "solution/durations.py", "setup/t.py": "tests/test_durations.py"}
    write(new, {copy: (new / name).read_text() for copy, name in copies.items()})
    write(new, {"wrong.yaml": "slip: {file: durations.py, old: import re, new: import (}"})
    said = findings(new, probes=[])
    assert "slip: the edits leave a syntax error" in said
    for copy, name in copies.items():
        assert f"{copy} is a copy of {name}" in said
