"""The fields and hooks of an Evaluation, with their defaults."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agentlab.core.errors import InputError
from agentlab.core.protocols import Agent
from agentlab.core.records import Reply
from agentlab.evaluation import users
from agentlab.evaluation.agent_folder import FolderAgent
from agentlab.evaluation.awaiting import finished
from agentlab.evaluation.fields import reading_field, reading_of
from agentlab.evaluation.output import Output, collect
from agentlab.evaluation.readers import read_samples
from agentlab.evaluation.rounds import DEFAULT_MAX_CALLS, converse
from agentlab.evaluation.session import EvaluationTask, Session
from agentlab.evaluation.tools import ToolLike
from agentlab.evaluation.verdicts import Verdict
from agentlab.sandbox.environment import cache

if TYPE_CHECKING:
    from agentlab.analysis import Results

Row = dict[str, Any]


@dataclass(kw_only=True, eq=False)
class Hooks:
    """All of an Evaluation that its suite uses."""

    dataset_path: str | Path | Any = None
    dataset_split: str = "train"
    max_samples: int | None = None
    name: str | None = None
    output_dir: str | Path | None = None
    trials: int = 1
    seed: int = 0

    encoding: str | None = reading_field()
    delimiter: str | None = reading_field()
    quoted: bool | None = reading_field()
    header_row: int | None = reading_field()
    columns: Sequence[str] | None = reading_field()
    sheet: str | None = reading_field()

    agent_dir: str | Path | None = None
    agent: str | Any = None
    config_template_path: str | Path | None = None
    use_config_model: bool = False
    max_llm_calls: int = DEFAULT_MAX_CALLS
    run_until_explicit_finish: bool = False
    llm_retry_count: int = 3
    llm_retry_timeout: float = 180
    max_cost_usd: float | None = None
    shell_tools: bool = True
    model_grader: str | Any = None

    sandbox: str = "auto"
    working_dir: str | None = None
    timeout: float | None = None
    memory_mb: int | None = None
    disk_mb: int | None = None
    use_sandbox_cache: bool = False
    sandbox_cache_dir: str | Path | None = None

    max_workers: int | None = None
    use_multiprocessing: bool = True
    runner_type: str = "native"
    cluster: str | Any = None
    keep_going: bool = False
    log_level: str = "INFO"
    neo4j_logging: bool = False

    if TYPE_CHECKING:
        results: Results = field(init=False)

    def __post_init__(self) -> None:
        """Do nothing. A subclass may extend this."""

    # Reading a sample. Where a hook has two names, override either.

    def _get_task_id(self, sample: Row) -> str:
        """Give an id that is unique in the data set."""
        return self._get_sample_id(sample)

    def _get_sample_id(self, sample: Row) -> str:
        raise InputError(f"{type(self).__name__} must define _get_task_id(self, sample).")

    def _get_first_user_message(self, sample: Row) -> str:
        """Give the prompt."""
        return self._get_user_msg_first(sample)

    def _get_user_msg_first(self, sample: Row) -> str:
        raise NotImplementedError

    def _get_dataset(self) -> Any:
        """Give the rows. This gives Samples, which have `filter`, `map`, `select` and `shuffle`."""
        if self.dataset_path is None:
            raise InputError(f"{type(self).__name__} needs a dataset_path.")
        return read_samples(self.dataset_path, self.dataset_split, reading_of(self))

    def _get_initial_data_dir(self, sample: Row) -> str | Path | None:
        """Name a folder or file to copy into the workspace."""
        return self._get_input_data_path(sample)

    def _get_input_data_path(self, sample: Row) -> str | Path | None:
        return None

    def _get_sandbox_cache_dir(self, sample: Row) -> str | Path | None:
        """Name the folder in which prepared sandboxes are kept."""
        return self._get_cache_dir(sample)

    def _get_cache_dir(self, sample: Row) -> str | Path | None:
        return self.sandbox_cache_dir

    def _get_export_dir_in_sandbox(self, sample: Row) -> str | Sequence[str] | None:
        """Name what to keep from the sandbox. The default is the workspace."""
        return "."

    def _get_image(self, sample: Row) -> str | None:
        """Name this sample's container image, in place of the configured one."""
        return None

    def _get_scoring_images(self, sample: Row) -> Sequence[str]:
        """Name other images that `score` uses, so that they are checked before the run."""
        return ()

    def _get_setup_commands(self, sample: Row) -> Sequence[str]:
        """Give shell commands that prepare the sandbox. The cache keeps what they do."""
        return ()

    def _get_columns(self, sample: Row) -> Mapping[str, Any]:
        """Give columns to add to the results, such as a difficulty to group by."""
        return {}

    def _get_config_template_variables(self, task: EvaluationTask) -> dict[str, Any]:
        """Give further variables for the TOML file."""
        return {}

    def _get_user_turns(self, sample: Row) -> users.UserTurns:
        """Give the user's messages after the first, or a SimulatedUser who makes them up."""
        return ()

    def _get_tools(self, task: EvaluationTask) -> Iterable[ToolLike]:
        """Give one trial's tools: typed functions and McpServers. Set their state on the task."""
        return ()

    def _get_scripted_replies(self, sample: Row) -> Mapping[str, str]:
        """Give replies that need no agent, each under a name that runs as one, such as `oracle`."""
        return {}

    def _get_private_paths(self) -> Iterable[str | Path]:
        """Name files and folders that the hooks read. No agent sees them, and workers get them."""
        return ()

    # Hooks around the phases. Any of these may be async.

    def _prepare_general_env(self) -> Any:
        """Set up what all samples share. It is called once, before the data set is read."""

    def _before_generate_one_callback(self, task: EvaluationTask) -> Any:
        """Act before anything is done for a sample."""

    def _before_initialize_callback(self, session: Session, task: EvaluationTask) -> Any:
        """Act before the sandbox is filled."""
        return self._before_initialize_hooks(session, task)

    def _before_initialize_hooks(self, session: Session, task: EvaluationTask) -> Any:
        return None

    def _after_initialize_callback(self, session: Session, task: EvaluationTask) -> Any:
        """Act on the prepared sandbox, whether or not it came from the cache."""

    def score(self, task: EvaluationTask, output: Output) -> Verdict | Mapping[str, Verdict]:
        """Judge a sample: true or false, 0 to 100, checks, or a mapping from names to those.

        None leaves it unscored. Of a mapping, the first is the score and all are metrics.
        """
        return None

    # The six phases

    def _create_task(self, sample: Row) -> EvaluationTask:
        return self._plain_task(sample)

    def _prepare_environment(self, task: EvaluationTask) -> None:
        finished(self._before_initialize_callback(task.session, task))
        folder = self.use_sandbox_cache and (task.sandbox_cache_dir or cache.default_folder())
        task.session.initialize(Path(folder).expanduser().absolute() if folder else None)
        finished(self._after_initialize_callback(task.session, task))

    def _prepare_agent(self, task: EvaluationTask) -> Agent:
        agent = task.session.trial.agent
        if isinstance(agent, FolderAgent):
            return agent.for_sample(task.session_id, task.session.config, task.model)
        return agent

    def _run_agent(self, task: EvaluationTask, agent: Agent) -> Reply:
        rounds, tools = (self.max_llm_calls, self.run_until_explicit_finish), self._get_tools(task)
        return converse(task.session, agent, *rounds, tools, shell_tools=self.shell_tools)

    def _collect_outputs(self, task: EvaluationTask, output: Output) -> None:
        collect(task)

    def _cleanup(self, task: EvaluationTask) -> None:
        task.session.close()

    # After the last sample

    def customized_modify_and_save_results(
        self, *, results: list[Any] | None, failed_samples: list[str] | None, mode: str
    ) -> None:
        """Save the results in a form of your own, under `self.output_dir`."""

    def evaluate(self) -> Any:
        """Work out figures of your own from `self.results`."""

    def _plain_task(self, sample: Row) -> EvaluationTask:
        return EvaluationTask(
            id=str(self._get_task_id(sample)).strip(),
            sample=sample,
            first_user_message=self._get_first_user_message(sample),
            initial_data_dir=self._get_initial_data_dir(sample),
            sandbox_cache_dir=self._get_sandbox_cache_dir(sample),
            export_dir_in_sandbox=self._get_export_dir_in_sandbox(sample),
            image=self._get_image(sample),
            setup=self._get_setup_commands(sample),
            user_turns=users.checked(self._get_user_turns(sample)),
        )
