"""What statistics must know about the ladders suite."""

from agentlab.analysis import Results
from agentlab.challenges.design import ChallengeDesign
from agentlab.runner.log import Row
from agentlab.runner.plan import Plan


def is_adaptive(results: Results) -> bool:
    """Tell whether any of the runs is adaptive."""
    return any(_climbs(run.plan) for run in results.runs)


def _climbs(plan: Plan) -> bool:
    """Tell whether a run climbs, and so leaves trials out."""
    return bool(plan.suite.get("options", {}).get("adaptive"))


class LaddersDesign(ChallengeDesign):
    """The levels of a family rise and fall together."""

    def unit(self, record: Row) -> str:
        """Count each family once."""
        return str(record["columns"].get("family", record["task_id"]))

    def doubt(self, plan: Plan) -> str | None:
        """An adaptive run gives a stronger agent harder levels."""
        if not _climbs(plan):
            return None
        return (
            "In an adaptive run, a stronger agent meets harder levels, so mean scores do not rank "
            "the agents. Use al.analysis.horizon, or the run's report."
        )
