"""The language of prices.rules.

python language.py FILE       prints each name's value, and the number of terms
python language.py OLD NEW    prints the cost of the edit
"""

import re
import sys
from collections import Counter
from pathlib import Path

NAME = r"[A-Za-z_]\w*"
TERM = rf"(?:{NAME}|\d{{1,9}})"
LINE = re.compile(rf"({NAME})\s*=\s*((?:[+-]\s*)?{TERM}(?:\s*[+-]\s*{TERM})*)", re.ASCII)


def parse(text):
    """Give each name's terms, such as {"base": ["+motor", "-120"]}."""
    if len(text.encode()) >= 1_000_000:
        raise ValueError("The program must be under 1 MB.")
    program = {}
    for number, line in enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), 1):
        if not (code := line.partition("#")[0].strip()):
            continue
        if not (match := LINE.fullmatch(code)):
            raise ValueError(f"Line {number} is not of the form NAME = TERM + TERM - TERM.")
        if match[1] in program:
            raise ValueError(f"Line {number} defines {match[1]} again.")
        terms = re.findall(r"([+-]?)(\w+)", "".join(match[2].split()))
        program[match[1]] = [(sign or "+") + word for sign, word in terms]
    return program


def evaluate(program):
    """Give each name's value."""
    values = {}
    for name, terms in program.items():
        total = 0
        for term in terms:
            word = term[1:]
            if not word.isdigit() and word not in values:
                raise ValueError(f"{name} uses {word}, which no earlier line defines.")
            value = int(word) if word.isdigit() else values[word]
            total += value if term[0] == "+" else -value
        if abs(total) >= 10**9:
            raise ValueError(f"The value of {name} is not under a billion.")
        values[name] = total
    return values


def size(program):
    return sum(map(len, program.values()))


def edit_cost(old, new):
    lines = [(Counter(old.get(name)), Counter(new.get(name))) for name in old | new]
    return sum(max((was - now).total(), (now - was).total()) for was, now in lines)


def main(files):
    programs = [parse(Path(file).read_text("utf-8", "replace")) for file in files]
    if len(programs) == 1:
        for name, value in evaluate(programs[0]).items():
            print(name, value)
        print(f"({size(programs[0])} terms)")
    else:
        print(edit_cost(*programs) if len(programs) == 2 else __doc__)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (OSError, ValueError) as error:
        sys.exit(str(error))
