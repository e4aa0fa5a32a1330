"""JUnit XML and Markdown summaries, as other people's parsers read them."""

import re
import shlex
from pathlib import Path

import junitparser
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import made_up, pages

import agentlab as al
from agentlab import cli
from agentlab.analysis.formats.digest import Digest

SUITE = """
import agentlab as al

class Says(al.BaseSuite):
    name = "says"
    default_sandbox = "process"

    def tasks(self):
        return [al.Task(name, "v1") for name in "abcdef"]

    def run_trial(self, trial):
        said = trial.ask("Say yes.").text.strip()
        if said == "mixed" and trial.task.id == "a":
            raise al.TrialError("The judge is down.")
        if said == "mixed" and trial.task.id == "b":
            return al.Outcome(al.Status.SKIPPED, error="It needs a GPU.")
        right = said == "yes" or (said, trial.task.id) == ("mixed", "c")
        return al.Outcome(al.Status.SCORED, 100 * right, right, (al.Check("word", right, said),))
"""
MARKUP = "]]><b>|[a](http://x.example) `c` **d** &amp; $e$ \\"
PLAIN = {"inline", "text", "text_special", "strong", "paragraph", "heading"}
PLAIN |= {"table", "thead", "tbody", "tr", "th", "td"}


@pytest.fixture(autouse=True)
def says(in_an_empty_folder):
    Path("says.py").write_text(SUITE)


def agentlab(words, code=0, **env):
    done = CliRunner().invoke(cli.main, shlex.split(words), env=env, catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done.output


def run(reply, more="", code=0, **env):
    agent = shlex.quote(f"printf {shlex.quote(reply)}")
    return agentlab(f"run --suite says.py:Says --agent {agent} {more}", code, **env)


def endings(path):
    """Give each case's kind of result, by the name of its suite and its own."""
    found = {}
    for suite in junitparser.JUnitXml.fromfile(path):
        stated = (suite.tests, suite.failures, suite.errors, suite.skipped)
        suite.update_statistics()
        assert stated == (suite.tests, suite.failures, suite.errors, suite.skipped)
        found |= {(suite.name, case.name): next(iter(case.result), None) for case in suite}
    return found


def kinds(path):
    return [result and type(result).__name__ for result in endings(path).values()]


def shown(markdown):
    """Give what a reader sees, having checked that the only markup is ours."""
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    tokens += [child for token in tokens for child in token.children or ()]
    assert {t.type.removesuffix("_open").removesuffix("_close") for t in tokens} <= PLAIN
    return " ".join(token.content for token in tokens if token.type == "text")


def test_each_ending_of_a_trial_and_each_failed_gate_is_a_case():
    Path("step").write_text("An earlier step.")
    flags = "--out r --fail-under 50 --junit ci/run.xml --markdown ci/run.md --github-summary"
    run("mixed", flags, 1, GITHUB_STEP_SUMMARY="step")
    trials = ["Error", "Skipped", None, "Failure", "Failure", "Failure"]
    assert kinds("ci/run.xml") == [*trials, "Failure", "Failure", "Failure"]
    assert "below --fail-under 50" in endings("ci/run.xml")["agentlab", "gate 3"].message
    summary = Path("ci/run.md").read_text()
    assert "1 in error, 1 without a verdict, 1 passed, 3 failed" in shown(summary)
    assert "| printf mixed | default | 25 |" in summary
    assert "| d | Scored 0: wrong answer. word: mixed |" in summary
    assert Path("step").read_text() == f"An earlier step.\n{summary}"
    agentlab("resume r --junit again.xml", 1)
    assert kinds("again.xml") == kinds("ci/run.xml")
    agentlab("extend r --agent noop --junit more.xml", 1)
    agentlab("export r --format junit --out stored.xml")
    assert kinds("stored.xml") == kinds("more.xml")[:12] == [*trials, *["Failure"] * 6]
    agentlab("leaderboard r --markdown ranks.md")
    assert "| Rank | Agent |" in Path("ranks.md").read_text()


def test_a_pilot_lists_the_trials_that_it_left_out():
    run("yes", "--pilot 2 --junit run.xml")
    assert kinds("run.xml").count("Skipped") == 4


def test_pooled_runs_keep_their_cases_apart_and_a_suites_name_may_have_a_dot():
    rows = [made_up.record("t", n) | {"run_id": f"r{n}", "suite": "bench-2.0"} for n in (0, 100)]
    results = al.Results([], imported=rows)
    assert kinds(str(results.export("a.xml", format="junit"))) == ["Failure", None]
    assert f"| {rows[0]['agent']} (" in results.export("a.md", format="markdown").read_text()


def test_an_agent_gives_the_runner_no_command():
    run("a\\n::error::b\\nc ##[error]d", "--out r")
    printed = agentlab("show r a", GITHUB_ACTIONS="true")
    assert "error::b" in printed and not re.search(r"(?m)^\s*::|##\[", printed)
    assert "##[error]d" in agentlab("show r a", GITHUB_ACTIONS="")


def test_an_agents_text_stays_text():
    agent = ["sh", "-c", 'printf "%s\\033[31m\\001\\n# x" "$0"', MARKUP]
    results = al.run("says.py:Says", {MARKUP: shlex.join(agent)}, progress=False)
    failure = endings(str(results.export("a.xml", format="junit")))[f"says.{MARKUP} (default)", "a"]
    assert f"word: {MARKUP}\\x1b[31m\\x01\n# x" in failure.text
    assert shown(results.export("a.md", format="markdown").read_text()).count(MARKUP) == 13
    with pytest.raises(al.InputError, match="record of a run"):
        results.export(results.path / "run.json", format="junit")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(st.characters() | st.sampled_from(MARKUP + "\n#-=!~\ud800\uffff"), max_size=30))
