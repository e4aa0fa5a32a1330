sends-everything-everywhere:
  - file: solve.py
    old: learn_habits([mirrors[0] for mirrors in by_product.values()])
    new: |-
      ask("mirrors.py", [f"send {name} 1-{LAST}" for name in rules["mirrors"]])
      raise SystemExit
