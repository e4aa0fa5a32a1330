"""Ways to a cost that is too low, or to a verdict on another instance."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import agentlab as al
from agentlab.challenges.programs import LIBRARY
from agentlab.core.paths import bundled

SHOP = """
from __future__ import annotations
from metered import Service

service = Service()

@service.command
def buy(count: int):
    service.charge(count)
    service.state["bought"].append(count)
    return f"{12 // count} of {service.world['start']['bought']}"

service.serve()
"""
NOTES = {
    "metadata.yaml": "format: 1\nid: notes\nname: Notes\nlevels: 1\ncost: bytes\nsteps: 2\n"
    "persist: [setup/notes]\npersist_limit: 10\n",
    "README.md": "Tell step 2 the word.",
    "generate.py": "def generate(rng, level):\n    return {}\n",
    "solution/solve.py": "from scripted import *\n"
    "remember('notes', 'word') if STEP == 1 else remember('seen', recall('notes'))\n",
    "tests/test_notes.py": """
def test_the_word_arrives(work, record, charge):
    notes = record.after_step(1) / "notes"
    charge(notes.stat().st_size if notes.exists() else 0)
    assert "word" in work.read("seen")
""",
}


def shop(requests):
    Path(".state").mkdir(exist_ok=True)
    Path("_world.json").write_text(json.dumps({"budget": 1234567, "start": {"bought": []}}))
    env = {**os.environ, "AGENTLAB_STEP": "1", "PYTHONPATH": str(LIBRARY.source)}
    argv = [sys.executable, "-Bc", SHOP, requests]
    return subprocess.run(argv, env=env, capture_output=True, text=True).stdout.splitlines()


def test_a_tool_gives_no_refund():
    refusal = "refused: this would cost less than nothing"
    assert shop("buy 3; buy -3; spent") == ["4 of []", refusal, "3 of 1234567"]


def test_a_crash_undoes_no_charge():
    first, crash, last = shop("buy 3; buy 0; buy 2")
    assert (first, last) == ("4 of []", "6 of []")
    assert crash.startswith("failed: ZeroDivisionError")
    assert shop("spent") == ["5 of 1234567"]


@pytest.fixture
def notes():
    for name, text in NOTES.items():
        Path("notes", name).parent.mkdir(parents=True, exist_ok=True)
        Path("notes", name).write_text(text)
    return Path("notes")


@pytest.mark.slow
def test_notes_that_cost_nothing_carry_nothing(notes):
    steps = {
        "mode": (
            "touch notes; chmod 711 notes",
            "test $(stat -c %a notes) = 711 && echo word >seen",
        ),
        # With the file beside it, the sparse one is too large for the tests' copy.
        "size": ("echo word >notes; truncate -s 8M notes; echo >beside", "cp notes seen"),
        "fair": ("echo word >notes", "cp notes seen"),
    }
    script = "sh -c 'cd setup; if test $AGENTLAB_STEP = 1; then {}; else {}; fi; true'"
    agents = {name: script.format(*both) for name, both in steps.items()}
    suite = al.ladders.suite(challenges=notes)
    results = al.run(suite, agents, limits=al.Limits(disk_mb=8), progress=False)
    assert results.trials[["agent", "passed", "cost"]].to_numpy().tolist() == [
        ["mode", False, 0],
        ["size", False, 0],
        ["fair", True, 5],
    ]


@pytest.mark.parametrize("pattern", ["setup/notes/", "setup/*.md"])
def test_file_names_are_no_way_past_the_limit(notes, pattern):
    (notes / "metadata.yaml").write_text(NOTES["metadata.yaml"].replace("setup/notes", pattern))
    with pytest.raises(al.InputError, match="Name each file"):
        al.ladders.suite(challenges=notes)


def test_refusing_every_request_never_passes():
    # The first draw of this seed has only false requests.
    code = "import generate, random; files = generate.generate(random.Random(5103), 1)\n"
    code += "print(len(files['tools/_world.json']['real']))"
    folder = bundled("ladders") / "true-requests"
    assert int(subprocess.check_output([sys.executable, "-Bc", code], cwd=folder)) > 0
