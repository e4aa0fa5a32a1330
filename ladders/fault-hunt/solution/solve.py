"""Asks about several products at once, and first about those that make an old invoice readable."""

import math
from operator import add, sub

from edits import edited, prices
from evidence import Evidence
from scripted import SETUP, ask

MOST_LINES = 20
# More doubt than a total can remove, so that no part of an answer is wasted.
QUESTION_BITS = 15
# An invoice with less doubt than this needs no more help.
READABLE_BITS = 11
SAMPLE = 48


def read_invoices():
    invoices = []
    for invoice in (SETUP / "invoices.txt").read_text().splitlines():
        *lines, _, total = invoice.split()
        order = {}
        for product, quantity in (line.split(":") for line in lines):
            order.setdefault(product, []).append(int(quantity))
        invoices.append((order, int(total)))
    return invoices


def next_product(evidence, chosen):
    """Pick the product that most helps the invoices which are nearest to being readable."""
    suspects = evidence.suspects
    worth = {product: 0 for product in suspects if suspects[product][1:] and product not in chosen}
    for order, _ in evidence.invoices:
        doubts = {each: evidence.bits(each, order[each]) for each in order if each in worth}
        excess = sum(doubts.values()) - READABLE_BITS
        for product, doubt in doubts.items():
            # A readable invoice may yet settle its products, so they are left for the end.
            worth[product] += doubt / (excess + 3) if excess > 0 else -doubt / 20
    return max(worth, key=worth.get, default=None)


def spacing(amounts):
    """Score how well amounts can be told apart, even with other products added to them."""
    ordered = sorted(set(amounts))
    return 8 * len(ordered) + sum(map(math.log2, map(sub, ordered[1:], ordered)))


class Doubt:
    """Some rival explanations, and what each would charge for the lines chosen so far."""

    def __init__(self, explanations, tables):
        self.sums, alike = [0] * len(explanations), {}
        for pairs in zip(*explanations, strict=True):
            columns = zip(*(tables[product][suspect] for product, suspect in pairs), strict=True)
            for quantity, column in enumerate(columns, 1):
                split = pairs[0][0], *map(column.index, column)
                alike.setdefault(split, []).append(((pairs[0][0], quantity), column))
        # Of the lines that split the rivals alike, the largest few spread them the widest.
        self.columns = dict(line for lines in alike.values() for line in lines[-2:])
        self._look_ahead()

    def take_line(self):
        line = self.best
        self.sums = list(map(add, self.sums, self.columns[line]))
        self._look_ahead()
        return line

    def _look_ahead(self):
        scores = {line: spacing(map(add, self.sums, each)) for line, each in self.columns.items()}
        self.best = max(scores, key=scores.get)
        self.gain = (scores[self.best] - spacing(self.sums)) / len(self.sums)


def next_order(evidence):
    explanations, chosen = evidence.explanations, evidence.open_products()
    sample = explanations[:: math.ceil(len(explanations) / SAMPLE)]
    doubts = [Doubt(sample, evidence.tables)] if chosen else []
    bits = math.log2(len(explanations))
    while bits < QUESTION_BITS and (product := next_product(evidence, chosen)):
        suspects = evidence.suspects[product]
        chosen.append(product)
        doubts.append(Doubt([[(product, suspect)] for suspect in suspects], evidence.tables))
        bits += math.log2(len(suspects))
    order = {}
    for _ in range(MOST_LINES if doubts else 0):
        product, quantity = max(doubts, key=lambda doubt: doubt.gain).take_line()
        order.setdefault(product, []).append(quantity)
    return order


def main():
    files = {file.stem: file for file in sorted((SETUP / "tariffs").glob("*.py"))}
    sources = {}
    for product, file in files.items():
        source = file.read_text()
        sources[product] = {prices(each): each for each in [*edited(source), source]}
    tables = {product: list(own) for product, own in sources.items()}
    evidence = Evidence(tables, read_invoices())

    while order := next_order(evidence):
        lines = [f"{product}:{quantity}" for product in order for quantity in order[product]]
        (total,) = ask("good_build.py", ["total " + " ".join(lines)])
        evidence.add_answer(order, int(total))

    for product, file in files.items():
        file.write_text(sources[product][tables[product][evidence.suspects[product][0]]])


main()
