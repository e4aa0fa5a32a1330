"""Reads a world's YAML, and names the file and the key of a mistake."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, StringConstraints

from agentlab.core.config import read_yaml
from agentlab.core.errors import InputError, unknown
from agentlab.core.files import misnamed
from agentlab.core.settings import must_be, validated

Model = TypeVar("Model", bound=BaseModel)
Json = dict[str, Any]
# Such a name goes into policies, file names and command lines.
NAME = re.compile(r"[^\W][\w.-]*")
NAME_RULE = "a name of letters, digits, _, . and -"
Name = Annotated[str, StringConstraints(pattern=f"^{NAME.pattern}$"), must_be(NAME_RULE)]
# JSON's own types. `no`, `010` and a date stay text.
_TYPES = {
    "bool": re.compile(r"true|false|True|False|TRUE|FALSE"),
    "int": re.compile(r"-?(0|[1-9]\d{0,17})"),
    "float": re.compile(r"-?(0|[1-9]\d{0,17})\.\d+"),
}


@dataclass(frozen=True)
class Place:
    """A file, and a key in it.

    >>> print(Place(Path("tools.yaml")) / "refund" / "calls" / 0 / "tool")
    tools.yaml, refund.calls[1].tool
    """

    file: Path
    key: str = ""

    def __truediv__(self, key: str | int) -> Place:
        step = f"[{key + 1}]" if isinstance(key, int) else f".{key}"
        return Place(self.file, (self.key + step).removeprefix("."))

    def __str__(self) -> str:
        return f"{self.file}, {self.key}" if self.key else str(self.file)

    def error(self, problem: str) -> InputError:
        """Build the error for a mistake here."""
        return InputError(f"{self}: {problem}")

    def read(self, model: type[Model], value: Any) -> Model:
        """Check the value that stands here."""
        return validated(model, {} if value is None else value, self)

    def entries(self, value: Any, *, named: bool = False) -> Json:
        """Check that the value here is a mapping. With `named`, its keys must be names."""
        if not isinstance(value := {} if value is None else value, dict):
            raise self.error(f"expected lines of `key: value`, found {str(value)[:60]!r}.")
        for key in value:
            if not isinstance(key, str) or (named and not NAME.fullmatch(key)):
                raise self.error(f"the key {key!r} must be {NAME_RULE if named else 'text'}.")
        return value

    def among(self, kind: str, value: Any, valid: Iterable[str]) -> str:
        """Check that the value here is one of some names."""
        if not isinstance(value, str) or value not in (known := list(valid)):
            raise unknown(kind, value, known if isinstance(value, str) else valid, self)
        return value


def read(file: Path, *, optional: bool = False) -> Json:
    """Read a file that holds a mapping."""
    if meant := misnamed(file):
        raise InputError(f"Rename {meant} to {file.name}.")
    if optional and not file.exists():
        return {}
    return Place(file).entries(read_yaml(file, lambda root, _: _typed(root, Place(file))))


def each(place: Place, value: Any, read_one: Callable[[Place, Any], Any]) -> Json:
    """Check each entry of a mapping whose keys are names."""
    return {k: read_one(place / k, v) for k, v in place.entries(value, named=True).items()}


def written(model: BaseModel) -> Json:
    """Give what a file said, under the proper keys."""
    return model.model_dump(exclude_unset=True, by_alias=True)


def dumped(value: Mapping[str, Any]) -> str:
    """Write YAML that `read` gives back as it was."""
    return yaml.safe_dump(value, sort_keys=False, default_flow_style=None, width=100)


def _typed(node: yaml.Node, place: Place) -> None:
    if node.tag.rpartition(":")[2] not in ("str", "null", "map", "seq", *_TYPES):
        raise place.error(f"a value can't have the tag {node.tag}.")
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            _typed(value, place / str(key.value))
    elif isinstance(node, yaml.SequenceNode):
        for index, value in enumerate(node.value):
            _typed(value, place / index)
    elif isinstance(node, yaml.ScalarNode) and not node.style:
        for name, pattern in _TYPES.items():
            if pattern.fullmatch(node.value):
                node.tag = f"tag:yaml.org,2002:{name}"
