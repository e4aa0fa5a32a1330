"""Plain data as JSON. A scalar stands for itself, and anything else is `[tag, ...]`."""

import collections
import datetime as dt
import types
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from pathlib import Path, PurePosixPath
from typing import Any

_SEQUENCES = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
_MAPPINGS = (
    dict,
    collections.Counter,
    collections.OrderedDict,
    collections.defaultdict,
    types.MappingProxyType,
)


def _moment(text: str, zone: str | None, fold: int) -> dt.datetime:
    moment = dt.datetime.fromisoformat(text).replace(fold=fold)
    if zone is None:
        return moment
    from zoneinfo import ZoneInfo

    return moment.replace(tzinfo=ZoneInfo(zone))


# For each type: how to take a value apart, and how to put it together.
_ATOMS: dict[type, tuple[Callable[[Any], list[Any]], Callable[..., Any]]] = {
    int: (lambda v: [hex(v)], lambda text: int(text, 16)),
    bytes: (lambda v: [v.hex()], bytes.fromhex),
    bytearray: (lambda v: [v.hex()], bytearray.fromhex),
    complex: (lambda v: [v.real, v.imag], complex),
    slice: (lambda v: [v.start, v.stop, v.step], slice),
    Decimal: (lambda v: [str(v)], Decimal),
    Fraction: (lambda v: [v.numerator, v.denominator], Fraction),
    dt.date: (lambda v: [v.isoformat()], dt.date.fromisoformat),
    dt.time: (
        lambda v: [v.isoformat(), v.fold],
        lambda t, f: dt.time.fromisoformat(t).replace(fold=f),
    ),
    dt.datetime: (lambda v: [v.isoformat(), getattr(v.tzinfo, "key", None), v.fold], _moment),
    dt.timedelta: (lambda v: [v.days, v.seconds, v.microseconds], dt.timedelta),
    type(Path()): (lambda v: [str(v)], Path),
    PurePosixPath: (lambda v: [str(v)], PurePosixPath),
}
_BUILDERS = {kind.__name__: build for kind, (_, build) in _ATOMS.items()}


def encode(value: Any, other: Callable[[Any], Any]) -> Any:
    """Turn a value into JSON data. `other` encodes whatever is not plain."""
    kind = type(value)
    if value is None or kind in (bool, str, float) or (kind is int and value.bit_length() < 64):
        return value
    if kind in _SEQUENCES.values():
        return [kind.__name__, *(encode(item, other) for item in value)]
    if kind in _MAPPINGS:
        return ["dict", *([encode(k, other), encode(v, other)] for k, v in value.items())]
    return [kind.__name__, *_ATOMS[kind][0](value)] if kind in _ATOMS else other(value)


def decode(data: Any, other: Callable[..., Any]) -> Any:
    """Undo `encode`."""
    if not isinstance(data, list):
        return data
    tag, *parts = data
    if tag in _SEQUENCES:
        return _SEQUENCES[tag](decode(item, other) for item in parts)
    if tag == "dict":
        return {decode(key, other): decode(value, other) for key, value in parts}
    return _BUILDERS[tag](*parts) if tag in _BUILDERS else other(tag, *parts)


def update(old: Any, new: Any) -> Any:
    """Repeat on an argument the changes that a call made to its copy. Give the value to keep."""
    if isinstance(old, list | tuple) and type(new) is type(old):
        merged = [*map(update, old, new), *new[len(old) :]]
        if isinstance(old, tuple):
            return tuple(merged)
        old[:] = merged
    elif isinstance(old, dict) and type(new) is dict:
        items = {key: update(old[key], item) if key in old else item for key, item in new.items()}
        old.clear()
        for key, item in items.items():
            old[key] = item
    elif isinstance(old, set) and type(new) is set:
        old.clear()
        old |= new
    elif isinstance(old, bytearray) and type(new) is bytearray:
        old[:] = new
    else:
        return new
    return old
