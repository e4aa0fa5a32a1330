runs-every-load-again:
  - file: solve.py
    old: left = [name for name in outputs.wanted() if outputs.present(name) == {False}]
    new: left = outputs.wanted()
