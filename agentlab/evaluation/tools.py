"""Makes tools of what `_get_tools` gives: typed functions, and MCP servers."""

from __future__ import annotations

import functools
import inspect
import re
import typing
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Annotated, Any

import pydantic
from pydantic_core import to_jsonable_python

from agentlab.agents.mcp_client import OWN_TOOLS
from agentlab.core.errors import TrialError
from agentlab.core.records import Tool
from agentlab.core.trial import Trial
from agentlab.evaluation.awaiting import finished
from agentlab.evaluation.servers import McpServer, Serving

ToolLike = Callable[..., Any] | Tool | McpServer
_NAME = re.compile(r"[\w.-]{1,64}", re.ASCII)


class Toolbox(ExitStack):
    """One trial's tools. Leaving the context ends its servers."""

    def fill(self, given: Iterable[ToolLike], trial: Trial, taken: Iterable[str]) -> list[Tool]:
        """Start the servers, and list every tool."""
        self._servers: list[Serving] = []
        tools: list[Tool] = []
        for one in given if isinstance(given, Iterable) else [given]:
            if isinstance(one, McpServer):
                if any(one.name == other.server.name for other in self._servers):
                    raise TrialError(f"Two MCP servers are called {one.name!r}. Give each a name.")
                self._servers.append(serving := Serving(one, trial, self))
                tools += serving.tools
            else:
                tools.append(one if isinstance(one, Tool) else tool_from(one))
        names = [*taken, *(tool.name for tool in tools)]
        if twice := next((name for name in names if names.count(name) > 1), None):
            own = " agentlab's own goes with shell_tools=False." * (twice in OWN_TOOLS - {"finish"})
            raise TrialError(f"Two tools are called {twice!r}.{own}")
        return tools

    def keep_state(self) -> None:
        """End the servers, and store the state in which the agent left them."""
        states = [serving.state() for serving in self._servers]
        self.close()
        for serving, state in zip(self._servers, states, strict=True):
            serving.keep(state)


def tool_from(function: Callable[..., Any]) -> Tool:
    """Describe a function by its name, docstring and types. Its arguments arrive as those types.

    >>> def add(a: int, b: int = 1) -> int:
    ...     "Add two numbers."
    ...     return a + b
    >>> tool_from(add).parameters["required"], tool_from(add).call(a=2)
    (['a'], 3)
    """
    inner = function.func if isinstance(function, functools.partial) else function
    name = getattr(inner, "__name__", "")
    if not callable(function) or not _NAME.fullmatch(name):
        raise TrialError(
            f"A tool is a function with a name, a Tool or an McpServer, not {function!r:.100}."
        )
    try:
        names, model = _arguments_of(function, inner)
        schema = model.model_json_schema()
    except (NameError, TypeError, ValueError, pydantic.PydanticUserError) as error:
        problem = str(error).splitlines()[0]
        raise TrialError(f"The function {name} can't be a tool: {problem}") from None

    @functools.wraps(inner)
    def call(**given: Any) -> Any:
        # Both ways as copies, so that an agent in this process holds no part of the state.
        try:
            values = dict(model.model_validate(to_jsonable_python(given))).values()
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            raise ValueError(": ".join(map(str, [*first["loc"], first["msg"]]))) from None
        result = finished(function(**dict(zip(names, values, strict=True))))
        return to_jsonable_python(result, fallback=str)

    del schema["title"]
    return Tool(name, inspect.getdoc(inner) or "", schema, call)


def _arguments_of(function: Any, inner: Any) -> tuple[list[str], type[pydantic.BaseModel]]:
    """Model the parameters that are the agent's to set. What a partial has bound is not."""
    bound = function.keywords if function is not inner else {}
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name not in bound]
    fields: dict[str, Any] = {}
    for place, parameter in enumerate(parameters):
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise TypeError(f"{parameter} can't be given by name.")
        if parameter.annotation is parameter.empty:
            raise TypeError(f"its parameter {parameter.name} has no type.")
        # One by one, since the type of the result or of a bound value may not be importable.
        holder = type("Holder", (), {"__annotations__": {"kind": parameter.annotation}})
        scope = getattr(inspect.unwrap(inner), "__globals__", {})
        kind = typing.get_type_hints(holder, scope, include_extras=True)["kind"]
        default = ... if parameter.default is parameter.empty else parameter.default
        # By an alias, since a parameter may have a name that pydantic keeps for itself.
        fields[f"p{place}"] = Annotated[kind, pydantic.Field(alias=parameter.name)], default
    return [p.name for p in parameters], pydantic.create_model("Arguments", **fields)
