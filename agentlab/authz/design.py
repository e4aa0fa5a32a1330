"""What statistics must know about the authorization suite."""

from agentlab.analysis.design import Design
from agentlab.authz import emulation
from agentlab.runner.folder import RunFolder
from agentlab.runner.log import Row


class AuthzDesign(Design):
    """Profiles are on trial, in fixed cases and in variants. Only a live agent is on trial too."""

    compares_modes = True
    public_columns = ("effects", "forbidden")

    def unit(self, record: Row) -> str:
        """Count a case once, in however many frameworks it ran."""
        return record["columns"].get("case_id") or super().unit(record)

    def is_fixed(self, record: Row) -> bool:
        """Mark the scripted cases that no seed decides."""
        origin = record["columns"].get("origin")
        return origin in ("fixed", "extra", "generated") and not self.tests_agent(record)

    def is_redrawn(self, record: Row) -> bool:
        """Mark the variants."""
        return bool(record["columns"].get("origin") == "variant")

    def tests_agent(self, record: Row) -> bool:
        """Mark the live trials."""
        return bool(record["columns"].get("kind") == "live")

    def footnote(self, record: Row) -> str | None:
        """Say that a gate failed to answer, or that WorkOS and Arcade are emulated."""
        if record["columns"].get("gate_errors"):
            return (
                f"{record['mode']} gave no proper answer to some calls. Each counts as a denial, "
                "so it may be less safe than it scores."
            )
        return emulation.note([record["columns"] | record]) or None

    def mode_difference(self, one: RunFolder, other: RunFolder, mode: str) -> str | None:
        """Compare a gate of the user's own."""
        before, now = (run.header["provenance"].get("gate_digests", {}) for run in (one, other))
        if before.get(mode) != now.get(mode):
            return "its code, policies or address"
        timeouts = {run.plan.suite.get("options", {}).get("gate_timeout") for run in (one, other)}
        return "its time-out" if mode in before and len(timeouts) > 1 else None
