"""What a stored trial of a challenge shows of its agent, where its record does not say."""

from pathlib import Path

from agentlab.analysis.design import Design
from agentlab.challenges.gather import RECORD
from agentlab.runner.log import Row

UNCHANGED = "It changed no file."


class ChallengeDesign(Design):
    """A trial's folder keeps `files` only if they differ from those of the start."""

    def kept_signs(self, record: Row, folder: Path | None) -> dict[str, str]:
        """Find that nothing changed, unless the agent may have acted through the task's tools."""
        has_work = folder and any((folder / name).exists() for name in ("files", RECORD))
        return {} if has_work else {"unchanged": "It changed no file that is graded."}
