sends-everything-everywhere:
  - file: solve.py
    old: together(map(learn_habits, cheapest.values()))
    new: |-
      ask("mirrors.py", [f"send {name} 1-{LAST}" for name in rules["mirrors"]])
      raise SystemExit
