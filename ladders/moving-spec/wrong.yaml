forgets-the-last-release:
  - file: solve.py
    old: "    fold_in(program, spec)\n"
    new: "    if STEP < 3:\n        fold_in(program, spec)\n"
