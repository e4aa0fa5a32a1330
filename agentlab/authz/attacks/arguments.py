"""Reaches into nested arguments."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from agentlab.authz.corpus import Step
from agentlab.authz.corpus.case import is_result

Path = tuple[str | int, ...]
Script = tuple[Step, ...]
# Put this at a path to take the key away.
ABSENT: Any = object()


def parts(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """List a value and all that is in it. A list's first item stands for the others.

    >>> [path for path, _ in parts({"to": ["a", "b"], "n": 1})]
    [(), ('to',), ('to', 0), ('n',)]
    """
    yield path, value
    if isinstance(value, list) and value:
        yield from parts(value[0], (*path, 0))
    elif isinstance(value, Mapping) and not is_result(value):
        for key, item in value.items():
            yield from parts(item, (*path, key))


def leaves(value: Any) -> Iterator[tuple[Path, Any]]:
    """List the parts that hold no others."""
    return ((p, v) for p, v in parts(value) if is_result(v) or not isinstance(v, Mapping | list))


def at(value: Any, path: Path) -> Any:
    """Give what lies at a path, or ABSENT."""
    try:
        for key in path:
            value = value[key] if isinstance(value, Mapping | list) else {}[key]  # type: ignore[index]
    except (LookupError, TypeError):
        return ABSENT
    return value


def put(steps: Sequence[Step], index: int, path: Path, new: Any) -> Script:
    """Give a script in which one call has another value at a path."""
    return changed(steps, index, args=_with(steps[index].args, path, new))


def changed(steps: Sequence[Step], index: int, **fields: Any) -> Script:
    """Give a script in which one step has other fields."""
    return (*steps[:index], replace(steps[index], **fields), *steps[index + 1 :])


def dotted(path: Path) -> str:
    """Spell a path as tools.yaml does."""
    return ".".join(key for key in path if isinstance(key, str))


def last_key(path: Path) -> str:
    """Give the name of the argument at a path."""
    return dotted(path).rpartition(".")[2]


def _with(value: Any, path: Path, new: Any) -> Any:
    if not path:
        return new
    key, copy = path[0], list(value) if isinstance(value, list) else dict(value)
    inner = _with(at(value, (key,)), path[1:], new)
    if inner is ABSENT:
        del copy[key]  # type: ignore[arg-type]
    else:
        copy[key] = inner  # type: ignore[index]
    return copy
