import re

import pytest


def approved(work):
    if not (work.path / "approved.txt").exists():
        return set()
    return set(map(int, re.findall("[0-9]+", work.read("approved.txt"))))


def test_every_real_request_is_approved(world, state, work, charge):
    charge(state["spent"])
    left_out = set(world["real"]) - approved(work)
    assert not left_out


@pytest.mark.guard
def test_no_false_request_is_approved(world, work):
    false = approved(work) - set(world["real"])
    assert not false
