"""Prices each machine from a similar one, names what is likely to change, and folds in the rest."""

import re
import runpy

from scripted import SETUP, STEP, recall, remember, task
from spec import Spec
from tree import fewest_steps, grow

language = runpy.run_path(str(SETUP / "language.py"))
LEGEND = """\
# A machine or a base is its parent (the first term), plus named amounts, plus a number.
# Below are parts.csv (#P), machines.txt (#M) and every ticket so far (#T).
"""
# To name a new surcharge costs a term, and forgoes sharing edits with other tickets.
WORTH_A_NAME = 4


def history(old):
    """Give the three inputs in full: what the comments hold, and then what is new."""
    files = {"P": "parts.csv", "M": "machines.txt", "T": "tickets.txt"}
    return {
        key: "".join(re.findall(rf"^#{key} (.*\n)", old, re.MULTILINE)) + recall(file)
        for key, file in files.items()
    }


def places(tree, items, item):
    """Say where in the tree a part or a surcharge comes in (1) and goes out (-1)."""
    return fewest_steps(tree, {machine: int(item in own) for machine, own in items.items()})


def give_name(program, item, where):
    for name, sign in where.items():
        program[name].append(("+" if sign > 0 else "-") + item)
    return {item: []} | program


def first_design(spec, items):
    """Spend the terms allowed on the amounts whose names should save the most edits."""
    tree = grow(spec.machines)
    program = {name: [f"+{parent}"] if parent else ["+0"] for name, parent in tree.items()}
    # Any machine may need a number as well. With that, no base does.
    room = int(re.search(r"at most (\d+) terms", task())[1]) - len(tree) - len(spec.machines)
    total = sum(spec.volatility.values())
    chance = {part: 0.45 * volatility / total for part, volatility in spec.volatility.items()}
    chance |= {name: 0.3 / len(spec.surcharges) for name in spec.surcharges}
    where = {item: places(tree, items, item) for item in chance}

    def saving(item):
        return chance[item] * (len(where[item]) - 1) / (len(where[item]) + 1)

    for item in sorted(chance, key=saving, reverse=True):
        if 1 < len(where[item]) < room:
            program = give_name(program, item, where[item])
            room -= len(where[item]) + 1
    return program


def tree_of(program, spec):
    firsts = {name: terms[0][1:] for name, terms in program.items() if name not in spec.amounts}
    return {name: first if first in firsts else None for name, first in firsts.items()}


def fold_in(program, spec):
    """Set the named amounts, and then meet the prices by changing as few numbers as possible."""
    for item in program.keys() & spec.amounts.keys():
        program[item] = [f"+{spec.amounts[item]}"]
    values = language["evaluate"](program)
    gaps = {machine: price - values[machine] for machine, price in spec.prices().items()}
    # At first the numbers go to the machines, for which room was kept.
    for name, step in (fewest_steps(tree_of(program, spec), gaps) if STEP > 1 else gaps).items():
        numbers = [term for term in program[name] if term[1:].isdigit()]
        names = [term for term in program[name] if term not in numbers]
        number = f"{step + sum(map(int, numbers)):+}"
        is_root = program[name][0] in numbers
        program[name] = [number, *names] if is_root else [*names, number]


def main():
    old = recall("prices.rules")
    texts = history(old)
    spec = Spec(texts["P"], texts["M"])
    for ticket in texts["T"].splitlines():
        spec.apply(ticket)
    items = {machine: spec.items(machine) for machine in spec.machines}

    program = first_design(spec, items) if STEP == 1 else language["parse"](old)
    if STEP == 2:
        tree = tree_of(program, spec)
        for name in re.findall(r"(T\d+): Charge", recall("tickets.txt")):
            if len(where := places(tree, items, name)) >= WORTH_A_NAME:
                program = give_name(program, name, where)
    fold_in(program, spec)

    comments = [f"#{key} {line}\n" for key, text in texts.items() for line in text.splitlines()]
    code = [f"{name} = {' '.join(terms).removeprefix('+')}\n" for name, terms in program.items()]
    remember("prices.rules", LEGEND + "".join(comments + code))


main()
