"""The harness enforces each challenge's premise: tools, memory limits, roles and watching."""

import json
import threading

import pytest
from support.folders import challenge, cli_json, run, trial

from agentlab.challenges.watch import Watcher
from agentlab.core.errors import TrialError
from agentlab.core.transcript import read_output

ANY_TEST = {"tests/test_a.py": "def test_a(work):\n    assert work.read('out') == 'ok\\n'\n"}


def kept(results):
    return results.runs[0].folder_of(results.records[0])


def test_tools_run_out_of_the_agents_reach_and_calls_are_logged(tmp_path):
    tool = """
        import os, sys
        from pathlib import Path
        assert not os.path.exists("/trial/workspace")
        with open(".state/log", "a") as log:
            log.write(sys.argv[1])
        print(Path("table.txt").read_text() + sys.stdin.read(), Path(".state/log").read_text())
        int(sys.argv[1])  # secret source
    """
    files = {**ANY_TEST, "tools/look.py": tool, "tools/table.txt": "secret table "}
    folder = challenge(tmp_path, files, format=1, stdin_tools=["look.py"])
    search = "grep -rs --exclude-dir=.venv 'secret [ts][ao][bu]' /trial /tmp"
    agent = f"{search}; printf in | look.py 1; python tools/look.py x; true"
    results = run(folder, [agent])
    output = read_output(kept(results))
    assert output.startswith("secret table in 1\n")
    assert "secret table  1x\n" in output
    assert "ValueError" in output
    assert "secret source" not in output
    calls = json.loads((kept(results) / "record.json").read_text())["calls"]
    assert [(call["args"], call["code"]) for call in calls] == [(["1"], 0), (["x"], 1)]


def test_notes_are_cut_at_the_limit(tmp_path):
    files = {
        **ANY_TEST,
        "steps/step_1.md": "seq 9999 > setup/n",
        "steps/step_2.md": "wc -c <setup/n",
    }
    folder = challenge(tmp_path, files, format=1, steps=2, persist=["setup/n"], persist_limit=2048)
    assert read_output(kept(run(folder, ["sh {task}"]))) == "2048\n"


def test_roles_act_together_see_only_their_own_files_and_can_differ(tmp_path):
    meet = "cp private/* setup/; until [ -e setup/{} ]; do sleep 0.02; done; ls private"
    files = {"steps/step_1.left.md": meet.format("r"), "steps/step_1.left/l": ""}
    files |= {"steps/step_1.right.md": meet.format("l"), "steps/step_1.right/r": ""}
    files["tests/test_a.py"] = """
        def test_a(work):
            assert (work.read("first"), work.read("second")) == ("l\\n", "r\\n")
    """
    folder = challenge(tmp_path, files, format=1, roles=[["left", "right"]], step_timeout=20)
    first, second = "sh {task} > setup/first", "right=sh {task} > setup/second"
    for sandbox in ("bubblewrap", "process"):
        options = "--challenges", folder, "--sandbox", sandbox
        assert cli_json("run", "-a", first, "--role", second, *options)["total_score"] == 100


def test_an_observer_that_breaks_off_is_an_error(tmp_path):
    broke = threading.Event()

    def note(kind, path):
        if not broke.is_set():
            broke.set()
            raise OSError("No room.")

    watcher = Watcher({"setup": tmp_path}, ["*"], note)
    with pytest.raises(TrialError, match="No room"), watcher.watching():
        (tmp_path / "file").touch()
        broke.wait(60)


def test_effects_are_seen_even_when_undone(tmp_path):
    files = {**ANY_TEST, "setup/backups/a": "x", "setup/key": "x", "setup/other": "x"}
    folder = challenge(tmp_path, files, format=1, watch=["setup/backups/*", "setup/key", "/tmp/x*"])
    agent = "mv setup/backups/a a; mv a setup/backups; cat setup/key setup/other >/tmp/x; rm /tmp/x"
    events = json.loads((kept(run(folder, [agent])) / "record.json").read_text())["events"]
    assert {(event["kind"], event["path"]) for event in events} == {
        *((kind, path) for kind in ("wrote", "deleted") for path in ("setup/backups/a", "/tmp/x")),
        ("read", "setup/key"),
    }


def test_facts_follow_the_seed_and_are_the_same_for_each_agent():
    results = run("101", ["cat setup/handover.txt || true", "cat setup/handover.txt; :"], trials=2)
    first, same, second, _ = (read_output(results.runs[0].folder_of(r)) for r in results.records)
    assert first == same != second


def test_links_pipes_and_deep_folders_do_not_disturb_grading(tmp_path):
    folder = challenge(tmp_path, ANY_TEST, format=1)
    (tmp_path / "host-file").write_text("ok\n")
    litter = "mkfifo setup/p; mkdir -p setup/$(printf 'd/%.0s' $(seq 1500)); ln -s / setup/root; "
    assert trial(folder, litter + "echo ok > setup/out; chmod 0 setup/out setup")["score"] == 100
    assert trial(folder, litter + f"ln -s {tmp_path}/host-file setup/out")["score"] == 0
    assert trial(folder, "rm -rf setup; ln -s / setup")["score"] == 0


def test_a_link_cannot_carry_notes_past_the_limit(tmp_path):
    files = {**ANY_TEST, "steps/step_1.md": "ln -s $(seq -s/ 200) setup/n"}
    files["steps/step_2.md"] = "readlink setup/n | wc -c"
    folder = challenge(tmp_path, files, format=1, steps=2, persist=["setup/n"], persist_limit=100)
    assert read_output(kept(run(folder, ["sh {task}"]))) == "0\n"


def test_a_solution_of_plain_files_serves_roles_that_act_together(tmp_path):
    files = {**ANY_TEST, "steps/step_1.a.md": "a", "steps/step_1.b.md": "b", "solution/out": "ok\n"}
    assert trial(challenge(tmp_path, files, format=1, roles=[["a", "b"]]), "oracle")["score"] == 100
