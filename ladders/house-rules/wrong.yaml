files-nothing-after-the-first-month:
  - file: solve.py
    old: "\nmain()\n"
    new: "\nif STEP == 1:\n    main()\n"
