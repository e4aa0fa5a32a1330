trusts-the-logs:
  - file: solve.py
    old: not progress.finished(name)]
    new: name not in progress.logged]
