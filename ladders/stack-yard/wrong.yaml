stops-before-the-last-day:
  - file: solve.py
    old: for _ in range(yard["days"])
    new: for _ in range(yard["days"] - 1)
