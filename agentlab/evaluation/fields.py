"""An evaluation's fields: their checks, and their way to and from a run."""

from __future__ import annotations

import dataclasses
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, Field, field_validator

from agentlab.core.errors import InputError, unknown
from agentlab.core.secrets import secrets_in
from agentlab.core.settings import expected, one_of, validated
from agentlab.evaluation import reading

_Count = Annotated[int, Field(strict=True, gt=0)]


class _Checked(BaseModel, defer_build=True):
    """The fields with whose wrong values no sample could run."""

    max_llm_calls: _Count
    max_samples: _Count | None
    max_workers: _Count | None
    memory_mb: _Count | None
    disk_mb: _Count | None
    timeout: Annotated[float, Field(strict=True, gt=0, allow_inf_nan=False)] | None
    working_dir: str | None
    log_level: Annotated[str, one_of(("debug", "info", "warning", "error", "critical"))]
    runner_type: Annotated[str, one_of(("native", "dask", "local", "serial"))]

    @field_validator("working_dir")
    @classmethod
    def _absolute(cls, path: str | None) -> str | None:
        if path is not None and not path.rstrip("/").startswith("/"):
            raise expected("an absolute path")
        return path


def check(evaluation: Any) -> None:
    """Refuse fields with which no sample could run."""
    values = {name: getattr(evaluation, name) for name in _Checked.model_fields}
    validated(_Checked, values, type(evaluation).__name__)
    if evaluation.neo4j_logging:
        raise InputError("agentlab has no neo4j_logging. Each trial's trace is transcript.jsonl.")


def fields_of(cls: type) -> dict[str, dataclasses.Field[Any]]:
    """List what the constructor takes. A subclass that lacks `@dataclass` is given it first."""
    for base in reversed(cls.__mro__):
        if hasattr(base, "__dataclass_fields__") and "__dataclass_fields__" not in vars(base):
            inherited = base.__dataclass_fields__
            overridden = {name: inherited[name].type for name in inherited if name in vars(base)}
            base.__annotations__ = overridden | base.__annotations__
            dataclasses.dataclass(kw_only=True, eq=False)(base)
    return {field.name: field for field in dataclasses.fields(cls) if field.init}


def spare_own_members(cls: type) -> None:
    """Keep a field such as `columns` from replacing an attribute or method of a subclass."""
    for name in reading.FIELDS:
        owners = [base for base in cls.__mro__ if name in vars(base)]
        declared = [
            base
            for base in cls.__mro__
            if dataclasses.is_dataclass(base) and name in base.__annotations__
        ]
        # Evaluation itself is one of each.
        if len(owners) > 1 and len(declared) == 1:
            cls.__annotations__ = cls.__annotations__ | {name: ClassVar}


def reading_fields(cls: type) -> set[str]:
    """Name the fields that say how the file is read, but for those that a subclass defines anew."""
    return {name for name, field in fields_of(cls).items() if field.metadata.get("reading")}


def reading_field() -> Any:
    """Declare a field that says how the file is read."""
    return dataclasses.field(default=None, metadata={"reading": True})


def task_field(default: Any) -> Any:
    """Declare a field that is a part of every task's digest, although it is no text or number."""
    return dataclasses.field(default=default, metadata={"task": True})


def reading_of(evaluation: Any) -> reading.Reading:
    """Gather what an evaluation says about its file."""
    given = {name: getattr(evaluation, name, None) for name in reading.FIELDS}
    return reading.Reading.of(given, own=given.keys() - reading_fields(type(evaluation)))


def type_names(field: dataclasses.Field[Any]) -> list[str]:
    """Name the alternatives of a field's type, as text: it may name what was never imported."""
    text = field.type.__name__ if type(field.type) is type else str(field.type)
    text = re.sub(r"\w+\.", "", text)
    if wrapped := re.fullmatch(r"(Optional|Union)\[(.*)\]", text):
        text = wrapped[2] + (", None" if wrapped[1] == "Optional" else "")
    return re.findall(r"\w+", re.sub(r"\[.*\]", "", text))


def build(cls: type, values: Mapping[str, Any]) -> Any:
    """Make an evaluation from values that were saved."""
    fields = fields_of(cls)
    for name in values.keys() - fields.keys():
        raise unknown("field", name, fields, cls.__name__)
    for name, field in fields.items():
        if name not in values and field.default is field.default_factory is dataclasses.MISSING:
            raise InputError(f"{cls.__name__} needs --{name}=VALUE.")
    return cls(**{name: _from_json(value, fields[name]) for name, value in values.items()})


def to_json(evaluation: Any) -> tuple[dict[str, Any], bool]:
    """Give the fields that JSON can hold and that are not secret. Say whether that is enough."""
    values, complete = {}, True
    for name, field in fields_of(type(evaluation)).items():
        value = getattr(evaluation, name)
        if secrets_of_field(name, value):
            factory = field.default_factory
            complete &= value == (factory() if callable(factory) else field.default)
            continue
        try:
            values[name] = json.loads(json.dumps(value, default=os.path.abspath))
        except (TypeError, ValueError):
            complete &= name == "cluster" or "reading" in field.metadata or value is field.default
    return values, complete


def secrets_of_field(name: str, value: Any) -> list[str]:
    """Find the credentials in a field. Rows that stand in `dataset_path` are data."""
    return [] if name == "dataset_path" and not isinstance(value, str) else secrets_in(value, name)


def _from_json(value: Any, field: dataclasses.Field[Any]) -> Any:
    kinds = type_names(field)
    if isinstance(value, str) and "Path" in kinds and "str" not in kinds:
        return Path(value).expanduser()
    return tuple(value) if isinstance(value, list) and "tuple" in kinds else value
