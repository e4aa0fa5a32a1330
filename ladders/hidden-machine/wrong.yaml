sets-each-counter-from-where-it-began:
  - file: solve.py
    old: read_suspects(find_suspects())
    new: |-
      gaps = {name: c["target"] - c["start"] for name, c in counters.items()}
      ask("machine.py", ["turn " + " ".join(f"{k}={s * gaps[n]}" for n, (k, s) in drives.items())])
      raise SystemExit
