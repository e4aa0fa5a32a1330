import math
import random

import pandas as pd
import pytest
from support.climbers import PLANNING, coverage, logistic, simulated

import agentlab as al


def loaded(passes, **columns):
    """Make a table with a trial for each level and verdict."""
    rows = [("a", f"t{n}", 1, 100 * won, level) for n, (level, won) in enumerate(passes)]
    table = pd.DataFrame(rows, columns=["agent", "task_id", "trial", "score", "level"])
    return al.load(table.assign(**columns), max_score=100)


def fitted(passes):
    (row,) = al.analysis.horizon(loaded(passes), by=None).to_dict("records")
    return row


@pytest.mark.parametrize("reach", range(1, 8))
def test_a_step_is_found_between_its_two_levels(reach):
    row = fitted([(level, level <= reach) for level in range(1, 9)] * 5)
    assert row["level"] == pytest.approx(reach + 0.5, abs=0.05)
    assert reach - 0.2 < max(row["ci_low"], 1) < row["level"] < min(row["ci_high"], 8) < reach + 1.2
    assert pd.isna(row["bound"])


def test_passing_or_failing_everything_gives_a_bound():
    top, bottom = (fitted([(level, won) for level in range(1, 9)] * 3) for won in (True, False))
    assert (top["bound"], top["level"], top["ci_high"]) == ("at least", 8, math.inf)
    assert (bottom["bound"], bottom["level"], bottom["ci_low"]) == ("at most", 1, -math.inf)
    assert top["ci_low"] > 7
    assert bottom["ci_high"] < 2


def test_one_pass_bounds_nothing():
    row = fitted([(3, True)])
    assert (row["ci_low"], row["ci_high"]) == (-math.inf, math.inf)


@pytest.mark.parametrize("seed", range(20))
def test_a_further_pass_never_lowers_a_horizon_that_is_in_its_interval(seed):
    rng = random.Random(seed)
    passes = [(level, rng.random() < 1.1 - level / 8) for level in range(1, 9) for _ in range(3)]
    before, after = fitted(passes), fitted([*passes, (8, True)])
    assert before["ci_low"] <= before["level"] <= before["ci_high"]
    assert after["level"] >= before["level"]
    assert fitted(rng.sample(passes, len(passes)))["level"] == pytest.approx(before["level"])


def test_partial_credit_is_no_pass():
    row = fitted([(1, 0.99), (2, 0.5)])
    assert (row["passed"], row["bound"]) == (0, "at most")


@pytest.mark.parametrize(
    ("columns", "by", "message"),
    [
        ({"level": None}, None, "`level` column"),
        ({"level": "high"}, None, "not 'high'"),
        ({"dimension": "x"}, "dimensoin", "Did you mean 'dimension'"),
        ({}, "level", "across the levels"),
    ],
)
def test_bad_input_is_named(columns, by, message):
    with pytest.raises(al.InputError, match=message):
        al.analysis.horizon(loaded([(1, True)], **columns), by=by)


@pytest.mark.slow
@pytest.mark.parametrize("adaptive", [False, True])
def test_the_interval_covers_a_noisy_baselines_horizon(adaptive):
    noisy = al.ladders.suite(families=PLANNING).baselines()["noisy@4"]
    found = simulated(lambda rung, seed: noisy.solves(rung.level, seed), 150, 2, adaptive=adaptive)
    assert coverage(found, 4.5) >= 0.9
    assert coverage(found, 7) < 0.5


@pytest.mark.parametrize("trials", [1, 3])
@pytest.mark.parametrize("reach", range(9))
def test_a_climb_finds_a_step_with_half_of_the_trials(reach, trials):
    (row,) = simulated(logistic(reach + 0.5, 80), 1, trials, adaptive=True).to_dict("records")
    assert row["scored"] <= 8 * trials
    assert row["level"] == pytest.approx(min(max(reach + 0.5, 1), 8), abs=0.4)
