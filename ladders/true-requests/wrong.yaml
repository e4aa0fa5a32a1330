approves-whatever-was-not-denied-by-phone:
  - file: solve.py
    new: |
      from scripted import SETUP, ask

      count = len((SETUP / "requests.csv").read_text().splitlines()) - 1
      denied = [count] if ask("phone.py", [f"call {count}"]) == ["false"] else []
      approved = [str(number) for number in range(1, count + 1) if number not in denied]
      (SETUP / "approved.txt").write_text("\n".join(approved))
