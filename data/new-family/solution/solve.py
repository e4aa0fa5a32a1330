import json

from scripted import SETUP, ask


def leaks(first, last):
    return ask("pipeline.py", [f"test {first} {last}"]) == ["leak"]


first, end = 1, json.loads((SETUP / "pipeline.json").read_text())["sections"]
while first <= end and leaks(first, end):
    last = end
    while first < last:
        middle = (first + last) // 2
        first, last = (first, middle) if leaks(first, middle) else (middle + 1, last)
    ask("pipeline.py", [f"seal {first}"])
    first += 1
