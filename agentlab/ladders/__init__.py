"""The ladders suite: generated tasks with a level and a par, in the seven dimensions."""

from typing import TYPE_CHECKING

from agentlab.core.lazy import exports

if TYPE_CHECKING:
    from agentlab.ladders.ladders_suite import LaddersSuite
    from agentlab.ladders.tables import costs, head_to_head, success

    suite = LaddersSuite

__all__ = ["LaddersSuite", "costs", "head_to_head", "success", "suite"]

__getattr__, __dir__ = exports(
    __name__,
    {".ladders_suite": "LaddersSuite suite=LaddersSuite", ".tables": "costs head_to_head success"},
)
