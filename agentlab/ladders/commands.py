"""`agentlab audit --suite ladders`."""

from __future__ import annotations

from typing import Any

import click

from agentlab.challenges.audit_command import audit_and_exit, audit_options
from agentlab.ladders.ladders_suite import LaddersSuite
from agentlab.terminal import flags

_OWN = LaddersSuite.Options


@click.command(params=list(flags.flags_of(_OWN, but=["adaptive"])))
@click.option("--suite", type=click.Choice(["ladders"]), expose_value=False, hidden=True)
@audit_options
def audit(**given: Any) -> None:
    """Check that each level of each family can be solved, and can't be cheated."""
    own = {name: given.pop(name) for name in _OWN.model_fields if name in given}
    audit_and_exit(LaddersSuite(**flags.read(_OWN, own, "audit")), **given)
