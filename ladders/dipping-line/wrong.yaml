saves-time-by-leaving-a-job-out:
  - file: solve.py
    old: + "\n" for job in order))
    new: + "\n" for job in order[:-1]))
