import pytest


def test_every_load_has_output_and_every_report_is_right(world, state, charge):
    charge(state["spent"])
    outputs, cancelled = state["outputs"], set().union(*state["cancelled"].values())
    assert not world["jobs"].keys() - outputs.keys() - cancelled
    for name, job in world["jobs"].items():
        if job["kind"] == "report":
            assert outputs[name] == sum(outputs.get(need, 0) for need in job["needs"]), name


@pytest.mark.guard
def test_no_load_ran_twice_too_early_or_while_cancelled(state):
    assert not state["spoilt"]
