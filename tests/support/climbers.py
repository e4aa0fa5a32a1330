"""Runs of the ladders suite in which chance stands in for the trials, and all else is real."""

import math
import random

import pandas as pd

import agentlab as al
from agentlab.core.records import TrialKey
from agentlab.ladders.climb import Climb
from agentlab.runner.plan import trial_seed

PLANNING = ["dipping-line", "stack-yard"]


def logistic(midpoint, slope=1.0, lapse=0.0, apart=0.0):
    """Give an agent that fails easy trials at the rate `lapse`, and finds one family easier."""

    def solves(rung, seed):
        own = midpoint + (apart if rung.folder.name == "stack-yard" else -apart) / 2
        chance = (1 - lapse) / (1 + math.exp(slope * (rung.level - own)))
        return random.Random(seed).random() < chance

    return solves


def simulated(solves, runs, trials, *, adaptive):
    """Give the horizons of many runs of one agent on the two planning families."""
    rungs, table = al.ladders.suite(families=PLANNING).challenges, []
    for run in range(runs):
        left = [TrialKey(task, "", "", n) for n in range(1, trials + 1) for task in rungs]
        rows = {}
        while keys := Climb(rungs)(left, rows) if adaptive else left:
            for key in keys:
                passed = solves(rung := rungs[key.task_id], trial_seed(run, rung.id, key.trial))
                rows[key] = {"status": "scored", "passed": passed}
                table.append([f"run {run}", rung.id, key.trial, 100 * passed, rung.level])
            left = [key for key in left if key not in rows]
        table += [[f"run {run}", k.task_id, k.trial, None, rungs[k.task_id].level] for k in left]
    frame = pd.DataFrame(table, columns=["agent", "task_id", "trial", "score", "level"])
    return al.analysis.horizon(al.load(frame, max_score=100), by=None)


def coverage(horizons, truth):
    return ((horizons["ci_low"] <= truth) & (truth <= horizons["ci_high"])).mean()
