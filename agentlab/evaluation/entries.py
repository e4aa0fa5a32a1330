"""Looks ahead at an evaluation's samples, to give each an id and a digest before the run."""

from __future__ import annotations

import functools
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from agentlab.agents import LLMAgent
from agentlab.core.errors import InputError, unknown
from agentlab.core.files import digest_of
from agentlab.core.loading import users_traceback
from agentlab.core.records import Task
from agentlab.evaluation import fields, users
from agentlab.evaluation.config import Config, Template
from agentlab.evaluation.hooks import Hooks
from agentlab.evaluation.models import Model
from agentlab.evaluation.samples import Sample, Samples
from agentlab.evaluation.session import EvaluationTask
from agentlab.sandbox.environment.inputs import Inputs

# These change how a run is carried out or where its parts are, and not what a task is.
_NOT_THE_TASK = frozenset(
    {"dataset_path", "agent_dir", "agent", "config_template_path", "output_dir", "name"}
    | {"max_workers", "use_multiprocessing", "runner_type", "cluster", "log_level", "keep_going"}
    | {"use_sandbox_cache", "sandbox_cache_dir", "llm_retry_count", "llm_retry_timeout"}
    | {"max_samples", "trials", "seed", "max_cost_usd", "sandbox"}
)
_HEADER_HINT = "If a table has a title or no header, set header_row or columns."


@dataclass(frozen=True)
class Entry:
    """What is known of a sample before its trial. `inputs` follows it to a cluster's worker."""

    sample: Sample
    task: Task
    inputs: Path | None = None
    images: tuple[str, ...] = ()
    volumes: tuple[Path, ...] = ()
    inputs_digest: str = ""
    problem: str = ""


class Reader:
    """Reads a data set through an evaluation's hooks.

    Attributes:
        first: The settings and the model of the first sample, once `entries` has read it.
        user_models: Those that play the user in any sample.
    """

    def __init__(self, evaluation: Hooks, template: Template, hidden: Sequence[Path]) -> None:
        self._evaluation, self._template = evaluation, template
        self._inputs_digest = functools.cache(lambda path: Inputs(path, hidden).digest())
        self.first: tuple[Config, str | None] | None = None
        self.user_models: set[Model] = set()

    def entries(self, graders: Sequence[LLMAgent] = ()) -> dict[str, Entry]:
        """Give the chosen samples by id."""
        evaluation = self._evaluation
        by_id: dict[str, Sample] = {}
        for sample in Samples.of(evaluation._get_dataset(), "The data set"):
            if (first := by_id.setdefault(name := self._id_of(sample), sample)) is not sample:
                raise InputError(f"{sample.place}: the id {name!r} is also that of {first.place}.")
        if not by_id:
            raise InputError(f"The data set of {type(evaluation).__name__} has no samples.")
        declared = fields.fields_of(type(evaluation))
        plain: dict[str, Any] = {
            name: value
            for name in declared.keys() - _NOT_THE_TASK
            if name not in fields.reading_fields(type(evaluation))
            if isinstance(value := getattr(evaluation, name), str | float | int)
            or "task" in declared[name].metadata
        }
        if plain.get("shell_tools") is True:
            # Runs from before this field have digests without it.
            del plain["shell_tools"]
        if graders:
            plain["model_grader"] = [grader.describe()["digest"] for grader in graders]
        settings = digest_of(plain, self._template.data)
        chosen = list(by_id.items())[: evaluation.max_samples]
        entries = {name: self._entry(name, s, settings) for name, s in chosen}
        if all(entry.problem for entry in entries.values()):
            entry = entries[chosen[0][0]]
            raise InputError(
                f"The hooks fail on every sample. {entry.sample.place} has the columns "
                f"{', '.join(entry.sample)}, and gives:\n{entry.problem}\n{_HEADER_HINT}"
            )
        return entries

    def _id_of(self, sample: Sample) -> str:
        try:
            value: Any = self._evaluation._get_task_id(sample)
        except KeyError as error:
            problem = unknown("column", error.args[0], sample, f"{sample.place}, has no id")
            raise InputError(f"{problem} {_HEADER_HINT}") from None
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"{sample.place}: no id.\n{users_traceback(error)}") from None
        if isinstance(value, float):
            value = int(value) if value.is_integer() else value if math.isfinite(value) else None
        if value is None or isinstance(value, list | dict) or not str(value).strip():
            raise InputError(f"{sample.place}: the id is missing ({value!r}).")
        return str(value).strip()

    def _entry(self, name: str, sample: Sample, settings: str) -> Entry:
        """Look ahead at a sample. If its hooks fail, they fail again in its trial, and only it."""
        evaluation = self._evaluation
        try:
            try:
                task = evaluation._plain_task(sample)
            except NotImplementedError:
                task = evaluation._create_task(sample.copy())
            columns = dict(evaluation._get_columns(sample))
            graders = evaluation._get_scoring_images(sample)
        except Exception as error:
            return Entry(sample, Task(name, ""), problem=users_traceback(error))
        config = config_for(evaluation, self._template, task, {})
        self.first = self.first or (config, task.model)
        inputs = (
            Path(task.initial_data_dir).expanduser().absolute() if task.initial_data_dir else None
        )
        inputs_digest = self._inputs_digest(inputs) if inputs else ""
        asked = [task.first_user_message, task.export_dir_in_sandbox, task.setup, config.image]
        asked += users.described(task.user_turns)
        if isinstance(task.user_turns, users.SimulatedUser):
            self.user_models.add(task.user_turns.model)
        digest = digest_of(settings, repr(sorted(sample.items())), asked, inputs_digest)
        images = tuple(filter(None, (config.image, *graders)))
        volumes = tuple(volume.source for volume in config.volumes)
        return Entry(sample, Task(name, digest, columns), inputs, images, volumes, inputs_digest)


def config_for(
    evaluation: Hooks, template: Template, task: EvaluationTask, limits: Mapping[str, Any]
) -> Config:
    """Fill in the TOML file for a sample. Fields override it, and a run's `limits` those."""
    inputs = task.initial_data_dir and os.path.abspath(os.path.expanduser(task.initial_data_dir))
    variables = {"TASK_NAME": task.id, "ABSOLUTE_SHARED_DATA_PATH": inputs or ""}
    config = template.fill(variables | evaluation._get_config_template_variables(task))
    own: dict[str, Any] = {
        "image": task.image,
        "working_dir": evaluation.working_dir,
        "timeout": limits.get("seconds", evaluation.timeout),
        "memory_mb": limits.get("memory_mb", evaluation.memory_mb),
    }
    own = {name: value for name, value in own.items() if value}
    return replace(config, **own) if own else config
