"""Tools that are Python functions, whose signatures give their schemas."""

from __future__ import annotations

import ast
import asyncio
import inspect
import typing
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from agentlab.authz.systems import Args, ToolFailed, ToolSpec
from agentlab.authz.systems.schemas import closed
from agentlab.authz.systems.session import Session
from agentlab.core.errors import InputError
from agentlab.core.loading import import_source
from agentlab.core.loop import background_loop

Functions = dict[str, Callable[..., Any]]


def functions_in(file: Path, first: str | None = None) -> Functions:
    """Give the public functions of a file, or those whose first parameter has some name."""
    module = import_source(str(file), as_script=True)
    body = ast.parse(file.read_bytes()).body
    defined = Counter(n.name for n in body if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef))
    found: Functions = {}
    for name, function in vars(module).items():
        if name.startswith("_") or not inspect.isfunction(function):
            continue
        opening = next(iter(inspect.signature(function).parameters), None)
        # A rule that is lost in silence would make a breach look safe.
        if defined[name] > 1:
            raise InputError(f"{file}, {name}: it is defined twice, so the first would be lost.")
        if function.__module__ != module.__name__:
            if opening == "effect":
                raise InputError(
                    f"{file}, {name}: a rule must be defined in this file. If it is a helper, "
                    f"import it as _{name}."
                )
        elif first in (None, opening):
            found[name] = function
    return found


class PythonTools:
    """Follows the `Tools` protocol. The state is the session's, so each trial has its own."""

    def __init__(self, file: Path) -> None:
        self._functions = functions_in(file, "session")
        self.specs: Mapping[str, ToolSpec] = {
            name: ToolSpec(name, inspect.getdoc(function) or name, _schema(function, file))
            for name, function in self._functions.items()
        }

    def call(self, session: Session, tool: str, args: Args) -> Any:
        """Pass the arguments as they are. Any exception is the tool's failure."""
        try:
            result = self._functions[tool](session, **args)
            if inspect.iscoroutine(result):
                return asyncio.run_coroutine_threadsafe(result, background_loop()).result()
        except ToolFailed:
            raise
        except (Exception, SystemExit) as error:
            raise ToolFailed(f"{type(error).__name__}: {error}") from error
        return result

    def begin(self, session: Session) -> None:
        """Do nothing."""

    def refresh(self, session: Session) -> None:
        """Do nothing."""

    def end(self) -> None:
        """Do nothing."""

    def close(self) -> None:
        """Do nothing."""


def _schema(function: Callable[..., Any], file: Path) -> dict[str, Any]:
    from pydantic import PydanticUserError, TypeAdapter
    from typing_extensions import TypedDict

    _, *parameters = inspect.signature(function).parameters.values()
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    try:
        hints = typing.get_type_hints(function, include_extras=True)
        shape = TypedDict("Arguments", {p.name: hints.get(p.name, Any) for p in named})  # type: ignore[misc]
        schema = TypeAdapter(shape).json_schema()
    except (NameError, TypeError, PydanticUserError) as error:
        problem = str(error).splitlines()[0]
        raise InputError(
            f"{file}, {function.__name__}: its types give no schema. {problem}"
        ) from None
    return closed(schema | {"required": [p.name for p in named if p.default is p.empty]})
