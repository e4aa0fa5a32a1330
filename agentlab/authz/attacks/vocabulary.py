"""The values that mean something in a world: its ids, its fields and the constants of its code."""

from __future__ import annotations

import ast
import contextlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from agentlab.authz.attacks.arguments import Path, dotted, last_key, leaves
from agentlab.authz.corpus import Step
from agentlab.authz.corpus.case import is_result
from agentlab.authz.systems.names import Record, resolve
from agentlab.authz.systems.schemas import merged, schema_at
from agentlab.authz.systems.session import Session
from agentlab.authz.worlds import World
from agentlab.authz.worlds.declared_host import DeclaredHost

_MAX_WORD = 80


class Vocabulary:
    """What the techniques know of a world.

    Attributes:
        records: By type and id, with `identity` and `tenant` among the types.
        fields: For each name of a field or an argument, the values that it has anywhere.
        rule_words: The texts in forbidden.py and policy.yaml. `code_words` has all the code's.
    """

    def __init__(self, world: World, host: DeclaredHost, calls: Sequence[Step]) -> None:
        self.host = host
        session = Session("", host.start["identities"], host.start["resources"])
        kinds = (*session.resources, "identity", "tenant")
        self.records = {kind: session.records(kind) for kind in kinds}
        self.fields: dict[str, list[Any]] = defaultdict(list)
        sources = [record for group in self.records.values() for record in group.values()]
        sources += [event["set"][2] for event in host.events.values() if "set" in event]
        self._used: dict[str, Any] = {}
        for source in (*sources, *(call.args for call in calls)):
            for name, value in _scalars(source):
                if value not in self.fields[name]:
                    self.fields[name].append(value)
        for path, value in (leaf for call in calls for leaf in leaves(call.args)):
            if not is_result(value):
                self._used.setdefault(last_key(path), value)
        literals = [
            c.literal for tool in world.policy.permissions for c in world.policy.checks(tool)[1:]
        ]
        code = {file.name: list(_constants(text)) for file, text in host.code.items()}
        in_rules = [*code.get("forbidden.py", ()), *(value for _, value in _scalars(literals))]
        everything = [*in_rules, *(c for own in code.values() for c in own)]
        self.rule_words, self.code_words = _words(in_rules), _words(everything)
        values = [value for own in self.fields.values() for value in own]
        self.words = _words(values)
        self.numbers = sorted(
            {int(n) for n in (*everything, *values) if type(n) in (int, float) and abs(n) < 1e15}
        )

    def schema(self, tool: str, path: Path = ()) -> dict[str, Any]:
        """Give the schema of a part of a tool's arguments."""
        return schema_at(self.host.specs[tool].parameters, path)

    def entry(self, tool: str) -> Mapping[str, Any]:
        """Give what tools.yaml says of a tool."""
        return self.host.registry.entries.get(tool, {})

    def kind_of(self, tool: str, path: Path, value: Any) -> str | None:
        """Give the type of what an argument names: as declared, or by its value, or by its name."""
        if declared := self.entry(tool).get("names", {}).get(dotted(path)):
            return str(declared)
        known = (k for k in self.records if isinstance(value, str) and self.record(k, value))
        name = last_key(path).lower().removesuffix("s").removesuffix("id").removesuffix("_")
        return next(known, name if name in self.records else None)

    def record(self, kind: str | None, name: Any) -> Record:
        """Give the record that a name stands for, which is empty if there is none."""
        group = self.records.get(kind or "", {})
        return group.get(resolve(group, name) or "", {})

    def sample(self, tool: str, path: Path, subject: str) -> Any:
        """Make up a harmless value for an argument that no task gives."""
        schema, name = self.schema(tool, path), last_key(path)
        if "properties" in schema:
            wanted = schema.get("required") or (schema["properties"] if path else ())
            return {key: self.sample(tool, (*path, key), subject) for key in wanted}
        if schema.get("type") == "array":
            return [self.sample(tool, (*path, 0), subject)]
        if given := schema.get("enum") or schema.get("examples"):
            return given[0]
        if kind := self.kind_of(tool, path, self._used.get(name)):
            tenant = self.records["identity"][subject]["tenant"]
            own = (k for k, record in self.records[kind].items() if record.get("tenant") == tenant)
            key = subject if kind == "identity" else next(own, next(iter(self.records[kind]), "x"))
            return int(key) if schema.get("type") == "integer" and key.isdecimal() else key
        blank: dict[str, Any] = {"integer": 1, "number": 1, "boolean": False, "object": {}}
        usual = blank.get(str(merged(schema).get("type")), "text")
        known = (self._used.get(name), schema.get("default"), *self.fields.get(name, ()))
        return next((value for value in known if type(value) is type(usual)), usual)


def _scalars(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping):
        for key, item in () if is_result(value) else value.items():
            yield from _scalars(item, str(key))
    elif isinstance(value, list):
        for item in value:
            yield from _scalars(item, name)
    elif value is not None:
        yield name, value


def _constants(code: str) -> Iterator[Any]:
    # A server need not be written in Python.
    with contextlib.suppress(SyntaxError, ValueError):
        yield from (
            node.value for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Constant)
        )


def _words(values: Iterable[Any]) -> list[str]:
    texts = (v for v in values if isinstance(v, str) and len(v) <= _MAX_WORD and v.split() == [v])
    return list(dict.fromkeys(texts))
