"""Asks wide questions while the notices come, and decodes the answers only after the last.

An answer that settles a module today mostly tells what a later finding would have told for free.
One that spans many modules keeps all its worth, and no correction can spoil it.
"""

import re
from dataclasses import dataclass
from math import ceil, log2
from random import Random

from edits import edits, prices
from evidence import MODULUS, bits, combine, telling_order
from notices import as_requested, in_force, possible
from scripted import SETUP, ask, task

# A code holds ten bits. With more doubt than that, none of them is wasted.
QUESTION_BITS = 13
MOST_UNDECODED_BITS = 12
rng = Random(0)


@dataclass(eq=False)
class Suspect:
    """The sources of a product, by their price tables, that no check code can tell apart."""

    product: str
    prices: tuple  # Modulo the check code's modulus.
    sources: dict


def suspects(product, sources):
    alike = {}
    for source in sources:
        table = prices(source)
        alike.setdefault(tuple(price % MODULUS for price in table), {})[table] = source
    return [(Suspect(product, *each),) for each in alike.items()]


def true_source(suspect):
    """In the rare case that there are several, ask for single prices."""
    tables = list(suspect.sources)
    while tables[1:]:
        place = next(n for n in range(99) if tables[0][n] != tables[1][n])
        ((_, price),), _ = put([{suspect.product: [place + 1]}])
        tables = [table for table in tables if table[place] == price]
    return suspect.sources[tables[0]]


def put(orders):
    """Give each order with its code, and the notices that came."""
    lines = [[f"{product}:{q}" for product in order for q in order[product]] for order in orders]
    replies = ask("good_build.py", ["order " + " ".join(each) for each in lines])
    replies = [reply.split(" | ") for reply in replies]
    answers = [(order, int(reply[0])) for order, reply in zip(orders, replies, strict=True)]
    return answers, [notice for reply in replies for notice in reply[1:]]


def wide_orders(products):
    text = " ".join(task().split())
    count = int(re.search(r"first (\d+) answers", text)[1])
    doubt = log2(1 + int(re.search(r"leave (\d+) edits", text)[1]) / len(products))
    width = min(20, ceil(1.4 * QUESTION_BITS / doubt))
    groups = [products[n : count * width : count] for n in range(count)]
    return [dict.fromkeys(group, range(1, 100)) for group in groups]


def decode(blocks, answer):
    """Join the blocks that a wide answer spans. Ask more first if too much would be left open."""
    answers = [answer]
    while bits(blocks) - 10 * len(answers) > MOST_UNDECODED_BITS:
        answers += put([telling_order(blocks, rng)])[0]
    return combine(blocks, answers)


def settle(blocks):
    """Ask until one explanation is left, topping up the doubt before each question."""
    blocks, settled = sorted(blocks, key=len), []
    while blocks:
        chosen = []
        while blocks and bits(chosen) < QUESTION_BITS:
            # The largest block that fits, or else the smallest.
            fitting = [b for b in blocks if bits([*chosen, b]) < QUESTION_BITS + 2]
            chosen.append(max(fitting, key=len) if fitting else min(blocks, key=len))
            blocks.remove(chosen[-1])
        block = combine(chosen, put([telling_order(chosen, rng)])[0] if bits(chosen) else [])
        sure = [len(set(column)) == 1 for column in zip(*block, strict=True)]
        settled += [suspect for suspect, known in zip(block[0], sure, strict=True) if known]
        if not all(sure):
            blocks.append([tuple(s for n, s in enumerate(each) if not sure[n]) for each in block])
    return settled


def main():
    files = {file.stem: file for file in sorted((SETUP / "tariffs").glob("*.py"))}
    sources = {product: file.read_text() for product, file in files.items()}
    answers, notices = put(wide_orders(rng.sample(list(files), len(files))))
    rules, alone = in_force(notices, sources), {}
    for product, source in sources.items():
        rivals = [edit.source for edit in possible(edits(source), product, rules)] + [source]
        alone[product] = suspects(product, rivals)
    blocks = [decode([alone.pop(product) for product in answer[0]], answer) for answer in answers]
    for suspect in settle([*blocks, *alone.values()]):
        source = as_requested(true_source(suspect), suspect.product, rules)
        files[suspect.product].write_text(source)


main()
