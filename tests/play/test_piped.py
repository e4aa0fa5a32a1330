"""Lines on standard input, for each kind of suite, and the run that they leave."""

import json
import subprocess
from pathlib import Path

import pytest
from support.folders import ROOT
from support.harbor_tasks import write_task

import agentlab as al
from agentlab.report.sections import opening, origin

pytestmark = pytest.mark.slow

EVALUATION = """
from dataclasses import dataclass
from agentlab.evaluation import Evaluation


@dataclass
class Sums(Evaluation):
    dataset_path: str = "sums.jsonl"
    greeting: str = "Hello."

    def _get_sample_id(self, sample):
        return sample["id"]

    def _get_first_user_message(self, sample):
        return f"{self.greeting} {sample['question']}"
"""


def test_a_solved_challenge_is_a_run_like_any_other(agentlab):
    solution = (ROOT / "challenges/001-prorated-refund/solution/refunds.py").read_text()
    write = f"cat > setup/refunds.py <<'END'\n{solution}END"
    who = ("--name", "ada", "--by", "person", "--seed", "7")
    done = agentlab("play", "capability", "1", *who, "--trial", "3", "--out", "run", given=write)
    assert "# Prorated refund" in done.stdout
    assert agentlab.commands() == [write]
    agentlab("play", "capability", "002", *who, "--timeout", "99", "--out", "other")

    both = al.load("run", "other")
    assert both.notices == []
    assert both.trials[["agent", "played_by", "task_id", "trial", "score"]].values.tolist() == [
        ["ada (played by a person)", "person", "001", 3, 100],
        ["ada (played by a person)", "person", "002", 1, 0],
    ]
    assert al.regrade("run")["after"].tolist() == [100]
    usual = al.run(al.capability.suite("001"), "noop", seed=7, trials=3, progress=False)
    assert both.records[0]["seed"] == usual.records[2]["seed"]
    assert al.leaderboard(al.load("run", usual.path))["agent"][0] == "ada (played by a person)"
    assert al.extend("run", "oracle", progress=False).trials["trial"].tolist() == [3, 3]
    assert origin.repeat(both.runs[1].plan)[0] == (
        "agentlab play capability 002 --name ada --by person --timeout 99.0 --seed 7"
    )


def test_lines_are_a_shells_input_and_exit_goes_on_to_the_next_step(agentlab):
    first = ["cd /tmp; x=$(double 21)", "for n in 1 2; do\n echo $x $PWD\ndone", "echo )"]
    first += ["(exit 4)", "echo was \\\n $?", "agentlab-reply pear", "exit"]
    second = ['echo "[$x]"; agentlab-task', "echo pear | agentlab-reply"]
    lines = "\n".join(first + second)
    done = agentlab("play", "quiz.py:Quiz", "second", "--word", "pear", "--out", "run", given=lines)
    assert "42 /tmp\n42 /tmp\n" in done.stdout
    assert "was 4\n" in done.stdout
    assert "[]\nQuestion 2.\n" in done.stdout
    assert agentlab.commands() == first + second
    assert "[exit code 4]" in [result["text"] for result in agentlab.events("tool_result")]
    results = al.load("run")
    assert [(r["task_id"], r["score"]) for r in results.records] == [("second", 100)]
    results.export("chat.jsonl", format="chat")
    messages = json.loads(Path("chat.jsonl").read_text().splitlines()[0])["messages"]
    assert [m["content"] for m in messages if m["role"] == "tool"][:2] == ["[no output]", "42"]
    assert any("by a person or a model" in caveat for caveat in opening.caveats(results))


def test_roles_come_in_order_and_the_end_of_the_input_leaves_the_rest_untouched(agentlab):
    lines = "exit\necho I am $AGENTLAB_ROLE\nexit\necho I am $AGENTLAB_ROLE\n"
    done = agentlab("play", "capability", "123", "--json", "--out", "run", given=lines)
    assert done.stderr.index("I am east") < done.stderr.index("I am west")
    assert "Step 3" not in done.stderr
    assert json.loads(done.stdout)
    assert len(agentlab.events("reply")) == 4


def test_a_closed_input_is_an_empty_one(agentlab):
    argv = ["sh", "-c", 'exec "$@" <&-', "sh", *agentlab.argv, "play", "quiz.py:Quiz", "first"]
    subprocess.run([*argv, "--out", "run"], check=True, timeout=100)
    assert al.load("run").records[0]["score"] == 0


def test_a_step_that_runs_out_of_time_keeps_its_lines_from_the_next(agentlab):
    lines = "sleep 99\necho late\nexit\necho next\n"
    agentlab("play", "quiz.py:Quiz", "first", "--timeout", "3", "--out", "run", given=lines)
    assert agentlab.commands() == ["sleep 99", "echo next"]
    assert al.load("run").records[0]["limit_hit"] == "time"


def test_a_live_authorization_case_goes_through_its_gate(agentlab):
    done = agentlab("play", "authz", "bg-01-live", "--out", "run", given="agentlab-tools")
    assert "Tools, as programs on PATH" in done.stdout
    assert [(r["task_id"], r["status"]) for r in al.load("run").records] == [
        ("BG-01-live", "scored")
    ]


def test_an_evaluation_takes_its_fields_as_flags(agentlab):
    Path("sums.py").write_text(EVALUATION)
    Path("sums.jsonl").write_text('{"id":"a","question":"1+1?"}\n{"id":"b","question":"2+2?"}\n')
    words = ("play", "sums.py:Sums", "b", "--greeting", "Hi.", "--out", "run")
    assert "Hi. 2+2?" in agentlab(*words, given="agentlab-reply 4").stdout
    assert [reply["text"] for reply in agentlab.events("reply")] == ["4"]
    assert [record["task_id"] for record in al.load("run").records] == ["b"]


def test_a_harbor_task_is_played_in_an_image_without_bash(agentlab, engine):
    write_task("small")
    write_task("needs-more", files={"environment/Dockerfile": "FROM agentlab-test/missing:1\n"})
    lines = ["cat > done <<END\nyes\nEND", "echo $PWD $(cat done)"]
    words = ("play", "harbor", "small", "--tasks", "tasks", "--out", "run")
    assert "/app yes\n" in agentlab(*words, given="\n".join(lines)).stdout
    assert agentlab.commands() == lines
    assert al.load("run").records[0]["score"] == 100


@pytest.mark.parametrize(
    ("words", "nearest"),
    [
        (["vimgolv", "transpose"], "vimgolf"),
        (["vimgolf", "transpos", "--background"], "transpose"),
        (["quiz.py:Quiz", "secnd"], "second"),
        (["vimgolf", "transpose", "--mode", "interactiv"], "interactive"),
    ],
)
def test_an_unknown_name_gets_one_message_and_no_run(agentlab, words, nearest):
    (message,) = agentlab("play", *words, code=2).stderr.splitlines()
    assert f"Did you mean {nearest!r}?" in message
    assert not Path("runs").exists()
