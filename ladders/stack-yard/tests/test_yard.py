def test_the_yard_is_emptied_within_the_budget(world, state, charge):
    lifts = charge(state["spent"])
    assert state["emptied"], f"it stopped on day {state['day']} of {world['days']}"
    assert lifts <= world["budget"]
