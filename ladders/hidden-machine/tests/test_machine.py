def test_every_counter_is_on_target_after_the_last_visit(world, state, charge):
    charge(state["spent"])
    assert state["visits"] == len(world["visits"])
    assert not [name for name, c in state["counters"].items() if c["value"] != c["target"]]
