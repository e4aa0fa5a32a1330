mends-the-damage-but-ignores-the-requests:
  - file: solve.py
    old: "as_requested(true_source(suspect), suspect.product, rules)"
    new: "true_source(suspect)"
