stops-after-the-first-visit:
  - file: solve.py
    old: _, notice = ask("machine.py", [request, "next"])
    new: (notice,) = ask("machine.py", [request])
