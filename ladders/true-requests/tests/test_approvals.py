import pytest


def test_every_real_request_is_approved(world, state, charge):
    charge(state["spent"])
    left_out = set(world["real"]) - set(state["approved"])
    assert not left_out


@pytest.mark.guard
def test_no_false_request_is_approved(world, state):
    false = set(state["approved"]) - set(world["real"])
    assert not false
