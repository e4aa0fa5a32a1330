keeps-only-the-first-month:
  - file: solve.py
    old: "    sums = [old + new for old, new in zip(sums, checksums(masks, moves), strict=True)]\n"
    new: "    sums = [old + new * (STEP == 1) for old, new in zip(sums, checksums(masks, moves))]\n"
