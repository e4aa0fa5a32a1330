def test_every_claim_is_filed_in_its_month(world, state, charge):
    charge(1 + state["spent"])
    months = zip(world["months"], state["filed"], strict=True)
    left = [len(set(claims) - set(filed)) for claims, filed in months]
    assert not any(left), f"Claims left in each month: {left}"
