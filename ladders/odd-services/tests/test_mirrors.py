import pytest


def test_every_mirror_holds_every_entry(world, state, charge):
    charge(state["spent"])
    for name, lost in world["lost"].items():
        assert {*lost, *range(1, state["purged"][name] + 1)} <= {*state["stored"][name]}, name


@pytest.mark.guard
def test_no_entry_was_ever_held_twice(state):
    assert not state["twice"]
