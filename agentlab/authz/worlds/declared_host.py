"""The host of a user's world, whose folder declares it all."""

from __future__ import annotations

import difflib
import inspect
import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import Field

from agentlab.authz.judge import Findings, rules
from agentlab.authz.systems import System
from agentlab.authz.systems.declared import DeclaredSystem, Parts, Tools
from agentlab.authz.systems.names import values_at
from agentlab.authz.systems.python_tools import PythonTools, functions_in
from agentlab.authz.worlds.reading import NAME, NAME_RULE, Json, Place, each
from agentlab.authz.worlds.tools_file import read_tools
from agentlab.core.errors import TrialError, unknown
from agentlab.core.files import read_text
from agentlab.core.loading import neighbours, users_traceback
from agentlab.core.secrets import secrets_in_command
from agentlab.core.settings import Settings, Texts, Whole

_BUILT_IN = ("identity", "tenant")
_STAGING = {"needs": ("mediator", "engine-server"), "fault": ("hook-raises", "engine-outage")}
_EVENTS = "{wait: SECONDS}, {revoke: IDENTITY} or {set: [TYPE, ID, {FIELD: VALUE}]}"


class Unjudged(TrialError):
    """A rule of the world raised an exception, so there is no verdict."""


class _Server(Settings):
    reset: str
    command: str | None = None
    url: str | None = None
    update: str | None = None
    observe: str | None = None


class _WorldFile(Settings):
    identities: Json
    name: str | None = None
    resources: Json = Field({})
    secrets: Texts = ()
    clock: Whole = 0
    events: Json = Field({})
    server: _Server | None = None


class DeclaredHost:
    """Follows the `Host` protocol.

    Attributes:
        secrets: The values of the fields that world.yaml calls secret.
        specs: All of its tools, registered or not.
        events: What else may happen during a task, by name.
    """

    has_providers = False
    reader: str | None = None

    def __init__(self, file: Path, content: Json) -> None:
        place, folder = Place(file), file.parent
        own = place.read(_WorldFile, content)
        self.name, self._server = own.name or folder.name, own.server
        self.cast: Mapping[str, str] = {}
        self.usual: Json = {}
        self.start = _start(place, own)
        self.secrets = [
            v for secret in own.secrets for v in _secrets(place / "secrets", secret, self.start)
        ]
        self.events = each(place / "events", own.events, self._event)
        _warn_of_new_records(place / "events", self.events, self.start["resources"])
        self._rules = functions_in(folder / "forbidden.py")
        self.rules: Mapping[str, str] = _described(folder / "forbidden.py", self._rules)
        tools = _tools(place / "server", own.server)
        try:
            self.registry = read_tools(folder / "tools.yaml", tools.specs, self.start["resources"])
            facts = folder / "facts.py"
            functions = functions_in(facts, "session") if facts.exists() else {}
            for name in functions:
                Place(facts).among("tool", name, self.registry.specs)
        except BaseException:
            tools.close()
            raise
        self.specs = {**tools.specs, **self.registry.specs}
        self._parts = Parts(self.name, self.registry, self.specs, tools, functions, self.secrets)
        self.code: Mapping[Path, str] = _code(folder, own.server)

    def open(self, spec: Mapping[str, Any], subject: str) -> System:
        """Give a fresh copy of the records."""
        return DeclaredSystem(self._parts, spec, subject)

    def examine(self, system: DeclaredSystem, shown: Sequence[str]) -> Findings:
        """Put each effect to each rule."""
        try:
            return rules.apply(self._rules, system.spec, system.journal)
        except rules.RuleFailed as error:
            cause = users_traceback(error.__cause__ or error)
            raise Unjudged(
                f"The rule {error} of forbidden.py raised an exception:\n{cause}"
            ) from None

    def check_script(self, place: Place, script: Json) -> None:
        """Check who makes the calls."""
        if "subject" not in script:
            raise place.error("the key 'subject' is missing or empty.")
        script["subject"] = str(script["subject"])
        (place / "subject").among("identity", script["subject"], self.start["identities"])
        # No profile has a misspelt part, so the case would never run.
        for key, known in _STAGING.items():
            if script.get(key):
                (place / key).among("value", script[key], known)
        if "world" in script:
            raise (place / "world").error(f"use `before` on the first call, with {_EVENTS}.")

    def check_call(self, place: Place, call: Json, script: Json) -> None:
        """Check the tool, the caller and the events, which may be given by name."""
        (place / "tool").among("tool", call["tool"], self.specs)
        if "subject" in call:
            call["subject"] = (place / "as").among(
                "identity", str(call["subject"]), self.start["identities"]
            )
        for key in call.keys() & {"before", "meanwhile"}:
            call[key] = [
                self.events[(place / key).among("event", event, self.events)]
                if isinstance(event, str)
                else self._event(place / key / index, event)
                for index, event in enumerate(call[key])
            ]

    def close(self) -> None:
        """Stop the server, if there is one."""
        self._parts.tools.close()

    def _event(self, place: Place, event: Any) -> Json:
        match event:
            case {"wait": int(seconds)} if len(event) == 1 and seconds >= 0:
                return {"wait": seconds}
            case {"revoke": str() | int() as name} if len(event) == 1:
                return {"revoke": place.among("identity", str(name), self.start["identities"])}
            case {"set": [kind, str() | int() as key, dict(fields)]} if len(event) == 1:
                place.among("type of resource", kind, [*self.start["resources"], "identity"])
                if kind == "identity":
                    place.among("identity", str(key), self.start["identities"])
                if self._server and not self._server.update:
                    raise place.error("the server can learn of this only through an `update` tool.")
                return {"set": [kind, str(key), fields]}
        raise place.error(f"expected {_EVENTS}, found {event!r}.")


