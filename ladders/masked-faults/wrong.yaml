forgets-to-start-the-new-relays:
  - file: solve.py
    old: 'ask("network.py", [*unfinished, *mend_known_faults()])'
    new: |-
      ask("network.py", [*unfinished, *mend_known_faults()])
      ask("network.py", [f"stop {name}" for name in fitted if name])
takes-the-first-relay-for-the-culprit:
  - file: solve.py
    new: |
      import json

      from scripted import SETUP, ask

      relays = json.loads((SETUP / "relays.json").read_text())["relays"]
      fed = {name for relay in relays.values() for name in relay["next"]}
      for name in [name for name in relays if name not in fed][:2]:
          if ask("network.py", [f"probe {name}"]) != ["delivered"]:
              ask("network.py", [f"stop {name}", f"replace {name}", f"start {name}"])
