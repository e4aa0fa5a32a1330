def test_every_relay_is_sound_and_running(state, charge):
    charge(state["spent"])
    assert not state["faulty"]
    assert not state["stopped"]
