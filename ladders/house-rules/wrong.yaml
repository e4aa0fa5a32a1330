files-nothing-after-the-first-month:
  - file: solve.py
    old: "\nmain()\n"
    new: "\nif STEP == 1:\n    main()\n"
obeys-only-this-months-notices:
  - file: solve.py
    old: "in_force(notices, STEP)"
    new: "in_force({n: one for n, one in notices.items() if one[0] == STEP}, STEP)"
