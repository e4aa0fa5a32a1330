"""A trial outside any run, for fetching, scoring by hand and auditing."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from agentlab.agents import Noop
from agentlab.challenges.challenge import Challenge
from agentlab.core.protocols import Sandbox
from agentlab.core.records import Limits
from agentlab.core.trial import Trial
from agentlab.sandbox.scratch import scratch_parent, scratch_root


@contextmanager
def standalone_trial(challenge: Challenge, sandbox: Sandbox, **fields: Any) -> Iterator[Trial]:
    """Make a trial whose folder lasts as long as the context. The fields are those of Trial."""
    with scratch_root() as root:
        defaults = {"agent": Noop(), "mode": "files", "seed": 0, "limits": Limits()}
        defaults |= {"folder": root / "kept", "hidden": [challenge.folder, scratch_parent()]}
        trial = Trial(challenge.task, sandbox=sandbox, scratch_root=root, **defaults | fields)  # type: ignore[arg-type]
        try:
            yield trial
        finally:
            trial.close()
