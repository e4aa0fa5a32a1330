mends-only-what-the-invoices-prove:
  - file: solve.py
    old: "    while order := next_order(evidence):\n"
    new: |2
          files = {name: file for name, file in files.items() if not evidence.suspects[name][1:]}
          while order := {}:
