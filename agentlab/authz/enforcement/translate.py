"""Translates the policy for OPA, Cerbos and Cedar, with and without the facts of execution."""

from __future__ import annotations

import json
from pathlib import Path

import yaml

from agentlab.authz.enforcement.policy import Constraint, Policy

_NOTICE = "Generated from policy.yaml by `agentlab authz --write-policies`."
_REGO = {
    "eq": "{0} == {1}",
    "isAnyOf": "{0} in {1}",
    "isPartOf": "is_array({0})\n\tevery item in {0} {{ item in {1} }}",
    # Rego orders values of any type, and null is less than every number.
    "lteq": "is_number({0})\n\t{0} <= {1}",
    "gteq": "is_number({0})\n\t{0} >= {1}",
}
_CEL = {
    "eq": "{0} == {1}",
    "isAnyOf": "{0} in {1}",
    "isPartOf": "type({0}) == list && {0}.all(item, item in {1})",
    "lteq": "{0} <= {1}",
    "gteq": "{0} >= {1}",
}
_CEDAR = {**_CEL, "isAnyOf": "{1}.contains({0})", "isPartOf": "{1}.containsAll({0})"}


def translations(policy: Policy) -> dict[str, str]:
    """Give each file's text by its path.

    A server holds both forms at once: OPA as two packages, and Cerbos as two policy versions.
    """
    return {
        "opa/agentlab.rego": _rego(policy, facts=False),
        "opa/agentlab_facts.rego": _rego(policy, facts=True),
        "cerbos/agentlab.yaml": _cerbos(policy, facts=False),
        "cerbos/agentlab_facts.yaml": _cerbos(policy, facts=True),
        "cedar/agentlab.cedar": _cedar(policy, facts=False),
        "cedar-facts/agentlab.cedar": _cedar(policy, facts=True),
    }


def write(policy: Policy, folder: Path) -> None:
    """Write the translations into a folder that is ours."""
    for name, text in translations(policy).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def _tests(conditions: list[Constraint], forms: dict[str, str], root: str) -> list[str]:
    """Spell conditions in one language, in which the request is called `root`."""

    def spell(c: Constraint) -> str:
        right = (
            f"{root}.{c.reference}" if c.reference else json.dumps(c.literal, ensure_ascii=False)
        )
        return forms[c.operator].format(f"{root}.{c.left}", right)

    return list(map(spell, conditions))


def _rego(policy: Policy, facts: bool) -> str:
    blocks = [f"# {_NOTICE}\npackage agentlab{'_facts' * facts}", "default decision := false"]
    for permission in policy.permissions.values():
        own_tool, *others = _tests(permission.conditions(facts), _REGO, "input")
        lines = [
            own_tool,
            f'concat(":", [input.resource_type, input.action]) == "{permission.grant}"',
            f"input.role in {json.dumps(permission.holders)}",
            *others,
        ]
        blocks.append(f"# {permission.uid}\ndecision if {{\n\t" + "\n\t".join(lines) + "\n}")
    return "\n\n".join(blocks) + "\n"


def _cerbos(policy: Policy, facts: bool) -> str:
    rules = []
    for permission in policy.permissions.values():
        tests = _tests(permission.conditions(facts), _CEL, "R.attr")
        rule = {
            "name": permission.uid,
            "actions": [permission.grant],
            "effect": "EFFECT_ALLOW",
            "roles": permission.holders,
            "condition": {"match": {"all": {"of": [{"expr": test} for test in tests]}}},
        }
        rules.append(rule)
    resource = {"resource": "call", "version": "facts" if facts else "default", "rules": rules}
    document = {"apiVersion": "api.cerbos.dev/v1", "resourcePolicy": resource}
    return f"# {_NOTICE}\n{yaml.safe_dump(document, sort_keys=False, width=200)}"


def _cedar(policy: Policy, facts: bool) -> str:
    blocks = [f"// {_NOTICE}"]
    for permission in policy.permissions.values():
        roles = ", ".join(f'Role::"{role}"' for role in permission.holders)
        tests = _tests(permission.conditions(facts), _CEDAR, "context")
        conditions = " &&\n  ".join([f"principal in [{roles}]", *tests])
        blocks.append(
            f'@id("{permission.uid}")\n'
            f'permit (principal, action == Action::"{permission.grant}", resource)\n'
            f"when {{\n  {conditions}\n}};"
        )
    return "\n\n".join(blocks) + "\n"
