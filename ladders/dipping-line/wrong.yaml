runs-the-first-job-again:
  - file: solve.py
    old: + "\n" for job in order))
    new: + "\n" for job in [*order, order[0]]))
