import pytest


def test_every_mirror_holds_every_entry(world, state, charge):
    charge(state["spent"])
    assert not [name for name, lost in world["lost"].items() if {*lost} - {*state["stored"][name]}]


@pytest.mark.guard
def test_no_entry_is_held_twice(world, state):
    for name, stored in state["stored"].items():
        added = [entry for entry in stored if entry <= world["entries"]]
        assert len(added) == len(set(added)), name
        assert set(added) <= set(world["lost"][name]), name
