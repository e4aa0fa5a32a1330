"""One sample and its environment, as the hooks of an evaluation see them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from agentlab.core.errors import TrialError
from agentlab.core.records import Limits
from agentlab.core.trial import Trial
from agentlab.evaluation.config import Config
from agentlab.evaluation.models import Aside, Models
from agentlab.evaluation.turns import Turn
from agentlab.evaluation.users import UserTurns
from agentlab.sandbox import Environment, Spec


@dataclass(kw_only=True)
class EvaluationTask:
    """What `_create_task` makes of a sample. Subclass it, or set attributes on it, to add more.

    Attributes:
        initial_data_dir: A folder or file that is copied into the workspace.
        export_dir_in_sandbox: What to keep. A relative path starts in the workspace.
        model: Takes the place of the configured model for this sample.
        image: Takes the place of the configured image.
        setup: Shell commands that prepare the sandbox, after the configured ones.
        user_turns: The user's messages after the first, or a model that plays the user.
        output_dir: The trial's folder. This and the next two are set after `_create_task`.
    """

    id: str
    sample: dict[str, Any]
    first_user_message: str
    initial_data_dir: str | Path | None = None
    sandbox_cache_dir: str | Path | None = None
    export_dir_in_sandbox: str | Sequence[str] | None = "."
    model: str | None = None
    image: str | None = None
    setup: Sequence[str] = ()
    user_turns: UserTurns = ()
    output_dir: Path = Path()
    session_id: str = ""
    session: Session = field(init=False, repr=False, compare=False)


class Session(Environment):
    """The Environment of one sample. Hooks get it, and so does `task.session`.

    Attributes:
        config: Its settings. `_before_initialize_hooks` may replace them.
        turns: What has been said and done so far, if there are tools or a user.
    """

    def __init__(
        self,
        task: EvaluationTask,
        trial: Trial,
        config: Config,
        *,
        own_ports: bool = False,
        models: Models | None = None,
    ) -> None:
        super().__init__(trial, config, own_ports=own_ports)
        self.task, self.config, self.models = task, config, models or Models()
        self.turns: list[Turn] = []

    @cached_property
    def aside(self) -> Aside:
        """Calls the grader, or the model that plays the user."""
        return Aside(self.trial, self.limits.seconds)

    @property
    def spec(self) -> Spec:
        """The settings with the task's additions. A hook may change either."""
        task, config = self.task, self.config
        inputs, exports = task.initial_data_dir, task.export_dir_in_sandbox
        if not task.setup and not inputs and exports == config.exports:
            return config
        return replace(config, setup=(*config.setup, *task.setup), inputs=inputs, exports=exports)

    def outside(self) -> Trial:
        """Give a trial whose jobs have nothing of this session's."""
        return replace(self.trial, sandbox=self._outer, scratch_root=self.trial.scratch)

    def fresh(
        self, image: str | None, *, network: bool = False, limits: Limits | None = None
    ) -> Session:
        """Make another session for this sample, which has nothing of this one's.

        Args:
            limits: Take the place of all of the agent's.
        """
        if image and self.name != "docker":
            raise TrialError(f"The image {image} needs the docker sandbox.")
        task = EvaluationTask(id=self.task.id, sample=self.task.sample, first_user_message="")
        config = replace(self.config, image=image or self.image, volumes=(), network=network)
        if image:
            config = replace(config, working_dir=Config.working_dir)
        trial = self.outside()
        if limits:
            config = replace(config, timeout=None, memory_mb=None, cpus=None)
            trial = replace(trial, limits=limits)
        return Session(task, trial, config, own_ports=network)
