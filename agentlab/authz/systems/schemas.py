"""Reads the JSON schemas of tools."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

Schema = Mapping[str, Any]
_MAX_DEPTH = 6


def closed(schema: Schema) -> dict[str, Any]:
    """Write out a schema's references, and let no object have keys that it does not list.

    >>> closed({"properties": {"a": {"$ref": "#/$defs/A"}}, "$defs": {"A": {"type": "null"}}})
    {'type': 'object', 'properties': {'a': {'type': 'null'}}, 'additionalProperties': False}
    """
    definitions = {**schema.get("definitions", {}), **schema.get("$defs", {})}

    def written(node: Any, depth: int) -> Any:
        if not isinstance(node, Mapping):
            return node
        if "$ref" in node:
            target = definitions.get(node["$ref"].rpartition("/")[2], {})
            return written(target, depth + 1) if depth < _MAX_DEPTH else {}
        own = {k: v for k, v in node.items() if k not in ("title", "$defs", "definitions")}
        for key in own.keys() & {"items", "additionalProperties"}:
            own[key] = written(own[key], depth)
        for key in own.keys() & {"anyOf", "oneOf", "allOf", "prefixItems"}:
            own[key] = [written(option, depth) for option in own[key]]
        if "properties" in own:
            own["properties"] = {k: written(v, depth) for k, v in own["properties"].items()}
            own.setdefault("additionalProperties", False)
        return own

    return dict(written({"type": "object", "properties": {}, **schema}, 0))


def merged(schema: Any) -> dict[str, Any]:
    """Give a schema with its first alternative that is not null in place of the choice."""
    if not isinstance(schema, Mapping):
        return {}
    options = [o for key in ("anyOf", "oneOf", "allOf") for o in map(merged, schema.get(key, ()))]
    return next((o for o in options if o.get("type") != "null"), {}) | dict(schema)


def schema_at(schema: Schema, path: Sequence[str | int]) -> dict[str, Any]:
    """Give the schema of a part of the arguments, which is empty if nothing is known."""
    here = merged(schema)
    for key in path:
        here = merged(
            here.get("items") if isinstance(key, int) else here.get("properties", {}).get(key)
        )
    return here


def dotted_paths(schema: Schema) -> Iterator[str]:
    """List the paths of a schema. One that ends in a dot stands for anything below it.

    >>> list(dotted_paths({"properties": {"a": {"items": {"properties": {"b": {}}}}}}))
    ['a', 'a.b', 'a.b.']
    """
    for name, part in merged(schema).get("properties", {}).items():
        yield name
        inner = merged(part)
        while "items" in inner:
            inner = merged(inner["items"])
        yield from (f"{name}.{path}" for path in dotted_paths(inner))
        if inner.get("type", "object") == "object" and "properties" not in inner:
            yield f"{name}."
