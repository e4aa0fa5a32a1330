"""Simulates agents of known skill, and counts how often the horizon's interval holds the truth."""

import math
import sys
from itertools import product
from pathlib import Path

import agentlab as al

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.climbers import PLANNING, coverage, logistic, simulated

RUNS, LEAST_COVERAGE = 400, 0.9
BASELINES = al.ladders.suite(families=PLANNING).baselines()


def baseline(name):
    return lambda rung, seed: BASELINES[name].solves(rung.level, seed)


# Each agent, and the level at which it passes half the time.
AGENTS = {
    "oracle@5": (baseline("oracle@5"), 5.5),
    "noisy@2": (baseline("noisy@2"), 2.5),
    "noisy@4": (baseline("noisy@4"), 4.5),
    "noisy@7": (baseline("noisy@7"), 7.5),
    "shallow curve": (logistic(4.2, slope=0.5), 4.2),
    "steep curve": (logistic(3.2, slope=4), 3.2),
    "fails a tenth at any level": (logistic(6, 1.5, lapse=0.1), 6 + math.log(0.8) / 1.5),
    "families 3 levels apart": (logistic(4.5, 1.5, apart=3), 4.5),
}


def main():
    print(f"{'agent':<28}trials  mode      covered  median error  trials run")
    covered = []
    for (name, (solves, truth)), trials, adaptive in product(AGENTS.items(), (1, 4), (False, True)):
        found = simulated(solves, RUNS, trials, adaptive=adaptive)
        covered.append(coverage(found, truth))
        error, mode = (found["level"] - truth).abs().median(), "adaptive" if adaptive else "grid"
        figures = f"{covered[-1]:>7.1%}  {error:>12.2f}  {found['scored'].mean():>10.1f}"
        print(f"{name:<28}{trials:>6}  {mode:<8}  {figures}", flush=True)
    print(f"Covered: {sum(covered) / len(covered):.1%} in all, and {min(covered):.1%} at worst.")
    sys.exit(int(min(covered) < LEAST_COVERAGE))


if __name__ == "__main__":
    main()
