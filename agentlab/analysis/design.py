"""What statistics must know about a suite's trials, beyond their scores."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from agentlab.core import registry
from agentlab.core.errors import InputError
from agentlab.core.loading import load
from agentlab.runner.folder import RunFolder
from agentlab.runner.log import Row
from agentlab.runner.plan import Plan


class Design:
    """The default: agents are on trial, and the tasks are an independent sample.

    Attributes:
        compares_modes: The modes are on trial too, so those that differ are kept apart.
        public_columns: Those of its outcomes' texts that quote no agent and no hidden check.
    """

    compares_modes = False
    public_columns: Sequence[str] = ()

    def unit(self, record: Row) -> str:
        """Name what an interval counts once. Tasks that are not independent share a name."""
        return str(record["task_id"])

    def is_fixed(self, record: Row) -> bool:
        """Tell whether a task is of a set that is all there is, and so gets no interval."""
        return False

    def is_redrawn(self, record: Row) -> bool:
        """Tell whether each seed gives a task another digest, without it being another version."""
        return False

    def tests_agent(self, record: Row) -> bool:
        """Tell whether the agent is on trial. If it is not, it is a script that probes the mode."""
        return True

    def signs(self, record: Row) -> dict[str, str]:
        """Say in words if a failed trial's record shows it `unchanged`, or stopped at a `limit`."""
        return {}

    def kept_signs(self, record: Row, folder: Path | None) -> dict[str, str]:
        """Say the same from the folder of a stored trial whose record has no signs."""
        return {}

    def doubt(self, plan: Plan) -> str | None:
        """Say why a run's mean scores would mislead, if they would. Each statistic warns of it."""
        return None

    def footnote(self, record: Row) -> str | None:
        """Say what a reader of any table must know about a trial, such as what was emulated."""
        return None

    def limits(self, plan: Plan) -> Mapping[str, float]:
        """Give the suite's own limits. Runs that differ in one are not repeats."""
        return {}

    def mode_difference(self, one: RunFolder, other: RunFolder, mode: str) -> str | None:
        """Name what differs in a mode between two runs."""
        return None


def design_of(described: Mapping[str, Any]) -> Design:
    """Give the design of a suite as a run's plan describes it, or of one that has only a name."""
    reference = registry.design_name(described)
    try:
        design: Design = load(reference, "design")() if reference else Design()
    except InputError as error:
        warnings.warn(f"{described['name']} gets the default statistics. {error}", stacklevel=1)
        return Design()
    return design
