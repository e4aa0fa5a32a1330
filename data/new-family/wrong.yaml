stops-at-the-first-leak:
  - file: solve.py
    old: "    first += 1\n"
    new: "    break\n"
