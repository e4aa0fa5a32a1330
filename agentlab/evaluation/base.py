"""The class that a benchmark of your own subclasses, and the ways to find and start one."""

from __future__ import annotations

import math
import pkgutil
import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

from agentlab.core.errors import InputError, choose
from agentlab.core.loading import import_source, refuse_run_on_import
from agentlab.core.members import misspelt_members
from agentlab.evaluation import as_script, fields
from agentlab.evaluation.awaiting import finished
from agentlab.evaluation.hooks import Hooks
from agentlab.evaluation.session import EvaluationTask as EvaluationTask
from agentlab.evaluation.suite import EvaluationSuite
from agentlab.gateway.stress import stresses_named
from agentlab.runner.folder import HEADER, RunFolder
from agentlab.runner.lifecycle import refuse_changed_tasks
from agentlab.runner.plan import Plan

if TYPE_CHECKING:
    from agentlab.analysis import Results

_CLASSES: dict[str, type[Evaluation]] = {}
_PROMPTING = ("_get_first_user_message", "_get_user_msg_first", "_create_task")
# More than the cores of a small machine, since a sample mostly waits for its model or its sandbox.
_WORKERS = 6
_CONTROL = ("executor", "cluster", "progress", "keep_going", "max_cost_usd")


@dataclass(kw_only=True, eq=False)
class Evaluation(Hooks):
    """A data set, an agent and the hooks that join them. A subclass needs the first two hooks.

    Attributes:
        dataset_path: A file, a Hugging Face id or folder, a DataFrame or a list of rows.
        encoding, delimiter, quoted: Settle how the text of a file is read.
        header_row: The line or row that names the columns, counted from 1.
        columns: The names of the columns, for a table with no header.
        sheet: The name of a workbook's sheet.
        agent_dir: Holds `agent.py` with `mk_agent`, a TOML file, or both.
        agent: A command, a function or an agent, or a list of them, in place of the folder's.
        output_dir: The run folder. If it holds this run already, the run is continued.
        use_multiprocessing: False calls a function agent in this process, without isolation.
        shell_tools: False gives a model or a function no tools but those of `_get_tools`.
        model_grader: The model that `model_graded` asks, or a list of them.
        results: The Results, once a run has ended.
    """

    # In a subclass without `@dataclass` this becomes a field, which stored runs and digests hold.
    _is_evaluation: ClassVar[bool] = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._is_evaluation = True
        fields.spare_own_members(cls)
        _CLASSES[cls.__name__.lower()] = cls
        as_script.notice(cls)

    def __new__(cls, *_: Any, **__: Any) -> Self:
        fields.fields_of(cls)
        return super().__new__(cls)

    def run(self) -> Results:
        """Run every sample, then call `evaluate`."""
        return _launch(self.as_suite())

    def run_debug(self) -> Results:
        """Do as `run` does, one sample at a time on this thread, so that a breakpoint works."""
        return _launch(self.as_suite(debug=True))

    def generate(self) -> Results:
        """Do as `run` does, without calling `evaluate`."""
        return _launch(self.as_suite(concludes=False))

    def as_suite(self, *, debug: bool = False, concludes: bool = True) -> EvaluationSuite:
        """Read the data set. `agentlab.run` calls this, to run any agents on it."""
        as_script.stand_down()
        cls = type(self)
        if all(getattr(cls, hook) is getattr(Hooks, hook) for hook in _PROMPTING):
            raise InputError(f"{cls.__name__} must define _get_first_user_message(self, sample).")
        fields.check(self)
        for problem in misspelt_members(cls, Evaluation):
            warnings.warn(problem, stacklevel=1)
        finished(self._prepare_general_env())
        return EvaluationSuite(self, debug=debug, concludes=concludes)

    @classmethod
    def main(cls) -> None:
        """Run the command that this script was given, as `agentlab eval` would."""
        as_script.stand_down()
        pkgutil.resolve_name("agentlab.cli:main")(["eval", *sys.argv[1:]], "agentlab", obj=cls)

    @classmethod
    def _run_command(cls) -> Any:
        """Give `agentlab run --suite` this class's flags."""
        return pkgutil.resolve_name("agentlab.evaluation.commands:as_run_command")(cls)

    @classmethod
    def _own_flags(cls) -> Any:
        """Give `agentlab play` the flags of this class's fields."""
        return pkgutil.resolve_name("agentlab.evaluation.commands:as_flags")(cls)


