"""What statistics must know about the ladders suite."""

from agentlab.analysis.design import Design
from agentlab.runner.log import Row


class LaddersDesign(Design):
    """The levels of a family rise and fall together."""

    def unit(self, record: Row) -> str:
        """Count each family once."""
        return str(record["columns"].get("family", record["task_id"]))