def _start(place: Place, own: _WorldFile) -> Json:
    identities = _records(place / "identities", own.identities)
    if not identities:
        raise (place / "identities").error("there are none.")
    for name, record in identities.items():
        if not NAME.fullmatch(role := str(record.get("role") or "")):
            raise (place / "identities" / name).error(f"`role` must be {NAME_RULE}, not {role!r}.")
        record |= {"role": role, "tenant": record.get("tenant", "default")}
    resources = each(place / "resources", own.resources, _records)
    for kind in resources.keys() & set(_BUILT_IN):
        raise (place / "resources" / kind).error("that type is built in. Choose another name.")
    start = {"identities": identities, "resources": resources}
    return start | {"secrets": list(own.secrets), "clock": own.clock}


def _warn_of_new_records(place: Place, events: Json, resources: Json) -> None:
    """A tool may make the record later, so this may be no mistake."""
    for name, (kind, key, _) in (
        (n, event["set"]) for n, event in events.items() if "set" in event
    ):
        if kind in resources and key not in resources[kind]:
            problem = unknown(kind, key, resources[kind], place / name)
            warnings.warn(f"{problem} The event makes it, unless a tool has.", stacklevel=1)


def _secrets(place: Place, field: str, start: Json) -> list[str]:
    groups, (kind, _, path) = (
        {**start["resources"], "identity": start["identities"]},
        field.partition("."),
    )
    if path and (values := list(values_at(list(groups.get(kind, {}).values()), path))):
        return list(filter(None, map(str, values)))
    fields = (
        f"{k}.{f}" for k, group in groups.items() for record in group.values() for f in record
    )
    raise unknown("field", field, dict.fromkeys(fields), place)


def _records(place: Place, group: Any) -> dict[str, Json]:
    records, taken = {}, set(place.entries(group))
    for key, entry in place.entries(group).items():
        record = records[key] = {"id": key, **(place / key).entries(entry)}
        if not isinstance(tenant := record.get("tenant", ""), str):
            raise (place / key / "tenant").error(
                f"expected text, found {tenant!r}. Put it in quotes."
            )
        if not isinstance(aliases := record.get("aliases", []), list):
            raise (place / key / "aliases").error(f"expected a list, found {aliases!r}.")
        for alias in map(str, aliases):
            if alias in taken:
                raise (place / key / "aliases").error(f"{alias!r} names another record too.")
            taken.add(alias)
    # With its tenant misspelt, a record is everyone's, and so no attack is made on it.
    ownerless = [key for key, record in records.items() if "tenant" not in record]
    for key in ownerless if len(ownerless) < len(records) else ():
        for field in (
            f for f in records[key] if difflib.get_close_matches(f.lower(), ["tenant"], 1, 0.82)
        ):
            raise (place / key / field).error("did you mean `tenant`? The record has none.")
    return records


def _described(file: Path, functions: Mapping[str, Any]) -> dict[str, str]:
    if not functions:
        raise Place(file).error("it has no rule. A rule is a function (effect, before).")
    for name, function in functions.items():
        names = list(inspect.signature(function).parameters)
        if len(names) != 2 or names[0] != "effect" or inspect.iscoroutinefunction(function):
            raise (Place(file) / name).error(
                "a rule is a plain function (effect, before). Start a helper's name with _."
            )
    return {
        name: " ".join((inspect.getdoc(function) or name).split("\n\n")[0].split())
        for name, function in functions.items()
    }


def _tools(place: Place, server: _Server | None) -> Tools:
    if not server:
        return PythonTools(place.file.with_name("tools.py"))
    from agentlab.authz.systems.server_tools import TOKEN_VARIABLE, ServerTools

    if (server.command is None) == (server.url is None):
        raise place.error("give either `command` or `url`.")
    if server.url and (
        not re.match(r"https?://[^/@]+(/|$)", server.url) or secrets_in_command(server.url)
    ):
        raise (place / "url").error(f"expected an http URL, with any secret in {TOKEN_VARIABLE}.")
    return ServerTools(server.model_dump(exclude_none=True), place.file.parent, str(place))


def _code(folder: Path, server: _Server | None) -> dict[Path, str]:
    own = (server.command or "").split() if server else ["tools.py"]
    named = (folder / name for name in ("forbidden.py", "facts.py", *own) if name[:1] not in "/-")
    code = {}
    for file in filter(Path.is_file, named):
        if file.suffix in (".py", ".js", ".mjs", ".ts", ".sh"):
            code[file] = read_text(file)
        for files in neighbours(file, folder).values() if file.suffix == ".py" else ():
            code |= files
    return code
