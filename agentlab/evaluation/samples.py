"""The rows of a data set."""

from __future__ import annotations

import contextlib
import copy
import random
from collections.abc import Callable, Iterable, Mapping
from dataclasses import is_dataclass
from typing import Any

from pydantic import BaseModel

from agentlab.core.errors import InputError
from agentlab.core.settings import plain_key


class Sample(dict[str, Any]):
    """One row. A column is also found in other letter case, or with a space or - for _.

    Attributes:
        place: Where it came from, for messages.
    """

    def __init__(self, values: Mapping[Any, Any] | None = None, place: str = "") -> None:
        super().__init__({str(key): value for key, value in (values or {}).items()})
        self.place = place

    def __missing__(self, key: str) -> Any:
        if (spelled := self._spelled(key)) is None:
            raise KeyError(key)
        return self[spelled]

    def __contains__(self, key: object) -> bool:
        return super().__contains__(key) or self._spelled(key) is not None

    def get(self, key: str, default: Any = None) -> Any:
        """Give a column's value, or the default."""
        return self[key] if key in self else default  # noqa: SIM401

    def copy(self) -> Sample:
        """Give a copy that a hook may change, down to its nested values."""
        twin = Sample(self, self.place)
        for name in (name for name, value in self.items() if _is_data(value)):
            # What holds a lock or a connection can only be shared.
            with contextlib.suppress(TypeError):
                twin[name] = copy.deepcopy(self[name])
        return twin

    def _spelled(self, key: object) -> str | None:
        matches = [name for name in self if plain_key(name) == plain_key(key)]
        return matches[0] if len(matches) == 1 else None


class Samples(list[Sample]):
    """A list of samples, with the commonest methods of a Hugging Face `Dataset`.

    >>> Samples.of([{"n": 1}, {"n": 2}], "numbers").filter(lambda sample: sample["n"] > 1)
    [{'n': 2}]
    """

    @classmethod
    def of(cls, rows: Any, source: object) -> Samples:
        """Number the rows of a DataFrame, or of any sequence of mappings."""
        if hasattr(rows, "itertuples"):
            rows = _records(rows, source)
        if isinstance(rows, str | Mapping) or not isinstance(rows, Iterable):
            raise InputError(f"{source} must be a list of rows, not a {type(rows).__name__}.")
        return cls(as_sample(row, f"{source}, row {n}") for n, row in enumerate(rows, 1))

    def filter(self, keep: Callable[[Sample], object]) -> Samples:
        """Keep some samples."""
        return Samples(filter(keep, self))

    def map(self, change: Callable[[Sample], Mapping[str, Any]]) -> Samples:
        """Add or replace columns."""
        return Samples(Sample({**sample, **change(sample)}, sample.place) for sample in self)

    def select(self, indices: Iterable[int]) -> Samples:
        """Take samples by position."""
        return Samples(self[index] for index in indices)

    def shuffle(self, seed: int = 0) -> Samples:
        """Give the samples in another order, which is the same for the same seed."""
        return Samples(random.Random(seed).sample(self, len(self)))


def as_sample(row: object, place: str) -> Sample:
    """Make a sample of a row. One that already is keeps its place."""
    if not isinstance(row, Mapping):
        raise InputError(f"{place}: a sample must have named fields, not be {row!r:.60}.")
    return row if isinstance(row, Sample) else Sample(row, place)


def _is_data(value: object) -> bool:
    """Tell what holds other values from what is meant to be shared, such as a client."""
    return isinstance(value, list | dict | set | tuple | BaseModel) or is_dataclass(value)


def _records(table: Any, source: object) -> list[dict[str, Any]]:
    if any(name is not None and name not in table.columns for name in table.index.names):
        table = table.reset_index()
    if table.columns.has_duplicates:
        twice = table.columns[table.columns.duplicated()][0]
        raise InputError(f"{source}: the column {twice!r} appears twice.")
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    return [{k: v.tolist() if hasattr(v, "tolist") else v for k, v in row.items()} for row in rows]
