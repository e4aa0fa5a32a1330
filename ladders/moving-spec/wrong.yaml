forgets-the-last-release:
  - file: solve.py
    old: "\nmain()\n"
    new: "\nif STEP < 3:\n    main()\n"
