"""The workflow of `agentlab init`: linted, and its scripts run as GitHub would run them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from click.testing import CliRunner
from support import pages

from agentlab import cli
from agentlab.cli import workflow

FILE = Path(".github/workflows/agentlab.yml")
GATE = "Compare the agent with that of the base branch"


def init(*words):
    return CliRunner().invoke(cli.main, ["init", *words], catch_exceptions=False).stderr


def git(*words):
    person = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    return pages.run("git", *person, *words).strip()


def step(name, temp):
    """Run a step's script in a runner's shell. Give how it ended, and the step's summary."""
    (script,) = (s["run"] for s in steps() if s.get("name") == name)
    temp.mkdir()
    (temp / "summary").touch()
    env = os.environ | yaml.safe_load(FILE.read_text())["env"]
    env |= {"RUNNER_TEMP": str(temp), "GITHUB_STEP_SUMMARY": str(temp / "summary")}
    env["PATH"] = f"{Path(sys.executable).parent}:{env['PATH']}"
    shell = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
    ended = subprocess.run(shell, env=env, capture_output=True, text=True)
    return ended, (temp / "summary").read_text()


def steps():
    return yaml.safe_load(FILE.read_text())["jobs"]["benchmark"]["steps"]


def pull_request(agent):
    """Check out a change of the agent as GitHub does: as a merge into the base branch."""
    git("switch", "--quiet", "--force-create", "change")
    Path("agents.yaml").write_text(f"my-agent: {agent}")
    git("add", "--all")
    git("commit", "--quiet", "--message", "Change the agent")
    git("switch", "--quiet", "main")
    git("merge", "--quiet", "--no-ff", "--no-edit", "change")


def installed_from(monkeypatch, origin):
    found = SimpleNamespace(read_text=lambda _: origin and json.dumps(origin))
    monkeypatch.setattr(workflow, "distribution", lambda _: found)


def test_actionlint_and_shellcheck_find_nothing():
    assert shutil.which("shellcheck"), "Run make setup-tests."
    init()
    lint = [Path(sys.executable).with_name("actionlint"), FILE]
    lint[0] = lint[0] if lint[0].exists() else "actionlint"
    linted = subprocess.run(lint, capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")
    FILE.write_text(FILE.read_text().replace('cd "$base"', "cd $base").replace("-depth", "-dept"))
    found = subprocess.run(lint, capture_output=True, text=True).stdout
    assert "SC2086" in found
    assert 'input "fetch-dept" is not defined' in found


@pytest.mark.slow
def test_the_gate_passes_a_first_agent_and_stops_a_worse_one(tmp_path):
    git("init", "--quiet", "--initial-branch", "main")
    git("commit", "--quiet", "--allow-empty", "--message", "Start")
    init()
    Path("words.py").write_text(pages.blocks("suites.md", "python")[0])
    FILE.write_text(FILE.read_text().replace("101-105", "--suite words.py:Words"))
    pull_request("echo quince")
    ended, summary = step(GATE, tmp_path / "first")
    assert ended.returncode == 0, ended.stderr
    assert "6 passed" in summary
    assert "Not compared" in summary
    pull_request("echo pear")
    ended, summary = step(GATE, tmp_path / "second")
    assert ended.returncode == 1, ended.stderr
    assert "**Regression:** my-agent (default). 2 of 2 tasks scored lower" in summary
    results = tmp_path / "second/results"
    assert {p.name for p in results.iterdir()} >= {"run.xml", "comparison.xml", "comparison.html"}
    assert "went from 100 to 0" in (results / "comparison.html").read_text()


@pytest.mark.slow
def test_the_site_is_built_where_the_next_step_takes_it(tmp_path):
    init()
    Path("batch.yaml").write_text("reports: [{notebook: lab}]")
    ended, _ = step("Build the site", tmp_path / "temp")
    assert ended.returncode == 0, ended.stderr
    taken = steps()[-1]["with"]["path"].replace("${{ runner.temp }}", str(tmp_path / "temp"))
    assert Path(taken, "index.html").is_file()


def test_an_unknown_source_is_asked_for_and_nothing_is_installed(monkeypatch, tmp_path):
    installed_from(monkeypatch, None)
    assert "set AGENTLAB_SOURCE" in init()
    ended, _ = step("Install agentlab and the agent", tmp_path / "temp")
    assert (ended.returncode, ended.stdout[:28]) == (1, "::error::Set AGENTLAB_SOURCE")


def test_the_source_is_the_last_pushed_commit_without_a_credential(monkeypatch):
    pinned = {"vcs": "git", "commit_id": "abc"}
    installed_from(monkeypatch, {"url": "ssh://git@example.org:22/a/b", "vcs_info": pinned})
    assert workflow.own_source() == "git+https://example.org/a/b@abc"
    git("init", "--quiet", "origin")
    git("-C", "origin", "commit", "--quiet", "--allow-empty", "--message", "Pushed")
    git("clone", "--quiet", "origin", "my clone")
    git("-C", "my clone", "commit", "--quiet", "--allow-empty", "--message", "Not pushed")
    installed_from(monkeypatch, {"url": Path("my clone").absolute().as_uri(), "dir_info": {}})
    assert workflow.own_source() == ""
    git("-C", "my clone", "remote", "set-url", "origin", "https://me:made-up@example.org/a/b.git")
    assert "AGENTLAB_SOURCE" not in init()
    source = yaml.safe_load(FILE.read_text())["env"]["AGENTLAB_SOURCE"]
    assert source == f"git+https://example.org/a/b.git@{git('-C', 'origin', 'rev-parse', 'HEAD')}"


def test_a_project_below_the_top_of_its_repository_is_told_to_move_the_workflow():
    git("init", "--quiet")
    assert f"{Path.cwd() / FILE}, and set its working-directory to evals/a." in init("evals/a")
    assert "Move" not in init()
