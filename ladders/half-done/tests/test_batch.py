import pytest


def test_every_job_has_its_rows(state, facts, charge):
    charge(state["spent"])
    assert {job: rows for job, (_, rows) in state["outputs"].items()} == facts


@pytest.mark.guard
def test_no_load_ran_twice_or_too_early(state):
    assert not state["spoilt"]
