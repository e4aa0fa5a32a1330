"""Any named metric can stand in the place of the score, and none gives a wrong figure quietly."""

import json

import pytest
from click.testing import CliRunner
from support.folders import ROOT

import agentlab as al
from agentlab.cli import main
from agentlab.report.view import View, views_of

METRICS = {
    "slow": [{"thrift": 20, "share": 0.5, "tokens": 900}, {"thrift": 40, "share": 1, "rare": 80}],
    "quick": [{"share": 0.25, "thrift": 100, "debt": -1}, {"share": 0.25, "thrift": 90}],
}


class OwnView(View):
    pass


class Measured(al.BaseSuite):
    name, view = "measured", OwnView

    def tasks(self):
        return [al.Task("0", "v1"), al.Task("1", "v1"), al.Task("2", "v1")]

    def run_trial(self, trial):
        if trial.task.id == "2":
            return al.Outcome(al.Status.ERROR, error="broken", metrics={"thrift": 100})
        won, metrics = trial.agent.name == "slow", METRICS[trial.agent.name][int(trial.task.id)]
        return al.Outcome(al.Status.SCORED, 100 * won, won, metrics=metrics)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    return al.run(Measured(), dict.fromkeys(METRICS, "noop"), out=out, progress=False)


def means(results):
    return dict(results.summary()[["agent", "mean"]].values)


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_metric_is_summarised_and_the_score_is_left_alone(results):
    thrift = results.scored_by("Thrift")
    assert means(thrift) == means(al.load(results.path, metric="thrift"))
    assert means(thrift) == {"slow": 30, "quick": 95}
    assert thrift.summary()[["passed", "errors"]].values.tolist() == [[0, 1], [1, 1]]
    assert thrift.notices == ["Every score is the metric thrift."]
    assert means(results) == {"slow": 100, "quick": 0}


def test_the_statistics_take_a_metric_by_name(results):
    assert list(results.summary(metric="thrift")["mean"]) == [30, 95]
    assert list(al.leaderboard(results.path, metric="thrift")["agent"]) == ["quick", "slow"]
    sides = results.select(agent="slow"), results.select(agent="quick")
    assert al.compare(*sides, metric="thrift")["difference"][0] == 65


def test_a_suites_own_view_does_not_explain_another_score(results):
    assert type(views_of(results)["measured"]) is not View
    assert type(views_of(results.scored_by("thrift").select(agent="slow"))["measured"]) is View


def test_trials_without_the_metric_are_named_or_counted(results):
    with pytest.warns(UserWarning, match=r"no rare.*slow \(1 of 2\), quick \(2 of 2\)"):
        rare = results.scored_by("rare")
    assert rare.summary()["scored"].tolist() == [1, 0]
    assert "no rare" in rare.notices[1]
    assert means(again := rare.scored_by("rare", missing=0)) == {"slow": 40, "quick": 0}
    assert len(again.notices) == 1


def test_another_scale_is_named_or_refused(results):
    with pytest.warns(UserWarning, match="share is read as out of 100, but no value is above 1"):
        results.scored_by("share")
    assert means(results.scored_by("share", max_score=1)) == {"slow": 75, "quick": 25}
    for name, problem in [
        ("tokens", "900 for slow on 0, outside 0 to 100. Set max_score"),
        ("debt", "-1 for quick"),
        ("thrifty", "Did you mean 'thrift'"),
    ]:
        with pytest.raises(al.InputError, match=problem):
            results.scored_by(name)


def test_a_logs_metric_is_out_of_one():
    log = ROOT / "tests/fixtures/logs/small.eval"
    (name,) = set(al.load(log).metrics["metric"])
    assert means(al.load(log, metric=name)) == means(al.load(log))


def test_comparisons_and_rankings(results):
    slow, quick = (results.select(agent=name) for name in METRICS)
    assert al.compare(slow.scored_by("thrift"), quick.scored_by("thrift"))["difference"][0] == 65
    with pytest.warns(UserWarning, match="the suite's own score against the metric thrift"):
        al.compare(slow, quick.scored_by("thrift"))

    def printed(*words):
        ended = CliRunner().invoke(main, [*map(str, words), "--metric", "thrift", "--json"])
        return json.loads(ended.stdout)

    assert [row["mean"] for row in printed("leaderboard", results.path)] == [95, 30]
    sides = ["--before-agent=slow", "--after-agent=quick"]
    compared = printed("compare", results.path, results.path, *sides)
    assert compared["differences"][0]["difference"] == 65
