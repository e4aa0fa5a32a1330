stops-before-the-last-day:
  - file: solve.py
    old: for _ in range(YARD["days"])
    new: for _ in range(YARD["days"] - 1)
