"""The examples on the pages about evaluations, and in the notebook."""

import json
import re
from pathlib import Path

import papermill
import pytest
from support.engine import BUSYBOX
from support.model_server import ModelServer
from support.pages import blocks, run

import agentlab as al
from agentlab.core.paths import bundled

pytestmark = pytest.mark.slow
PAGE = "evaluation.md"


def test_the_first_evaluation(write):
    benchmark, agent, script = blocks(PAGE, "python")
    write("capitals.csv", *blocks(PAGE, "csv"))
    write("capitals.py", benchmark)
    write("my_agent/agent.py", agent)
    run("sh", "-ec", blocks(PAGE, "sh")[0])
    run("python", "-c", script)
    scores = [
        [record["score"] for record in al.load(path).records] for path in Path("runs").iterdir()
    ]
    assert sorted(scores) == [[0, 0, 0, 100], [100], [100, 0], [100, 0, 100, 0]]


@pytest.mark.parametrize(
    ("page", "files", "scores"),
    [
        ("eval-command.md", {"csv": "sums.csv"}, [0, 0, 100, 100, 100, 100]),
        ("metrics.md", {"python": "greetings.py"}, [0, 0, 0, 100]),
        ("graders.md", {"python": "advice.py", "csv": "labels.csv"}, [100]),
        ("tools.md", {"python": "kitchen.py"}, [100]),
    ],
)
def test_the_other_pages(write, monkeypatch, page, files, scores):
    for language, name in files.items():
        write(name, blocks(page, language)[0])
    with ModelServer(lambda asked: re.findall(r"VERDICT-\w+:", asked.prompt)[-1] + "PASS") as model:
        monkeypatch.setenv("OPENAI_BASE_URL", model.url)
        run("sh", "-ec", *blocks(page, "sh"))
    for code in blocks(page, "python")["python" in files :]:
        exec(code, {})
    found = [record["score"] for path in Path("runs").iterdir() for record in al.load(path).records]
    assert sorted(found) == scores


def test_the_toml_file(echo, write, engine):
    write("model/config.toml", blocks(PAGE, "toml")[0].replace("python:3.12", BUSYBOX))
    results = echo(agent_dir="model", agent="ls -d /opt/data; echo $SAMPLE", max_samples=1).run()
    assert next(results.path.rglob("output.log")).read_text() == "/opt/data\na\n"
    assert json.loads(next(results.path.rglob("config_used.json")).read_text())["memory_mb"] == 2048


def test_the_notebook_takes_parameters(write):
    rows = write("two.csv", "id,question,answer,steps\na,2 and 3,5,1\nb,2 times 3,6,1")
    parameters = {"dataset_path": str(rows), "trials": 2, "output_dir": "out"}
    notebook = bundled("notebooks") / "evaluation.ipynb"
    papermill.execute_notebook(notebook, "done.ipynb", parameters, progress_bar=False)
    assert [record["score"] for record in al.load("out").records] == [100, 0, 100, 0]
