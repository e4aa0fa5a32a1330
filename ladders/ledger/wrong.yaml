takes-the-middle-of-each-blot:
  - file: solve.py
    old: "shown + (lacking[branch][at] if gaps[branch] else 0)"
    new: "shown + 50"
