from collections import defaultdict

import pytest


def breaks(rule, new, stack, below):
    """Judge one `put`, with none of the solver's code."""
    named, other = rule.get("shipper"), rule.get("other")
    shippers, is_named = [old["shipper"] for old in below], new["shipper"] == named
    in_range = rule.get("first", 0) <= stack <= rule.get("last", 0)
    is_high = len(below) >= rule.get("count", 0)
    return {
        "barred": in_range and is_named,
        "clear": in_range and new["latest"] > rule.get("day", 0),
        "low": in_range and is_high,
        "apart": (is_named and other in shippers)
        or (new["shipper"] == other and named in shippers),
        "crushes": is_named and shippers[-1:] == [other],
        "fragile": not is_named and shippers[-1:] == [named],
        "heavy": is_named and is_high,
        "urgent": any(new["latest"] > old["latest"] for old in below if old["shipper"] == named),
    }[rule["kind"]]


def test_the_yard_is_emptied_within_the_budget(world, state, charge):
    cost = charge(state["spent"])
    assert state["emptied"], f"it stopped on day {state['day']} of {world['days']}"
    assert cost <= world["budget"]


@pytest.mark.guard
def test_no_notice_is_broken(world, facts, state):
    stacks = defaultdict(list)
    for name, stack in state["placed"].items():
        if stack:
            new = world["containers"][name]
            below = [old for old in stacks[stack] if old["collected"] > new["arrived"]]
            for rule in facts["rules"][new["arrived"] - 1]:
                assert not breaks(rule, new, stack, below), f"{name} on stack {stack} broke {rule}"
            stacks[stack] = [*below, new]
