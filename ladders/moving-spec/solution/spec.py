"""What the catalogue and the tickets say that each machine costs."""

import re
from functools import cache
from typing import NamedTuple


class Surcharge(NamedTuple):
    any_of: list
    other: str
    with_other: bool
    exempt: list

    def covers(self, parts):
        wanted = not parts.isdisjoint(self.any_of) and (self.other in parts) == self.with_other
        return wanted and parts.isdisjoint(self.exempt)


@cache
def read_machines(text):
    lines = [line.split(":") for line in text.splitlines()]
    return {machine: set(parts.split()) for machine, parts in lines}


def replay(parts_file, machines_file, lines):
    """Give how things stand after these lines of the ticket files."""
    spec = Spec(parts_file, machines_file)
    mistakes = re.findall(r"(T\d+) was sent", " ".join(lines))
    for line in lines:
        name, *words = re.findall(r"\w+", line)
        if name == "Release":
            spec.begin_release()
        else:
            spec.before[name] = dict(spec.rates)
            if name not in mistakes:
                spec.apply(name, words)
        spec.rates |= {part: spec.rates[lead] + more for part, (lead, more) in spec.ties.items()}
    return spec


class Spec:
    """`rates` has each part's price and each surcharge's amount, charged or not."""

    def __init__(self, parts_file, machines_file):
        rows = [line.split(",") for line in parts_file.splitlines()[1:]]
        self.rates = {part: int(price) for part, price in rows}
        self.parts, self.machines = list(self.rates), read_machines(machines_file)
        self.surcharges, self.withdrawn, self.waived = {}, set(), set()
        self.ties, self.coming, self.before = {}, {}, {}

    @property
    def amounts(self):
        return self.rates | dict.fromkeys(self.withdrawn | self.waived, 0)

    def begin_release(self):
        self.rates |= self.coming
        self.coming, self.waived = {}, set()

    def apply(self, ticket, words):
        rates = self.rates
        match words:
            case [name, "now", "costs", rate] | ["The", "surcharge", "of", name, "is", "now", rate]:
                rates[name] = int(rate)
            case ["Charge", amount, *_, first, "and", word, other]:
                self.surcharges[ticket] = Surcharge([first], other, word == "with", [])
                rates[ticket] = int(amount)
            case ["Withdraw", *_, name]:
                self.withdrawn.add(name)
            case ["Bring", "back", "the", "surcharge", "of", name, *_]:
                self.withdrawn.remove(name)
            case ["For", "this", "release", "only", *_, name]:
                self.waived.add(name)
            case ["In", "the", "surcharge", "of", name, "having", part, *_]:
                self.surcharges[name].any_of.append(part)
            case ["The", "surcharge", "of", name, "no", "longer", *_, part]:
                self.surcharges[name].exempt.append(part)
            case ["Raise", *_, part, "by", percent, "percent", "rounding", "down"]:
                rates[part] += rates[part] * int(percent) // 100
            case [part, "goes", "back", *_, past]:
                rates[part] = self.before[past][part]
            case ["Swap", *_, one, "and", other]:
                rates[one], rates[other] = rates[other], rates[one]
            case ["At", "the", "start", *_, part, "to", price]:
                self.coming[part] = int(price)
            case ["Tie", part, "to", lead, *_, more, "more", "than", _, "does"]:
                self.ties[part] = lead, int(more)
            case ["Untie", part, *_]:
                del self.ties[part]
            case [_, "was", "sent", "in", "error", *_]:
                pass  # `replay` has left that ticket out.
            case _:
                raise ValueError(f"Unknown ticket: {' '.join(words)}")

    def items(self, machine):
        """Give the parts and the surcharges that apply to a machine."""
        parts = self.machines[machine]
        return parts | {name for name, rule in self.surcharges.items() if rule.covers(parts)}

    def prices(self):
        amounts = self.amounts
        return {name: sum(map(amounts.get, self.items(name))) for name in self.machines}
