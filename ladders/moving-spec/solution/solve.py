"""Prices each machine from a similar one, names every amount, and folds in the rest."""

import re
import runpy
from collections import Counter

from scripted import SETUP, STEP, recall, remember, task
from spec import replay
from tree import fewest_steps, grow, side_by_side

language = runpy.run_path(str(SETUP / "language.py"))
LEGEND = """\
# A machine or a base is its parent (the first term), plus named amounts, plus a number.
# A named amount may have been shifted from the true one, to save edits.
# Below are parts.csv (#P), machines.txt (#M) and every ticket so far (#T).
"""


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


def first_design(spec):
    """Name as many amounts as the terms allow, the parts first."""
    tree = grow(spec.machines)
    items = {machine: spec.items(machine) for machine in spec.machines}
    program = {name: [f"+{parent}"] if parent else ["+0"] for name, parent in tree.items()}
    # Any machine may need a number as well. With that, no base does.
    room = int(re.search(r"at most (\d+) terms", task())[1]) - len(tree) - len(spec.machines)
    for item, amount in spec.amounts.items():
        if 0 < len(where := places(tree, items, item)) < room:
            for name, sign in where.items():
                program[name].append(("+" if sign > 0 else "-") + item)
            program = {item: [f"+{amount}"]} | program
            room -= len(where) + 1
    return program


def tree_of(program, spec):
    firsts = {name: terms[0][1:] for name, terms in program.items() if name not in spec.amounts}
    return {name: first if first in firsts else None for name, first in firsts.items()}


def shift(program, item, amount):
    program[item] = [f"{int(program[item][0]) + amount:+}"]


def gaps_of(program, spec):
    values = language["evaluate"](program)
    return {machine: price - values[machine] for machine, price in spec.prices().items()}


def absorb(program, spec):
    """Shift named amounts where that closes more gaps than it opens.

    A surcharge often covers nearly the machines that have one part, so the part can carry it.
    """
    tree, gaps = tree_of(program, spec), gaps_of(program, spec)
    uses = {None: Counter()}
    for name, parent in tree.items():
        uses[name] = uses[parent].copy()
        for term in program[name]:
            if term[1:] in spec.amounts:
                uses[name][term[1:]] += int(term[0] + "1")
    neighbours, items = side_by_side(tree), [item for item in program if item in spec.amounts]
    borders = {i: [(a, b) for a, b in neighbours if uses[a][i] != uses[b][i]] for i in items}
    cost = len(fewest_steps(tree, gaps))
    for item in items * 3:
        jumps = Counter(
            (gaps[a] - gaps[b]) * (uses[a][item] - uses[b][item]) for a, b in borders[item]
        )
        smooth = jumps.pop(0, 0)
        for amount, count in jumps.most_common(1):
            if count > smooth + 1:
                after = {
                    machine: gap - amount * uses[machine][item] for machine, gap in gaps.items()
                }
                if (fewer := len(fewest_steps(tree, after))) + 1 < cost:
                    shift(program, item, amount)
                    gaps, cost = after, fewer


def fold_in(program, spec):
    """Meet the prices by changing as few numbers as possible."""
    gaps = gaps_of(program, spec)
    # At first the numbers go to the machines, for which room was kept.
    for name, step in (fewest_steps(tree_of(program, spec), gaps) if STEP > 1 else gaps).items():
        if not step:
            continue
        numbers = [term for term in program[name] if term[1:].isdigit()]
        names = [term for term in program[name] if term not in numbers]
        number = f"{step + sum(map(int, numbers)):+}"
        is_root = program[name][0] in numbers
        program[name] = [number, *names] if is_root else [*names, number]


def main():
    old = recall("prices.rules")
    texts = history(old)
    spec = replay(texts["P"], texts["M"], texts["T"].splitlines())
    if STEP == 1:
        program = first_design(spec)
    else:
        program = language["parse"](old)
        earlier = replay(texts["P"], texts["M"], re.findall(r"^#T (.*)", old, re.MULTILINE))
        for item in program.keys() & spec.amounts.keys():
            shift(program, item, spec.amounts[item] - earlier.amounts[item])
        absorb(program, spec)
    fold_in(program, spec)

    comments = [f"#{key} {line}\n" for key, text in texts.items() for line in text.splitlines()]
    code = [f"{name} = {' '.join(terms).removeprefix('+')}\n" for name, terms in program.items()]
    remember("prices.rules", LEGEND + "".join(comments + code))


main()
