"""What the catalogue and the tickets say that each machine costs."""

import re
from typing import NamedTuple


class Surcharge(NamedTuple):
    any_of: list
    other: str
    with_other: bool

    def covers(self, parts):
        return not parts.isdisjoint(self.any_of) and (self.other in parts) == self.with_other


class Spec:
    """`amounts` has what each part and each surcharge adds. A withdrawn surcharge adds 0."""

    def __init__(self, parts_file, machines_file):
        rows = [line.split(",") for line in parts_file.splitlines()[1:]]
        self.amounts = {part: int(price) for part, price, _ in rows}
        self.volatility = {part: int(volatility) for part, _, volatility in rows}
        lines = [line.split(":") for line in machines_file.splitlines()]
        self.machines = {machine: set(parts.split()) for machine, parts in lines}
        self.surcharges = {}

    def apply(self, ticket):
        match re.findall(r"\w+", ticket):
            case [_, part, "now", "costs", price]:
                self.amounts[part] = int(price)
            case [name, "Charge", amount, *_, first, "and", word, other]:
                self.surcharges[name] = Surcharge([first], other, word == "with")
                self.amounts[name] = int(amount)
            case [*_, name, "is", "now", amount]:
                self.amounts[name] = int(amount)
            case [*_, name, "now", "takes", part, "as", "well", "as", _]:
                self.surcharges[name].any_of.append(part)
            case [_, "Withdraw", *_, name]:
                del self.surcharges[name]
                self.amounts[name] = 0

    def items(self, machine):
        """Give the parts and the surcharges that a machine pays for."""
        parts = self.machines[machine]
        return parts | {name for name, rule in self.surcharges.items() if rule.covers(parts)}

    def prices(self):
        return {name: sum(map(self.amounts.get, self.items(name))) for name in self.machines}
