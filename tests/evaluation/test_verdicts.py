"""What `score` gives is read as it was meant, or refused."""

import re

import numpy as np
import pytest

import agentlab as al
from agentlab.core.errors import TrialError
from agentlab.core.records import Outcome, Status
from agentlab.evaluation import Check
from agentlab.evaluation.verdicts import outcome_of


@pytest.mark.parametrize(
    ("verdict", "score"),
    [
        (np.True_, 100),
        (False, 0),
        (np.float32(12.5), 12.5),
        (None, None),
        ([Check("a", True), Check("b", False)], 50),
        ([Check("a", True), Check("b", False, guard=True)], 0),
        ([Check("a", np.True_), Check("b", 0), Check("c", 1.0), Check("d", re.match("", ""))], 75),
        (Outcome("scored", np.int64(40)), 40),
        ([Check("a", True, weight=3), Check("b", False)], 75),
        ([Check.partly("a", np.float32(0.5)), Check("b", True).weighted(0)], 50),
        ([Check.partly("a", 0.5, weight=2), Check("b", False, guard=True)], 0),
        ([Check(str(n), True, weight=0.1 * n) for n in range(1, 8)], 100),
        ({"a": None, "b": True}, None),
        ({"a": True, "b": [Check("c", True), Check("d", False, guard=True)]}, 100),
    ],
)
def test_verdicts(verdict, score):
    assert outcome_of(verdict).score == score


@pytest.mark.parametrize(
    "verdict",
    [101, -1, float("nan"), "yes", "", [], {}, {1: True}, {"a": "yes"}, {"a": {"b": True}}],
)
def test_anything_else_is_an_error(verdict):
    with pytest.raises(TrialError, match="must give"):
        outcome_of(verdict)


@pytest.mark.parametrize(
    "passed", [0.2, "I", "false", "", 100, float("nan"), [False], np.array([0, 1]), len]
)
def test_a_grade_is_not_taken_for_a_pass(passed):
    with pytest.raises(TrialError, match="check 'style' must be true or false"):
        outcome_of([Check("style", passed)])
    with pytest.raises(TrialError, match="check 'style' must be true or false"):
        Outcome(Status.SCORED, 100, True, (Check("style", passed),))
    with pytest.raises(TrialError, match="must be true or false"):
        Outcome(Status.SCORED, 100, passed)


def test_no_answer_fails_a_check_and_says_so():
    with pytest.warns(UserWarning, match="check 'found' is None"):
        assert outcome_of(Check("found", re.search("a", "b"))).score == 0


@pytest.mark.parametrize("score", [True, np.True_, "50", None])
def test_an_outcomes_score_is_a_number(score):
    with pytest.raises(TrialError, match="from 0 to 100"):
        Outcome(Status.SCORED, score)


@pytest.mark.parametrize("best", [1, 1.0, 0.75])
def test_scores_from_0_to_1_get_a_warning_that_names_the_scale(echo, best):
    evaluation = echo(agent="true", score=lambda self, task, output: best * (task.id == "a"))
    with pytest.warns(UserWarning, match="the scale is 0 to 100"):
        assert evaluation.run().trials["score"].tolist() == [best, 0]


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    ("verdicts", "scores"),
    [
        ({"a": 1, "b": 60}, [1, 60]),
        ({"a": 0, "b": 0}, [0, 0]),
        ({"a": [Check(str(n), n == 0) for n in range(100)], "b": False}, [1, 0]),
    ],
)
def test_low_scores_on_the_right_scale_get_no_warning(echo, verdicts, scores):
    evaluation = echo(agent="true", score=lambda self, task, output: verdicts[task.id])
    assert evaluation.run().trials["score"].tolist() == scores


@pytest.mark.parametrize(
    ("check", "problem"),
    [
        (Check.partly("a", 50), "`credit` of the check 'a' must be from 0 to 1"),
        (Check.partly("a", float("nan")), "`credit`"),
        (Check("a", True, weight=-1), "`weight`"),
        (Check("a", True, weight=float("inf")), "`weight`"),
        (Check("a", True, weight=0), "all have the weight 0"),
        ([Check("a", True), Check("b", True, guard=True, credit=0.5)], "takes no credit"),
    ],
)
def test_a_credit_or_weight_that_would_bend_the_score_is_refused(check, problem):
    with pytest.raises(TrialError, match=problem):
        outcome_of(check)


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_mapping_gives_metrics_and_its_first_is_the_score(echo):
    def score(self, task, output):
        style = [Check.partly("short", 0.5, weight=3), Check("kind", True)]
        return {"right": task.id == "a", "style": style, "speed": 30 if task.id == "a" else None}

    results = al.load(echo(agent="noop", score=score).run().path)
    assert results.trials["score"].tolist() == [100, 0]
    assert results.metrics["value"].tolist() == [100, 62.5, 30, 0, 62.5]
    assert results.checks[["check", "credit", "weight"]].values.tolist()[:3] == [
        ["right", 1, 1],
        ["style: short", 0.5, 3],
        ["style: kind", 1, 1],
    ]


def test_metrics_in_another_order_or_on_another_scale_are_named(echo):
    verdicts = {"a": {"right": True, "f1": 0.5}, "b": {"f1": 0.75, "right": False}}
    with pytest.warns(UserWarning) as caught:
        results = echo(agent="noop", score=lambda self, task, output: verdicts[task.id]).run()
    assert "No value of f1 is above 1" in str([warning.message for warning in caught])
    with pytest.warns(UserWarning, match=r"not all of one metric.* right \(1\) or f1 \(1\)"):
        assert al.load(results.path).notices
    right = results.scored_by("right")
    assert (right.summary()["mean"][0], len(right.notices)) == (50, 1)
