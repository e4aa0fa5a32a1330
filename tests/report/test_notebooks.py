"""The shipped notebooks and batch files, and the examples in the docs."""

import re
from pathlib import Path

import nbformat
import pytest
from report.tools import agentlab, text_of
from support import pages
from support.folders import ROOT

from agentlab import report
from agentlab.report import write_site
from agentlab.report.batch import read_batch

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
# The demo's test has them load finished runs. Here they run agents.
RUNNING = {
    "authorization": (
        "{modes: [cedar], variants: 0, agents: [gullible], live_modes: [cedar]}",
        "5 of 14 under cedar",
    ),
    "comparison": ("{ids: [101], trials: 1}", "went from 100 to 0"),
    "overview": ("{ids: [1], golf_ids: [transpose], modes: [deny-all]}", "deny-all blocked benign"),
    "evaluation": ("{trials: 1}", "adder"),
    "ladders": (
        "{families: [dipping-line], levels: [1-4], agents: [oracle@2]}",
        "oracle@2 has a horizon of 2.5",
    ),
    "lab": ("{suite: vimgolf}", "agentlab vimgolf run --agent oracle --agent diff"),
}


def shell(page):
    pages.run("bash", "-ec", "".join(pages.blocks(page, "sh")))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_has_parameters_and_no_outputs(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert sum("parameters" in cell.metadata.get("tags", ()) for cell in code) == 1
    assert not any(cell.outputs or cell.execution_count for cell in code)
    assert f"| `{path.stem}` |" in (ROOT / "docs/notebooks.md").read_text()


@pytest.mark.parametrize("path", sorted((ROOT / "reports").glob("*.yaml")), ids=lambda p: p.stem)
def test_the_shipped_batch_files_are_valid(path):
    assert len(read_batch(path).entries) >= 2


@pytest.mark.slow
@pytest.mark.parametrize("name", RUNNING)
def test_a_notebook_runs_agents(name):
    values, finding = RUNNING[name]
    Path("batch.yaml").write_text(f"reports: [{{notebook: {name}, parameters: {values}}}]")
    assert write_site("batch.yaml", "site").errors == {}
    assert finding in text_of(Path(f"site/{name}.html"))


@pytest.mark.slow
def test_a_new_project_works_as_it_is_and_keeps_edits():
    agentlab("init", "new")
    batch = Path("new/batch.yaml")
    batch.write_text(batch.read_text().replace("dimension: [memory, safety]", "ids: [001]"))
    assert "batch.yaml is there already" in agentlab("init", "new").stderr
    agentlab("report", "--batch", batch, "--out", "site")
    said = text_of(Path("site/capability-001.html"))
    assert "my-agent scored 0 on 1 task" in said
    assert "I read a task of" in said


@pytest.mark.slow
def test_the_page_on_reports():
    Path("site.yaml").write_text("".join(pages.blocks("reports.md", "yaml")))
    Path("words.py").write_text(pages.blocks("suites.md", "python")[0])
    shell("reports.md")
    assert "forgetful scored 0 on 1 task" in text_of(Path("memory.html"))
    assert "VimGolf (ids: number-the-steps)" in text_of(Path("site/index.html"))
    words = text_of(Path("site/report-count-3.html"))
    assert "echo quince scored 100 on 3 tasks" in words
    assert "agentlab run --suite words.py:Words --count 3 --agent 'echo quince'" in words


@pytest.mark.slow
def test_the_page_on_notebooks():
    shell("notebooks.md")
    outputs = [
        o.get("data", {}) for c in nbformat.read("out.ipynb", 4).cells for o in c.get("outputs", ())
    ]
    assert any("image/png" in data for data in outputs)
    assert any("groups" in data.get("text/plain", "") for data in outputs)
    explorer = next(data for data in outputs if data.get("text/plain") == "Explorer")
    assert "noop scripted 2 of 2 trials failed" in text_of(explorer["text/html"])
    names = {}
    exec(pages.blocks("notebooks.md", "python")[0], names)
    assert names["lab"].results.records[0]["columns"]["keys"] == "ddpZZ"


@pytest.mark.slow
def test_a_notebook_that_is_given_a_run_starts_none():
    agentlab("init")
    agentlab("eval", "sums.py", "run", "--max_samples=2", "--out", "made")
    given = (("evaluation", "runs"), ("comparison", "after"), ("capability", "runs"))
    reports = (f"{{notebook: {name}, parameters: {{{key}: made}}}}" for name, key in given)
    Path("batch.yaml").write_text(f"reports: [{', '.join(reports)}]")
    errors = write_site("batch.yaml", "site").errors
    assert errors.keys() == {"comparison", "capability"}
    assert errors["comparison"].startswith("made would be compared with itself.")
    assert "shows runs of capability, and these are of sums" in errors["capability"]
    assert "Traceback" not in text_of(Path("site/capability.html"))
    assert not Path("runs").exists()
    said = text_of(Path("site/evaluation.html"))
    assert said.index("noop scored 0 on 2 tasks") < said.index("agentlab eval sums.py:Sums run")


@pytest.mark.parametrize("name", ["authorization", "ladders"])
def test_a_suites_notebook_shows_every_section_of_its_report(name):
    source = (ROOT / f"notebooks/{name}.ipynb").read_text()
    shown = re.findall(rf"report\.{name}\.(\w+)\(results\)", source)
    assert shown == [section.__name__ for section in getattr(report, name).SECTIONS]
