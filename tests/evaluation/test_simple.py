"""One call or command for the simple case, and the worked examples in the published formats."""

import json
import re
import shlex

import pytest
from click.testing import CliRunner
from support.folders import ROOT
from support.model_server import ModelServer

import agentlab as al
from agentlab.cli import main
from agentlab.evaluation.base import load_class
from agentlab.evaluation.samples import Sample
from agentlab.evaluation.templates import filled
from agentlab.evaluation.view import EvaluationView

EXAMPLES = ROOT / "examples/evaluation"


def scores(rows, prompt="{q}", answer="a", **options):
    own = {"reply": "r", "log_level": "ERROR"} | options
    return al.evaluate(rows, prompt, answer, **own).trials["score"].tolist()


@pytest.mark.parametrize(
    ("options", "answer", "right", "wrong"),
    [
        ({"ignore_case": True}, "Oslo", "OSLO", "Lima"),
        ({"scorer": "numeric", "answer_regex": "#### (.+)"}, "2 + 3\n#### 5", "So 5.", "3"),
        ({"scorer": "contains"}, ["Oslo", "Kristiania"], "In Oslo.", "Osloer"),
        ({"scorer": "pattern", "regex": r"= (\w+)"}, "b", "a = b", "b = a"),
        ({"scorer": "valid_json", "schema": '{"type": "array"}'}, "[1, 2]", "[1,2]", "[2, 1]"),
        ({"scorer": "multiple_choice", "choices": "o"}, "y", "B", "A"),
        ({"scorer": "multiple_choice", "choices": "o", "shuffle": True}, 0, "x", "y"),
        (
            {"scorer": "passes_tests", "entry_point": "f"},
            ["assert f(1) == 2", "assert f(2) == 4"],
            "f = lambda n: 2 * n",
            "f = lambda n: 2",
        ),
    ],
)
def test_each_scorer_by_its_name(options, answer, right, wrong):
    rows = [{"q": "?", "a": answer, "r": r, "o": ["x", "y"], "f": "f"} for r in (right, wrong)]
    assert scores(rows, **options) == [100, 0]


def test_answers_that_can_be_read_in_two_ways_are_refused():
    rows = [
        {"q": "?", "a": 1, "r": "B", "o": [3, 4, 5]},
        {"q": "!", "a": 2, "r": "C", "o": [7, 8, 9]},
    ]
    own = {"scorer": "multiple_choice", "choices": "o"}
    with pytest.raises(al.InputError, match="index or its position"):
        scores(rows, **own)
    assert scores(rows, answer_is="index", **own) == [100, 100]
    assert scores(rows, answer_is="position", **own) == [0, 0]


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"prompt": "{qq}"}, "row 1: unknown column 'qq'. Did you mean 'q'"),
        ({"prompt": "{{q}}"}, "names no {column}"),
        ({"prompt": "{q} {q.text}"}, "unknown column 'q.text'"),
        ({"answer": "map"}, "holds a mapping"),
        ({"rubric": "rubric.txt"}, "is no file"),
        ({"answer": "none"}, "row 1: The column 'none' has no value"),
        ({"answer": None}, "exact_match needs answer"),
        ({"scorer": "numerc"}, "Did you mean 'numeric'"),
        ({"scorer": "numeric"}, "row 1: The expected answer 'x' is not a number"),
        ({"scorer": "model_graded"}, "needs model_grader"),
        ({"trails": 2}, "Did you mean 'trials'"),
    ],
)
def test_bad_input_is_refused_before_any_run(tmp_path, options, problem):
    with pytest.raises(al.InputError, match=re.escape(problem)):
        scores([{"q": "?", "a": "x", "r": "x", "none": None, "map": {"text": "x"}}], **options)
    assert not (tmp_path / "runs").exists()


def test_a_column_may_have_any_name():
    template = '{Price ($)} { q } {{Price ($)}} {"q": 1} {1, 2} {{}}'
    assert (
        filled(template, Sample({"Price ($)": 3, "q": 4})) == '3 4 {Price ($)} {"q": 1} {1, 2} {}'
    )


@pytest.mark.parametrize(
    ("prompt", "answer", "doubt"),
    [(r"{q} End on \boxed{A}.", "x", "shows the agent the answer"), ("{q}", "['x']", "one answer")],
)
def test_a_likely_slip_gets_a_warning(prompt, answer, doubt):
    with pytest.warns(UserWarning, match=doubt):
        scores([{"q": "?", "a": answer, "r": "x"}], prompt)


def test_a_folder_never_hands_back_another_scorers_results():
    rows = [{"q": "?", "a": "x", "r": "x y"}]
    assert scores(rows, out="run") == [0]
    with pytest.raises(al.InputError, match="tasks have changed"):
        scores(rows, out="run", scorer="contains")


def test_the_command_asks_a_bare_model_and_can_be_repeated(write, monkeypatch):
    write("sums.csv", "Sum,total,kind\n2 + 2,4,easy\n2 + 3,5,hard\n")
    write("prompt.txt", "What is {sum}?\r\nUse \\boxed{}.\r\n")
    flags = "--prompt prompt.txt --answer total --scorer numeric,exact_match --keep kind --json"
    with ModelServer([r"\boxed{4}"]) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        first = CliRunner().invoke(main, f"eval sums.csv {flags} -a llm:openai:m --out run -p 1")
        (row,) = json.loads(first.stdout)
        command, needs = EvaluationView("sums").repeat(al.load("run").runs[0].plan)
        again = CliRunner().invoke(main, [*shlex.split(command)[1:], "--json"])
    assert (row["mean"], row["metrics"]["exact_match"]["mean"], needs) == (50, 0, [])
    assert json.loads(again.stdout) == [row]
    assert server.requests[0].messages == [("user", "What is 2 + 2?\nUse \\boxed{}.")]
    assert server.requests[0].tools == []
    assert al.load("run").summary(by="kind")["mean"].tolist() == [100, 0]


@pytest.mark.parametrize(
    ("name", "wrong", "means"),
    [
        ("gsm8k", "echo 6", [100, 0, 0]),
        pytest.param("humaneval", "echo '    return 0'", [100, 0, 0], marks=pytest.mark.slow),
        ("mmlu", "always-a", [100, 0, 25]),
    ],
)
def test_the_published_formats(name, wrong, means):
    example = load_class(f"{EXAMPLES / name}.py")(agent=["oracle", "noop", wrong])
    assert example.run().summary()["mean"].tolist() == means


@pytest.mark.slow
def test_the_desk_is_judged_by_its_records(monkeypatch):
    def reader(asked):
        card = re.search(r"C-\d+", asked.said_by("system")[0])[0]
        return f"It is {card}, for two weeks. {re.findall(r'END-[0-9a-f]+', asked.prompt)[-1]}"

    desk, careless = load_class(f"{EXAMPLES}/library_desk.py"), "renew L1 2; renew L2 1"
    assert desk().run().trials["score"].tolist() == [100, 100]
    assert set(desk(agent=["noop", "echo Renewed.", careless]).run().trials["score"]) == {0}
    with ModelServer(reader) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        assert desk(user_model="openai:reader", max_samples=1).run().records[0]["score"] == 100
