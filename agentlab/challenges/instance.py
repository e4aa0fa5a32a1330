"""A challenge as one seed makes it, and the workspace that it gives an agent."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from agentlab.challenges.challenge import Challenge
from agentlab.challenges.programs import harness_job, program
from agentlab.core.errors import TrialError
from agentlab.core.files import read_text
from agentlab.core.jobs import Mount
from agentlab.core.records import Limits
from agentlab.core.trees import copy_tree, make_folder
from agentlab.core.trial import Trial

_GENERATED = "instance"
_NEVER_SHOWN = ("tests", "steps", "solution", "wrong", "wrong.yaml", "generate.py", ".git")


@dataclass(frozen=True)
class Instance:
    """A challenge whose files, generated ones included, are in `folder`."""

    challenge: Challenge
    folder: Path

    @classmethod
    def of(cls, challenge: Challenge, trial: Trial) -> Instance:
        """Generate the files for the trial's seed. Repeated calls share them."""
        if not challenge.is_generated:
            return cls(challenge, challenge.folder)
        copy = Mount(trial.scratch / _GENERATED, "/trial/challenge", writable=True)
        if not copy.source.exists():
            copy_tree(challenge.folder, copy.source)
            level = [str(challenge.level)] if challenge.level else []
            argv = program(trial.sandbox, "generate", str(trial.seed), *level)
            job = harness_job(trial, argv, [copy], cwd=copy.inside(trial.sandbox))
            ended = replace(job, limits=Limits()).run(trial.sandbox)
            if ended.code:
                raise TrialError(f"{challenge.folder / 'generate.py'} failed: {ended.last_words()}")
        return cls(challenge, copy.source)

    def shared_with(self, trial: Trial) -> Instance:
        """Hand the generated files to another trial of the same seed, which need not make them."""
        copy_tree(self.folder, trial.scratch / _GENERATED)
        return Instance.of(self.challenge, trial)

    def prompt(self, step: int, role: str | None) -> str:
        """Give a step's task. In a family it is the README, and then any text of the step's own."""
        file = self.folder / self.challenge.prompt_file(step, role)
        if not self.challenge.levels:
            return read_text(file)
        files = dict.fromkeys([self.folder / "README.md", file])
        return "\n".join(read_text(file) for file in files if file.exists())

    def lay_out(self, workspace: Path, step: int = 1) -> None:
        """Copy in what a step starts with, apart from what earlier steps hand on."""

        def shown(name: str) -> bool:
            top = name.partition("/")[0]
            if top == "setup":
                return step == 1
            if self.challenge.native:
                return top == "README.md"
            return top not in _NEVER_SHOWN and (step == 1 or not name.startswith("tools/.state/"))

        copy_tree(self.folder, workspace, keep=shown)
        make_folder(workspace, "setup")

    def add_step_files(self, workspace: Path, step: int) -> None:
        """Copy in the files that arrive with a step."""
        if self.challenge.native:
            copy_tree(self.folder / f"steps/step_{step}", workspace / "setup")

    def starter(self, workspace: Path) -> Path:
        """Make the workspace of the first step."""
        self.lay_out(workspace)
        self.add_step_files(workspace, 1)
        return workspace
