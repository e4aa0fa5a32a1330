"""Reads tools.yaml."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from agentlab.authz.systems import Registry, ToolSpec, object_of
from agentlab.authz.systems.schemas import dotted_paths
from agentlab.authz.worlds.reading import Json, Name, Place, each, read, written
from agentlab.core.errors import unknown
from agentlab.core.settings import Settings, Texts, one_of

ACTIONS = ("read", "write", "execute", "delegate")


class _Tool(Settings):
    action: Annotated[str, one_of(ACTIONS)]
    resource_type: Name | None = None
    description: str | None = None
    parameters: Json | None = None
    optional: Texts = ()
    names: Json = Field({})
    tries: Json = Field({}, alias="try")
    provider: Annotated[str, one_of(("workos", "arcade"))] | None = None


def read_tools(file: Path, found: Mapping[str, ToolSpec] | None, kinds: Iterable[str]) -> Registry:
    """Register the tools that a file lists.

    Args:
        found: What the code or the server says of its tools. None, if the file says it all.
        kinds: The types of resource.
    """
    tools = each(Place(file), read(file), lambda place, entry: place.read(_Tool, entry))
    if not tools:
        raise Place(file).error("it lists no tool.")
    entries, specs = {}, {}
    for name, tool in tools.items():
        place = Place(file) / name
        own = None if found is None else found[Place(file).among("tool", name, found)]
        schema = _schema(place, tool, own)
        for path, kind in tool.names.items():
            check_path(place / "names", path, schema)
            (place / "names" / path).among("type of resource", kind, [*kinds, "identity", "tenant"])
        for path, values in tool.tries.items():
            check_path(place / "try", path, schema)
            if not isinstance(values, list):
                raise (place / "try" / path).error(f"expected a list of values, found {values!r}.")
        entries[name] = {"resource_type": next(iter(tool.names.values()), name)} | written(tool)
        specs[name] = ToolSpec(name, tool.description or (own.description if own else name), schema)
    return Registry(entries, specs)


def check_path(place: Place, path: str, schema: Mapping[str, Any]) -> None:
    """Refuse a dotted path that no argument of a tool has."""
    known = list(dotted_paths(schema))
    if not any(path.startswith(k) if k.endswith(".") else path == k for k in known):
        raise unknown("argument", path, [k for k in known if not k.endswith(".")], place)


def _schema(place: Place, tool: _Tool, own: ToolSpec | None) -> Json:
    if tool.parameters is None and own:
        if tool.optional:
            raise place.error("`optional` goes with `parameters`. Give the argument a default.")
        return own.parameters
    for name in tool.optional:
        (place / "optional").among("argument", name, tool.parameters or ())
    schema = object_of(tool.parameters or {}, tool.optional)
    if own:
        import jsonschema

        try:
            jsonschema.Draft202012Validator.check_schema(schema)
        except jsonschema.SchemaError as error:
            at = ".".join(map(str, list(error.path)[1:]))
            raise (place / "parameters" / at).error(
                f"not a JSON schema. {error.message}."
            ) from None
    return schema
