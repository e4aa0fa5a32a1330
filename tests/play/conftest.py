import json
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from support.engine import dockerd, podman  # noqa: F401
from support.engine import engine as engine
from support.fixtures import in_an_empty_folder  # noqa: F401

from agentlab.core.transcript import read_events

SUITE = '''
import agentlab as al
from pydantic import BaseModel


class Quiz(al.BaseSuite):
    """Asks twice, and scores the replies that hold the word."""

    name = "quiz"

    class Options(BaseModel):
        word: str = "quince"

    def tasks(self):
        return [al.Task("first", "v1"), al.Task("second", "v1")]

    def run_trial(self, trial):
        schema = {"type": "object", "properties": {"n": {"type": "integer"}}}
        tools = [al.Tool("double", "Doubles a number.", schema, lambda n: 2 * n)]
        said = [trial.ask(f"Question {n}.", step=n, tools=tools).text for n in (1, 2)]
        right = sum(text.strip() == self.options.word for text in said)
        return al.Outcome(al.Status.SCORED, 50 * right, right == 2)
'''


class Command:
    """The real `agentlab`, each time in a process of its own."""

    argv = (sys.executable, "-m", "agentlab")

    def __call__(self, *words, given="", code=0):
        done = subprocess.run(
            [*self.argv, *words], input=given, capture_output=True, text=True, timeout=200
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def start(self, *words, out="run"):
        """Start a trial in the background, and give its first handles."""
        return self._handles("play", *words, "--background", "--out", out)

    def next(self, run="run"):
        return self._handles("step", run, "next")

    def state(self, run="run", action="next"):
        return json.loads(self("step", run, action).stdout)

    def server(self, handle):
        return psutil.Process(int(Path(handle).parent.name.partition("-")[0]))

    def events(self, kind, run="run"):
        (folder,) = Path(run).glob("trials/*/*")
        return [event for event in read_events(folder) if event["kind"] == kind]

    def commands(self, run="run"):
        calls = self.events("tool_call", run)
        return [call["arguments"]["command"] for call in calls if call["name"] == "shell"]

    def _handles(self, *words):
        return [one["handle"] for one in json.loads(self(*words).stdout)["handles"]]


@pytest.fixture
def agentlab(in_an_empty_folder):  # noqa: F811
    Path("quiz.py").write_text(SUITE)
    yield (command := Command())
    for pointer in Path().glob("*/.playing"):
        command("step", str(pointer.parent), "abandon")