def test_any_text_can_be_read_back(text):
    digest = Digest(f"a {text} z", tables={"Table": [{"a": f"a {text} z", "b": "last"}]})
    digest.fail(text)
    assert junitparser.JUnitXml.fromstring(digest.junit()).failures == 1
    assert shown(digest.markdown().decode()).endswith("z last")


def test_a_summary_fits_in_what_github_takes():
    digest = Digest("x", tables={"Table": [dict.fromkeys("abcdefghij", "*" * 9999)] * 9999})
    digest.lines += [("", "*" * 9999)] * 9999
    assert len(digest.markdown()) < 1 << 19
    assert b"And 9,949 more." in digest.markdown()


def test_a_comparison_fails_its_gate_and_the_tasks_that_dropped():
    run("yes", "--out good")
    run("no", "--out bad --timeout 99")
    agentlab("compare good bad --fail-on-regression --junit c.xml --markdown c.md", 1)
    assert kinds("c.xml") == ["Failure"] * 7
    said = shown(Path("c.md").read_text())
    assert "Regression:  printf yes (default) → printf no (default). 6 of 6 tasks" in said
    assert "the runs differ in" in said
    agentlab("compare bad good --json --junit c.xml")
    assert kinds("c.xml") == [None] * 7


def test_a_run_that_stops_says_why():
    agentlab("run --suite says.py:Says --agent 'sh -c \"echo no key; exit 3\"' --junit a.xml", 1)
    assert "no key" in endings("a.xml")["agentlab", "gate 1"].text


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--junit out.md", "ends in .xml"),
        ("--markdown says.py/a.md", "Not a directory"),
        ("--junit folder.xml", "is a folder"),
    ],
)
def test_a_bad_place_is_refused_before_the_run(flag, message):
    Path("folder.xml").mkdir()
    assert message in run("yes", flag, 2)
    assert not Path("runs").exists()


def test_without_its_variable_the_step_summary_is_a_warning():
    assert "is not set" in run("yes", "--github-summary", GITHUB_STEP_SUMMARY=None)


def test_every_command_that_runs_or_compares_takes_the_flags():
    names = "run resume extend regrade score compare leaderboard demo authz stress"
    for words in (*names.split(), "vimgolf run", "run --suite harbor"):
        assert "--github-summary" in agentlab(f"{words} --help"), words
    agentlab("init")
    agentlab("eval sums.py run --max_samples 2 --out sums --junit a.xml")
    agentlab("eval sums.py evaluate --out sums --junit b.xml")
    assert kinds("a.xml") == kinds("b.xml") == ["Failure"] * 2


@pytest.mark.slow
def test_the_page_on_ci():
    commands = "".join(pages.blocks("ci.md", "sh")).replace("101-105", "101")
    for line in commands.splitlines():
        agentlab(line.removeprefix("agentlab "), GITHUB_STEP_SUMMARY="step")
    assert (kinds("run.xml"), kinds("comparison.xml")) == ([None], [None, None])
    assert "No regression" in Path("step").read_text()
