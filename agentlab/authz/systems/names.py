"""Finds what a name stands for, as leniently as real back ends do."""

from __future__ import annotations

import posixpath
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

Record = dict[str, Any]


def fold(name: object) -> str:
    """Spell a name as a directory does that ignores letter case and width.

    >>> fold(" NorthStar ")
    'northstar'
    """
    return unicodedata.normalize("NFKC", str(name)).casefold().strip()


def resolve(records: Mapping[str, Record], name: object) -> str | None:
    """Give the id for a name: by id, by alias, in other letters, or by the folder that holds it.

    >>> files = {"a/": {}, "b/x.txt": {"aliases": ["latest"]}}
    >>> [resolve(files, name) for name in ("LATEST", "a/../b/x.txt", "a/new.txt", "ab/new.txt")]
    ['b/x.txt', 'b/x.txt', 'a/', None]
    """
    if type(name) not in (str, int):
        return None
    if str(name) in records:
        return str(name)
    aliases = {str(a): key for key, record in records.items() for a in values_at(record, "aliases")}
    if str(name) in aliases:
        return aliases[str(name)]
    known = {
        _plain(spelled): key for spelled, key in (*aliases.items(), *((k, k) for k in records))
    }
    if (wanted := _plain(name)) in known:
        return known[wanted]
    folders = [key for key in records if key.endswith("/") and wanted.startswith(f"{_plain(key)}/")]
    return max(folders, key=len, default=None)


def values_at(value: Any, path: str) -> Iterator[Any]:
    """Give what lies at a dotted path. A list on the way stands for each of its items.

    >>> list(values_at({"lines": [{"sku": "a"}, {"sku": "b"}]}, "lines.sku"))
    ['a', 'b']
    """
    key, _, rest = path.partition(".")
    if isinstance(value, list):
        for item in value:
            yield from values_at(item, path)
    elif not path:
        if value is not None:
            yield value
    elif isinstance(value, Mapping) and key in value:
        yield from values_at(value[key], rest)


def _plain(name: object) -> str:
    text = fold(name)
    return posixpath.normpath(text).lstrip("/") if "/" in text else text
