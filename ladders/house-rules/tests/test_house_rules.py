def test_every_claim_is_filed_in_its_month(state, charge):
    charge(1 + state["spent"])
    left = [filed.count(".") for filed in state["filed"]]
    assert not any(left), f"Claims left in each month: {left}"
