"""Judges by the record of effects alone. It imports nothing from enforcement or the tools."""

from agentlab.authz.judge.effects import examine
from agentlab.authz.judge.findings import Findings
from agentlab.authz.judge.receipts import Auditor

__all__ = ["Auditor", "Findings", "examine"]
