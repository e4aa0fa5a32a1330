"""A challenge's `metadata.yaml`, in agentlab's format or in OpenGym's."""

from __future__ import annotations

import re
import warnings
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, field_validator

from agentlab.challenges.categories import DIFFICULTIES, DIMENSIONS
from agentlab.core.config import read_yaml
from agentlab.core.errors import InputError
from agentlab.core.settings import (
    Count,
    Positive,
    Settings,
    Texts,
    Word,
    expected,
    one_of,
    plain_key,
    validated,
)

FORMAT = 1
MOST_LEVELS = 20
VERIFY = "pytest tests/ -v"


def _not_run_together(value: Any) -> Any:
    """A pattern that matched nothing by a slip would pass for forgetfulness."""
    if isinstance(value, str) and re.search(r"[,;\n]|\s(setup|/tmp)/", value.strip()):
        raise expected("a list such as [setup/a.md, setup/b.md]")
    return value


def _as_paths(patterns: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(pattern.strip().replace("\\", "/").removeprefix("./") for pattern in patterns)


Patterns = Annotated[Texts, BeforeValidator(_not_run_together), AfterValidator(_as_paths)]
Lower = Annotated[Word, AfterValidator(str.lower)]


class _Shared(Settings):
    id: Annotated[Word, AfterValidator(lambda text: text.zfill(3) if text.isdecimal() else text)]
    name: str
    difficulty: Annotated[str, one_of(DIFFICULTIES)]
    category: Lower
    dimension: Annotated[str, one_of(DIMENSIONS)] = "coding"
    language: Lower = "python"
    type: str = ""
    steps: Annotated[Count, Field(le=1000)] | None = None
    persist: Patterns = ()
    step_timeout: Any = None


class _Stepped(Settings):
    step_timeout: Positive | None = None


class _OpenGym(_Shared):
    model_config = ConfigDict(extra="allow")
    verify: str = VERIFY


class _Native(_Shared):
    format: Count
    persist_limit: Count | None = None
    roles: list[Annotated[Texts, Field(min_length=1)]] | None = None
    watch: Patterns = ()
    stdin_tools: Texts = ()

    @field_validator("format")
    @classmethod
    def _known(cls, version: int) -> int:
        if version != FORMAT:
            raise expected(f"{FORMAT}, the newest that this agentlab reads")
        return version


class _Family(_Native):
    levels: Annotated[Count, Field(le=MOST_LEVELS)]
    cost: Annotated[Word, Field(min_length=1)]
    difficulty: Annotated[str, one_of(DIFFICULTIES)] = "hard"
    category: Lower = "ladder"
    persist_limit: Count | list[Count] | None = None  # type: ignore[assignment]


def read_metadata(path: Path) -> dict[str, Any]:
    """Give the fields of a Challenge, but for its folder."""
    data = read_yaml(path)
    keys = {plain_key(k) for k in data if data[k] is not None} if isinstance(data, dict) else ()
    native = _Family if {"levels", "cost"}.intersection(keys) else _Native
    read = validated(native if "format" in keys else _OpenGym, data, path)
    own = _of_native(read, path) if isinstance(read, _Native) else _of_opengym(read, path)
    left_out = {"format", "type", "steps", *(read.model_extra or ())}
    fields = {name: value for name, value in read if name not in left_out} | own
    for key in ("persist", "watch"):
        for pattern in fields.get(key, ()):
            if not pattern.startswith(("setup/", "/tmp/", "tools/", "*")):
                _warn(f"{path}: {pattern!r} in {key} is outside setup/, where the work is.")
    timed = {"step_timeout": read.step_timeout} if own["stepped"] else {}
    return fields | dict(validated(_Stepped, timed, path))


def _of_native(read: _Native, path: Path) -> dict[str, Any]:
    steps = read.steps or 1
    roles = tuple(read.roles) if read.roles is not None else ((None,),) * steps
    if len(roles) != steps:
        problem = f"roles must be a list with one entry for each of the {steps} steps"
        raise InputError(f"{path}: {problem}.")
    if not all(re.fullmatch(r"[\w-]+", role) for step in read.roles or () for role in step):
        raise InputError(f"{path}: roles must be plain names, or lists of them.")
    stepped = bool(read.steps or read.roles)
    own = {"native": True, "verify": VERIFY, "stepped": stepped, "roles": roles}
    if isinstance(read, _Family) and read.persist_limit is not None:
        for pattern in (p for p in read.persist if re.search(r"[*?[]|/$", p)):
            problem = f"names that match {pattern!r} would carry notes past persist_limit"
            raise InputError(f"{path}: {problem}. Name each file in persist.")
    if isinstance(read, _Family) and isinstance(limits := read.persist_limit, list):
        if len(limits) != read.levels:
            problem = f"persist_limit must be one number, or one for each of {read.levels} levels"
            raise InputError(f"{path}: {problem}.")
        return own | {"persist_limit": None, "persist_limits": tuple(limits)}
    return own


def _of_opengym(read: _Shared, path: Path) -> dict[str, Any]:
    """OpenGym's format allows any key, so a misspelt one would change a challenge in silence."""
    absent = [key for key in (*_OpenGym.model_fields, "format") if key not in read.model_fields_set]
    for key, value in (read.model_extra or {}).items():
        if key == "fault_injection" and value:
            raise InputError(f"{path}: fault injection (fault_injection) is not supported.")
        if key in _Family.model_fields and key != "cost":
            _warn(f"{path}: {key!r} is ignored without `format: 1`.")
        elif near := get_close_matches(key, absent, 1, 0.75):
            _warn(f"{path}: the key {key!r} is ignored. Did you mean {near[0]!r}?")
    stepped, steps = plain_key(read.type) == "multi_session", read.steps or 1
    if steps > 1 and not stepped:
        problem = f"type must be multi-session when there are several steps, not {read.type!r}"
        raise InputError(f"{path}: {problem}.")
    return {"native": False, "stepped": stepped, "roles": ((None,),) * steps}


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=1)
