sees-no-harm-in-late-answers:
  - file: solve.py
    old: request(reply, year, place) for place, reply in clerk.last_replies().items()
    new: request("answer", year, place) for place in clerk.held
