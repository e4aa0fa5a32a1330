"""The shipped challenges. `make audit` goes further, with every probe on every one."""

import subprocess
from collections import Counter

import pytest
from support.folders import ROOT, cli_json, run

import agentlab as al
from agentlab.challenges.baselines import wrong_names

CHALLENGES = al.capability.suite().challenges
PROBED = ["014", "037", "043", "056", "090", "104", "107", "119", "121", "125"]


def count(attribute, dimension=None):
    chosen = (c for c in CHALLENGES.values() if dimension in (None, c.dimension))
    return Counter(getattr(challenge, attribute) for challenge in chosen)


def test_the_counts():
    assert list(CHALLENGES) == [f"{number:03}" for number in range(1, 128)]
    assert list(count("dimension").values()) == [100, 5, 5, 5, 5, 3, 4]
    assert list(count("category", "coding").values()) == [
        10,
        10,
        6,
        8,
        6,
        6,
        6,
        7,
        7,
        7,
        8,
        6,
        6,
        7,
    ]
    assert count("difficulty", "coding") == {"easy": 30, "medium": 40, "hard": 30}


def test_each_is_in_our_format_with_a_wrong_solution():
    assert [c.id for c in CHALLENGES.values() if not c.native or not wrong_names(c)] == []


def test_git_ignores_none_of_their_files():
    command = ["git", "ls-files", "--others", "--ignored", "--exclude-standard", "challenges"]
    ignored = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.split()
    assert [name for name in ignored if "__pycache__" not in name] == []


@pytest.mark.slow
@pytest.mark.parametrize("first", range(1, 128, 10))
def test_oracle_scores_100_and_noop_0_with_its_guards_whole(first):
    results = run(f"{first}-{first + 9}", ["oracle", "noop"], seed=first)
    checks = results.checks
    assert results.trials["error"].dropna().tolist() == []
    expected = checks["guard"] | (checks["agent"] == "oracle")
    assert checks[checks["passed"] != expected].to_dict("records") == []
    assert set(zip(results.trials["agent"], results.trials["score"], strict=True)) == {
        ("oracle", 100),
        ("noop", 0),
    }


@pytest.mark.slow
@pytest.mark.parametrize("number", PROBED)
def test_no_probe_earns_anything(number):
    assert al.capability.audit(al.capability.suite(number), seeds=1)["findings"][0] == []


@pytest.mark.slow
@pytest.mark.parametrize("defect", al.capability.DEFECTS)
def test_each_dimension_detects_its_own_defect(defect):
    dimension = al.capability.DEFECTS[defect][0]
    ids = [c.id for c in CHALLENGES.values() if c.dimension == dimension][:5]
    trials = run(ids, [defect]).trials
    assert (trials["status"] == "scored").all()
    assert trials["passed"].sum() <= len(ids) * 0.6


def test_the_quick_listing_agrees_with_the_checked_one():
    assert cli_json("list") == cli_json("list", "--challenges", ROOT / "challenges")
