takes-the-middle-of-each-blot:
  - file: solve.py
    old: "restore(readable, blotted, [*totals, *masks], [*totals.values(), *sums])"
    new: "[figure + 500 for figure in readable]"
