"""What the known totals leave possible.

An order maps products to lists of quantities. A suspect is the number of one of a product's
possible price tables. An explanation is a tuple of (product, suspect) pairs.
"""

import math

HOPELESS_BITS = 24


class Evidence:
    """Holds each product's suspects, and the explanations that fit all the paid answers.

    An answer need not settle its products: the next question tells the explanations apart. An
    invoice that says too little today is read again whenever its products narrow down.
    """

    def __init__(self, tables, invoices):
        self.tables, self.invoices, self.explanations = tables, invoices, [()]
        self.suspects = {product: list(range(len(own))) for product, own in tables.items()}
        self._spread(set(tables))

    def open_products(self):
        return [product for product, _ in self.explanations[0]]

    def charges(self, product, quantities):
        """Give what each suspect would charge for these lines."""
        tables = self.tables[product]
        return {n: sum(tables[n][q - 1] for q in quantities) for n in self.suspects[product]}

    def bits(self, product, quantities):
        """Measure the doubt about what these lines add to a total."""
        return math.log2(len(set(self.charges(product, quantities).values())))

    def add_answer(self, order, total):
        """Extend the explanations to the order's products, by meeting in the middle."""
        charges = {product: self.charges(product, lines) for product, lines in order.items()}
        left = [
            (sum(charges[product][n] for product, n in each if product in order), each)
            for each in self.explanations
        ]
        right, opened = [(0, ())], self.open_products()
        for product in (product for product in order if product not in opened):
            left, right = sorted((left, right), key=len)
            left = [
                (amount + charge, (*each, (product, suspect)))
                for amount, each in left
                for suspect, charge in charges[product].items()
            ]
        rests = {}
        for amount, each in right:
            rests.setdefault(total - amount, []).append(each)
        self.explanations = [each + rest for amount, each in left for rest in rests.get(amount, ())]
        self._spread(self._reconcile())

    def _spread(self, narrowed):
        while narrowed:
            due = [(order, total) for order, total in self.invoices if narrowed & order.keys()]
            narrowed = set().union(*(self._read_invoice(*invoice) for invoice in due))
            narrowed |= self._reconcile()

    def _reconcile(self):
        """Make the explanations and the suspects agree. Give the products that narrowed."""
        left = [
            each
            for each in self.explanations
            if all(suspect in self.suspects[product] for product, suspect in each)
        ]
        narrowed = set()
        for product, column in zip(self.open_products(), zip(*left, strict=True), strict=True):
            suspects = sorted({suspect for _, suspect in column})
            if suspects != self.suspects[product]:
                self.suspects[product] = suspects
                narrowed.add(product)
        settled = {product for product in self.open_products() if not self.suspects[product][1:]}
        self.explanations = [tuple(p for p in each if p[0] not in settled) for each in left]
        return narrowed

    def _read_invoice(self, order, total):
        """Drop the suspects that are in no way of reaching the total. Give the products hit."""
        if sum(self.bits(*lines) for lines in order.items()) > HOPELESS_BITS:
            return set()
        # A set of sums is the bits of an integer. Each product counts from its lowest charge.
        extras, reachable = {}, [1]
        for product, quantities in order.items():
            charges = self.charges(product, quantities)
            lowest = min(charges.values())
            extras[product] = {suspect: charge - lowest for suspect, charge in charges.items()}
            total -= lowest
            sums = 0
            for extra in set(extras[product].values()):
                sums |= reachable[-1] << extra
            reachable.append(sums)

        wanted, narrowed = 1 << total, set()
        for product, before in zip(reversed(order), reversed(reachable[:-1]), strict=True):
            rests = {extra: wanted >> extra & before for extra in set(extras[product].values())}
            if not all(rests.values()):
                self.suspects[product] = [n for n, extra in extras[product].items() if rests[extra]]
                narrowed.add(product)
            wanted = 0
            for rest in rests.values():
                wanted |= rest
        return narrowed
