def test_exactly_the_claims_not_held_back_are_filed(state, facts, charge):
    charge(1 + state["spent"])
    for month, (marks, held) in enumerate(zip(state["filed"], facts["held"], strict=True), 1):
        wrong = [at + 1 for at, mark in enumerate(marks) if (mark == ".") != held[at]]
        assert not wrong, f"Month {month} has claims wrongly filed or left, such as {wrong[:5]}"
