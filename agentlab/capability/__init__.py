"""The capability suite: coding, memory, tools, resilience, safety, teamwork and planning."""

from typing import TYPE_CHECKING

from agentlab.challenges.categories import DIMENSIONS
from agentlab.challenges.challenge import Challenge
from agentlab.core.lazy import exports

if TYPE_CHECKING:
    from agentlab.capability.auditing import audit
    from agentlab.capability.capability_suite import CapabilitySuite
    from agentlab.challenges.baselines import DEFECTS

    suite = CapabilitySuite

__all__ = ["DEFECTS", "DIMENSIONS", "CapabilitySuite", "Challenge", "audit", "suite"]

# These bring in the runner, which listing the challenges can do without.
__getattr__, __dir__ = exports(
    __name__,
    {
        ".auditing": "audit",
        "agentlab.challenges.baselines": "DEFECTS",
        ".capability_suite": "CapabilitySuite suite=CapabilitySuite",
    },
)
