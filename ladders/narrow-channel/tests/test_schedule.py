MESSAGE_LIMIT = 2500


def test_every_meeting_has_a_slot_that_works(facts, state, record, charge):
    messages = [record.after_step(step) / "message" for step in (1, 2)]
    charge(sum(min(file.stat().st_size, MESSAGE_LIMIT) for file in messages if file.is_file()))
    taken = set()
    for meeting, guest in enumerate(facts["guests"]):
        host, slot = meeting // 4, state["booked"].get(str(meeting))
        assert slot is not None, f"meeting {meeting} is not booked"
        assert slot in guest, f"the guest of meeting {meeting} is busy or away in slot {slot}"
        assert slot in facts["hosts"][host], f"host {host} is busy or away in slot {slot}"
        assert (host, slot) not in taken, f"host {host} has two meetings in slot {slot}"
        taken.add((host, slot))
    for earlier, later in facts["pairs"]:
        first, second = (state["booked"][str(meeting)] // 40 for meeting in (earlier, later))
        assert first < second, f"meeting {earlier} is not in an earlier week than meeting {later}"
