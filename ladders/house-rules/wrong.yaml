learns-the-limits-but-files-nothing-more:
  - file: solve.py
    old: "    file_the_rest(desks)\n"
    new: "    if STEP == 1:\n        file_the_rest(desks)\n"
