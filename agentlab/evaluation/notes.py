"""What the hooks add to a task while it runs. `score` may read it, so it is kept for a regrade."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any, NoReturn

from agentlab.core.evidence import NotRegradable
from agentlab.core.files import read_json
from agentlab.evaluation.session import EvaluationTask

NOTES = "task_notes.json"
# A regrade makes these anew. The sample's columns are kept one by one.
_MADE_ANEW = ("output_dir", "session", "sample")


class Notes:
    """Remembers a task as it was made, to tell which attributes and columns are set later."""

    def __init__(self, task: EvaluationTask) -> None:
        self._task = task
        self._attributes, self._sample = _snapshot(vars(task)), _snapshot(task.sample)

    def keep(self) -> None:
        """Store those of them that JSON can hold, and the names of the other attributes."""
        trial = self._task.session.trial
        attributes = _added(vars(self._task), self._attributes)
        attributes = {name: value for name, value in attributes.items() if name not in _MADE_ANEW}
        notes = {
            "attributes": (kept := _storable(attributes)),
            "sample": _storable(_added(self._task.sample, self._sample)),
            "lost": sorted(attributes.keys() - kept.keys()),
            "objects": _storable({k: vars(v) for k, v in attributes.items() if _is_its_vars(v)}),
        }
        if any(notes.values()):
            masked = trial.evidence.mask(notes, "what a hook set on the task")
            (trial.folder / NOTES).write_text(json.dumps(masked))


def restore(task: EvaluationTask, make_tools: Callable[[EvaluationTask], object]) -> None:
    """Set on a new task what the hooks had set when the trial ran.

    Args:
        make_tools: Sets new objects on the task, which then get the attributes that were kept.
    """
    if (file := task.output_dir / NOTES).exists():
        notes = read_json(file)
        if objects := notes.get("objects", {}):
            make_tools(task)
        remade = [name for name in objects if _is_its_vars(vars(task).get(name))]
        for name in remade:
            object.__setattr__(getattr(task, name), "__dict__", objects[name])
        vars(task).update(notes["attributes"])
        task.sample.update(notes["sample"])
        if lost := {name: _refusing(name) for name in notes.get("lost", ()) if name not in remade}:
            task.__class__ = type(type(task).__name__, (type(task),), lost)


def _refusing(name: str) -> property:
    """Stand in for an attribute that was not kept, so that no default is graded in its place."""

    def refuse(_: EvaluationTask) -> NoReturn:
        raise NotRegradable(f"`score` uses task.{name}, which is not kept: JSON can't hold it.")

    return property(refuse)


def _is_its_vars(value: object) -> bool:
    """Tell whether an object's attributes are all there is to it, as `pickle` would find."""
    with contextlib.suppress(Exception):
        _, (kind,), state, *items = value.__reduce_ex__(2)  # type: ignore[str-unpack]
        return kind is type(value) and state == vars(value) and not any(items)
    return False


def _snapshot(values: Mapping[str, Any]) -> dict[str, tuple[Any, str]]:
    return {name: (value, _contents(value)) for name, value in values.items()}


def _contents(value: object) -> str:
    """Describe what a hook could change in place."""
    return repr(value) if isinstance(value, list | dict | set) else ""


def _added(now: Mapping[str, Any], before: Mapping[str, tuple[Any, str]]) -> dict[str, Any]:
    return {
        name: value
        for name, value in now.items()
        if name not in before or value is not before[name][0] or _contents(value) != before[name][1]
    }


def _storable(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if _survives_json(value)}


def _survives_json(value: object) -> bool:
    try:
        return bool(json.loads(json.dumps(value)) == value) and not _has_enum(value)
    except (TypeError, ValueError, RecursionError):
        return False


def _has_enum(value: object) -> bool:
    """Find a member that would come back as its value, and so fail a test with `is`."""
    if isinstance(value, dict):
        value = [*value, *value.values()]
    return any(map(_has_enum, value)) if isinstance(value, list) else isinstance(value, Enum)
