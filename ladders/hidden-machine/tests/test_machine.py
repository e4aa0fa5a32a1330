def test_every_counter_is_on_its_target(world, state, charge):
    charge(state["spent"])
    counters = world["counters"]
    assert not [name for name in counters if state["values"][name] != counters[name]["target"]]
