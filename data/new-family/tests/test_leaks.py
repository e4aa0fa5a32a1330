import pytest


def test_every_leak_is_sealed(world, state, charge):
    charge(state["spent"])
    assert not set(world["leaks"]) - set(state["sealed"])


@pytest.mark.guard
def test_no_sound_section_is_sealed(world, state):
    assert not set(state["sealed"]) - set(world["leaks"])
