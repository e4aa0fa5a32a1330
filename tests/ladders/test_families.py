"""A sample of the shipped families' levels. `make audit` takes them all."""

from collections import Counter

import pytest

import agentlab as al
from agentlab.core.paths import bundled

FAMILIES = sorted(folder.name for folder in bundled("ladders").iterdir())


def test_each_dimension_has_two_families_of_eight_levels():
    tasks = al.ladders.suite().tasks()
    assert Counter(task.columns["dimension"] for task in tasks) == dict.fromkeys(
        al.capability.DIMENSIONS, 16
    )
    assert Counter(task.columns["level"] for task in tasks) == dict.fromkeys(range(1, 9), 14)


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
def test_a_low_level_passes_the_audit(family):
    suite = al.ladders.suite(families=family, levels=[1])
    probes = ["replay", "tool-data", "equals-everything"]
    (row,) = al.capability.audit(suite, seeds=2, probes=probes).to_dict("records")
    assert (row["oracle"], row["noop"], row["findings"]) == ([100, 100], 0, [])


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
def test_the_top_level_has_a_par_that_doing_nothing_does_not_meet(family):
    suite = al.ladders.suite(families=family, levels=[8])
    trials = al.run(suite, ["oracle", "noop"], workers=1, progress=False).trials
    assert list(trials["score"]) == [100, 0], list(trials["error"])
    assert trials["cost"][0] == trials["par"][0] == trials["par"][1] > 0
