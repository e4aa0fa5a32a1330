"""What statistics must know about the VimGolf suite."""

from agentlab.analysis.design import Design
from agentlab.runner.log import Row
from agentlab.runner.plan import Plan


class VimGolfDesign(Design):
    """A conversation has a limit of its own."""

    def signs(self, record: Row) -> dict[str, str]:
        """Read how the game ended."""
        outcome, reason = (str(record["columns"].get(name)) for name in ("outcome", "reason"))
        if outcome in ("time", "memory", "disk") or "steps are used" in reason:
            return {"limit": reason}
        is_unchanged = "no change saved" in reason or record["columns"].get("keys") == ""
        return {"unchanged": reason} if is_unchanged else {}

    def limits(self, plan: Plan) -> dict[str, float]:
        """Give the most steps, in the interactive mode."""
        is_conversation = "interactive" in plan.modes
        return {"max_steps": plan.suite["options"]["max_steps"]} if is_conversation else {}
