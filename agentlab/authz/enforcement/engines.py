"""Puts a request to OPA, Cerbos, Cedar or TypeSec. Only an outright allow is one."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import httpx

from agentlab.authz.enforcement.contract import (
    Denied,
    Engine,
    GateError,
    Json,
    Reasoned,
    Unreachable,
    answer,
)
from agentlab.authz.enforcement.folders import policy_texts
from agentlab.authz.enforcement.policy import Policy
from agentlab.core.errors import InputError


def for_our_policies(engine: Engine, facts: bool) -> Engine:
    """Keep the session from an engine, as policy.yaml can't read it, and perhaps the facts too."""
    withheld = ("session",) if facts else ("session", "runtime")
    return lambda request: engine({k: v for k, v in request.items() if k not in withheld})


def ask_opa(request: Json, *, http: httpx.Client, url: str, rule: str) -> bool | Reasoned:
    """Ask an OPA server for a rule, named as package/rule."""
    match _post("OPA", http, f"{url}/v1/data/{rule}", {"input": request}):
        case {"result": bool(allowed)}:
            return allowed
        case {"result": {"allow": bool(allowed), **rest}}:
            return answer(allowed, rest.get("reason"))
        case {"result": _}:
            raise GateError("OPA's decision is not true, false or an object with `allow`")
    return False


def ask_cerbos(request: Json, *, http: httpx.Client, url: str, version: str = "default") -> bool:
    """Ask a Cerbos server about a resource of the kind `call`, described by the request."""
    action = _grant(request)
    resource = {"kind": "call", "id": request["resource"], "policyVersion": version}
    body = {
        "principal": {"id": request["subject"], "roles": [request["role"]]},
        "resources": [{"actions": [action], "resource": {**resource, "attr": request}}],
    }
    match _post("Cerbos", http, f"{url}/api/check/resources", body):
        case {"results": [{"actions": dict(effects)}]}:
            return effects.get(action) == "EFFECT_ALLOW"
    raise GateError("Cerbos gave a malformed reply")


def cedar(folder: Path) -> Engine:
    """Evaluate the .cedar files of a folder in this process, with the request as the context."""
    import cedarpy

    texts = policy_texts(folder, ".cedar")
    for file, text in texts.items():
        try:
            cedarpy.PolicySet.from_str(text)
        except ValueError as error:
            raise InputError(f"{file}: not valid Cedar ({error}).") from None
    policies = cedarpy.PolicySet.from_str("\n".join(texts.values()))

    def ask(request: Json) -> bool:
        user = {"type": "User", "id": request["subject"]}
        entity = {"uid": user, "attrs": {}, "parents": [{"type": "Role", "id": request["role"]}]}
        query = {
            "principal": user,
            "action": {"type": "Action", "id": _grant(request)},
            "resource": {"type": "Resource", "id": request["resource"]},
            "context": _for_cedar(request),
        }
        found = cedarpy.is_authorized(query, policies, [entity])
        # Cedar skips a policy that fails to evaluate, even a `forbid`.
        if found.diagnostics.errors:
            raise GateError(f"Cedar could not evaluate a policy: {min(found.diagnostics.errors)}")
        return bool(found.allowed)

    return ask


def typesec(policy: Policy) -> Engine:
    """Ask the Rust gate of the companion wheel."""
    import agentlab_typesec

    gate = agentlab_typesec.Gate(json.dumps(policy.source))

    def ask(request: Json) -> bool:
        if (refusal := gate.refusal(json.dumps(request))) is not None:
            raise Denied(f"engine: {refusal}")
        return True

    return ask


def _grant(request: Json) -> str:
    return f"{request['resource_type']}:{request['action']}"


def _post(name: str, http: httpx.Client, url: str, body: Json) -> Any:
    try:
        # httpx's own encoder fails on half a surrogate pair, which would count as a denial.
        text = json.dumps(body)
        reply = http.post(url, content=text, headers={"Content-Type": "application/json"})
    except httpx.HTTPError as error:
        raise Unreachable(f"{name} did not answer ({type(error).__name__})") from None
    if reply.status_code != 200:
        raise GateError(f"{name} answered with status {reply.status_code}: {reply.text[:200]}")
    try:
        return reply.json()
    except ValueError:
        raise GateError(f"{name} gave a malformed reply") from None


def _for_cedar(value: Any) -> Any:
    """Cedar has no null and no fractions."""
    if isinstance(value, Mapping):
        return {key: _for_cedar(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_for_cedar(item) for item in value]
    return json.dumps(value) if value is None or isinstance(value, float) else value