def get_evaluation_class(name: str) -> type[Evaluation]:
    """Give the class that was last defined under this name, in any letter case."""
    return _CLASSES[choose("evaluation", name, _CLASSES)]


def load_class(target: str) -> type[Evaluation]:
    """Load FILE.py:Class or module:Class. Where there is only one class, its name can go."""
    where, _, name = (target, "", "") if target.endswith(".py") else target.partition(":")
    if ".py:" in target:
        where, _, name = target.rpartition(":")
    module = import_source(where)
    found = {
        spelled: value
        for spelled, value in vars(module).items()
        if isinstance(value, type) and Evaluation in value.__mro__[1:]
    }
    own = [spelled for spelled, value in found.items() if value.__module__ == module.__name__]
    if not found:
        raise InputError(f"{where} defines no subclass of Evaluation.")
    if not name and len(own) != 1:
        raise InputError(f"Name a class, as {where}:CLASS. It has: {', '.join(own or found)}.")
    return found[choose("evaluation", name or own[0], found, where)]


def _launch(suite: EvaluationSuite) -> Results:
    """Run an evaluation's own agents, in a new run or in the rest of one that exists."""
    from agentlab import api

    refuse_run_on_import()
    settings = suite.run_settings()
    workers = settings["workers"] or (None if settings["executor"] == "dask" else _WORKERS)
    if not (out := settings["out"]) or not (out / HEADER).exists():
        return api.run(suite, workers=workers)
    agents = suite.own_agents(api.access_of(settings), settings.get("agents_file"))
    folder = RunFolder(out)
    _refuse_another_run(folder, suite, [agent.name for agent in agents])
    if settings["progress"]:
        print(f"{out} holds this run already. Only what is missing will run.", file=sys.stderr)
    control = {name: settings[name] for name in _CONTROL}
    go_on = api.extend if _takes_more_samples(folder.plan, suite) else api.resume
    return go_on(out, agents, suite=suite, workers=workers, pilot=settings.get("pilot"), **control)


def _takes_more_samples(plan: Plan, suite: EvaluationSuite) -> bool:
    """Tell whether `max_samples` was raised. A data set that has grown is not asked for as such."""
    options = plan.suite.get("options", {}), suite.describe()["options"]
    then, now = (own.get("values", {}).get("max_samples") or math.inf for own in options)
    return bool(now > then) and len(suite.tasks()) > len(plan.tasks)


def _refuse_another_run(folder: RunFolder, suite: EvaluationSuite, agents: Sequence[str]) -> None:
    """Never hand back old results for new settings. `resume` refuses an agent that has changed."""
    plan, settings = folder.plan, suite.run_settings()
    before, now = ({task.id for task in tasks} for tasks in (plan.tasks, suite.tasks()))
    differences = {
        "evaluation": plan.suite["name"] != suite.name,
        "set of samples": before != now and not _takes_more_samples(plan, suite),
        "agent": {described["name"] for described in plan.agents} != set(agents),
        "number of trials": plan.trials != settings["trials"],
        "seed": plan.seed != settings["seed"],
        "sandbox": settings["sandbox"].lower() not in ("auto", plan.sandbox),
        "gateway": (settings.get("gateway") or plan.gateway) != plan.gateway,
        "stress": stresses_named(settings.get("stress", ())) not in ([], list(plan.stress)),
        "limit on tokens": settings["limits"].tokens not in (None, plan.limits.tokens),
        "limit on cost": settings["limits"].cost_usd not in (None, plan.limits.cost_usd),
    }
    if changed := [what for what, differs in differences.items() if differs]:
        raise InputError(
            f"{folder.path} holds a run with another {changed[0]}. Choose a new output_dir. "
            "To add agents, trials or samples to that run, use `agentlab extend`."
        )
    refuse_changed_tasks(plan.tasks, suite.tasks())
