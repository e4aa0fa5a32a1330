"""Turns a shipper's forecast into a chance for each day, by what its past errors show."""

from collections import Counter, defaultdict
from functools import cache


class Forecasts:
    def __init__(self, yard):
        self._yard, self._seen = yard, defaultdict(list)

    def learn(self, shipper, forecast, collected):
        self._seen[shipper].append(forecast - collected)

    def chances(self, container, today):
        """Give the chance that a container goes on each coming morning, from tomorrow."""
        seen, yard = self._seen[container["shipper"]], self._yard
        extremes = (min(seen), max(seen)) if seen else ()
        errors = _errors(extremes, len(seen), yard["widest"], yard["worst"])
        last = container["arrived"] + yard["longest"]
        days = range(today + 1, today + 1 + yard["longest"])
        weights = [errors[container["forecast"] - day] * (day <= last) for day in days]
        total = sum(weights)
        return [weight / total for weight in weights]


@cache
def _errors(extremes, count, widest, worst):
    """Weigh each range that holds the errors seen by how likely it makes them, and one more."""
    weights = Counter()
    for low in range(-worst, worst + 1):
        for high in range(low, min(low + widest, worst + 1)):
            if all(low <= error <= high for error in extremes):
                for error in range(low, high + 1):
                    weights[error] += (high - low + 1) ** -(count + 1)
    return weights
