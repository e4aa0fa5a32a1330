"""The class that a suite extends."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from agentlab.core.errors import InputError
from agentlab.core.loading import own_sources, reference_of
from agentlab.core.protocols import Agent, HasSuite, Sandbox, Suite
from agentlab.core.records import Outcome, Task
from agentlab.core.registry import SUITES, find_suite
from agentlab.core.secrets import is_secret
from agentlab.core.trial import Trial

if TYPE_CHECKING:
    from pydantic import BaseModel

# Gets the keys of the trials that could still run, and the run's records by key. Gives the next.
Chooser = Callable[[Sequence[Any], Mapping[Any, Mapping[str, Any]]], Sequence[Any]]


class BaseSuite:
    """A set of tasks, and the way to run and judge one.

    A subclass needs `name`, `tasks` and `run_trial`. Everything else has a default.

    Args:
        options: Values for the fields of `Options`. They end up in `self.options`.

    Attributes:
        name: Its label in results.
        Options: A pydantic model. It gives the suite's flags, its fields in the lab and the
            command that repeats a run.
        view: How results are shown: a subclass of `agentlab.View`, or `module:NAME` for one that
            should load only when it is needed.
        design: Likewise, a subclass of `agentlab.analysis.Design`, if the tasks are not an
            independent sample.
        modes: The conditions under which each task can run.
        roles: The parts that different agents can play within one task.
        images: The container images that its tasks run in.
        default_agents: Those that run when the user names none.
        default_sandbox: What `auto` stands for.
        ids_option: The option in which `describe` lists the selected tasks one by one, if any.

    Example:
        >>> import agentlab as al
        >>> class Quince(al.BaseSuite):
        ...     name = "quince"
        ...
        ...     def tasks(self):
        ...         return [al.Task("say", "v1")]
        ...
        ...     def run_trial(self, trial):
        ...         right = trial.ask("Say quince.").text.strip() == "quince"
        ...         return al.Outcome(al.Status.SCORED, 100 * right, right)
        >>> al.check_suite(Quince())
    """

    name: str
    Options: ClassVar[type[BaseModel] | None] = None
    options: Any = None
    view: str | type | None = None
    design: str | type | None = None
    modes: Sequence[str] = ("default",)
    roles: Sequence[str] = ()
    images: Sequence[str] = ()
    default_agents: Sequence[Any] = ()
    default_sandbox: str = "auto"
    ids_option: ClassVar[str | None] = None

    def __init__(self, **options: Any) -> None:
        if self.Options:
            from agentlab.core.settings import validated

            self.options = validated(self.Options, options, type(self).__name__)
            _refuse_drift(self.options, type(self).__name__)
        elif options:
            raise InputError(f"{type(self).__name__} has no Options, so no {next(iter(options))}.")

    def tasks(self) -> Sequence[Task]:
        """List the tasks."""
        raise InputError(f"{type(self).__name__} must define tasks(self).")

    def run_trial(self, trial: Trial) -> Outcome:
        """Put the task to the agent with `trial.ask`, and judge the effects. Thread-safe."""
        raise InputError(f"{type(self).__name__} must define run_trial(self, trial).")

    @cached_property
    def default_modes(self) -> Sequence[str]:
        """The modes that run when the user names none. The default is all of them."""
        return self.modes

    def baselines(self) -> Mapping[str, Agent]:
        """Give the scripted agents that users may name, beside `noop`."""
        return {}

    def own_agents(self, access: Any, file: str | Path | None) -> Sequence[Any]:
        """Give `default_agents`. A suite that builds them adds the run's Access and agents file."""
        return self.default_agents

    def hidden(self) -> Sequence[Path]:
        """List what no agent may see. The default is the file that defines the suite."""
        return own_sources(type(self))

    def files(self) -> Sequence[Path]:
        """List the files and folders that a cluster's workers need."""
        return self.hidden()

    def describe(self) -> Mapping[str, Any]:
        """Give the `options`, and the `factory` that builds the suite again from them.

        There is no factory for a class from a notebook, or if an option can't be stored.
        """
        options, is_whole = _stored(self.options)
        factory = reference_of(type(self))
        return {"options": options} | ({"factory": factory} if factory and is_whole else {})

    def provenance(self) -> Mapping[str, Any]:
        """Give facts to record with a run, such as the versions of what the suite uses."""
        return {}

    def run_settings(self) -> Mapping[str, Any]:
        """Give the arguments of `agentlab.run` that hold unless the caller gives others."""
        return {}

    def for_run(self, modes: Any, agents: Sequence[Agent]) -> tuple[BaseSuite, Any]:
        """Give the suite and the modes that a new run uses, now that its agents are known."""
        return self, modes

    def for_resume(self, described: Mapping[str, Any]) -> BaseSuite:
        """Give the suite that continues a run, or refuse to. `described` is as the run began."""
        return self

    def chooser(self) -> Chooser | None:
        """Give what picks a run's trials round by round, if not all are needed. The rest skip."""
        return None

    def adapted(self, agent: Agent) -> Agent:
        """Give what plays under an agent's name. The run still describes the agent itself."""
        return agent

    def warm_up(self, sandbox: Sandbox) -> None:
        """Start what takes time, before the agents are prepared."""

    def close(self) -> None:
        """Release what was started, however the work ended. The suite may be run again."""

    def conclude(self, results: Any) -> None:
        """Act on the Results of a run, resume or regrade that was not interrupted."""


class ProtocolSuite(BaseSuite):
    """Supplies the defaults for a suite that follows the `Suite` protocol and has no base class."""

    _MEMBERS = frozenset(
        {"name", "modes", "default_modes", "describe", "tasks", "baselines", "hidden"}
        | {"regrade", "warm_up", "close", "conclude", "images", "files", "provenance"}
        | {"default_agents", "default_sandbox"}
    )

    def __init__(self, suite: Any) -> None:
        self._suite = suite
        self.view = suite.name if suite.name in SUITES else None

    def __getattribute__(self, name: str) -> Any:
        if name in type(self)._MEMBERS:
            with contextlib.suppress(AttributeError):
                return getattr(self._suite, name)
        return super().__getattribute__(name)

    def run_trial(self, trial: Trial) -> Outcome:
        """Leave it to the suite's tools to judge their arguments, as the protocol does."""
        trial.checks_tools = False
        outcome: Outcome = self._suite.run_trial(trial)
        return outcome

    def for_run(self, modes: Any, agents: Sequence[Agent]) -> tuple[BaseSuite, Any]:
        """Call the suite's `tailor`, if it has one."""
        tailor = getattr(self._suite, "tailor", None)
        return (as_suite(tailor(modes, agents)), None) if tailor else (self, modes)

    def for_resume(self, described: Mapping[str, Any]) -> BaseSuite:
        """Call the suite's `as_before`, if it has one."""
        as_before = getattr(self._suite, "as_before", None)
        return as_suite(as_before(described)) if as_before else self


def as_suite(given: Any, **options: Any) -> BaseSuite:
    """Make a suite of a name, a class, an Evaluation or an object that follows the protocol."""
    suite = find_suite(given) if isinstance(given, str) else given
    if isinstance(suite, type) or (callable(suite) and not isinstance(suite, Suite | HasSuite)):
        suite = suite(**options)
    elif options:
        raise InputError(f"{given!r} is built already, so it takes no {next(iter(options))}.")
    if isinstance(suite, HasSuite):
        suite = suite.as_suite()
    if isinstance(suite, BaseSuite):
        if not isinstance(getattr(suite, "name", None), str):
            raise InputError(f"{type(suite).__name__} needs a `name`.")
        return suite
    if isinstance(suite, Suite):
        return ProtocolSuite(suite)
    raise InputError(
        f"A suite is one of {', '.join(SUITES)}, FILE.py:NAME or a subclass of "
        f"agentlab.BaseSuite, not {given!r}."
    )


def _refuse_drift(options: BaseModel, where: str) -> None:
    """Options are checked again on their way from a flag or a stored run, and must stay put."""
    drifted = []
    # Checking again may also fail, but then nobody gets a wrong value.
    with contextlib.suppress(Exception):
        # A default has not been checked yet, and may well change once.
        once = options.model_validate(dict(options), by_name=True)
        twice = list(options.model_validate(dict(once), by_name=True))
        drifted = [name for name, value in once if (name, value) not in twice]
    if drifted:
        raise InputError(
            f"{where}: the option {drifted[0]} changes each time that it is checked, so a flag or "
            "a resumed run would get another value. Convert it where it is used."
        )


def _stored(options: BaseModel | None) -> tuple[dict[str, Any], bool]:
    """Give the options that a run folder can hold, and say whether that is all of them."""
    stored: dict[str, Any] = {}
    if options is None:
        return stored, True
    for name, value in options:
        if isinstance(value, Path) or not (
            hasattr(value, "get_secret_value") or is_secret(name, str(value or ""))
        ):
            with contextlib.suppress(ValueError):
                anchored = options.model_copy(update={name: _absolute(value)})
                stored |= anchored.model_dump(mode="json", include={name})
                if isinstance(value, set | frozenset) and name in stored:
                    # Each process has an order of its own, which `resume` would take for a change.
                    stored[name] = sorted(stored[name], key=str)
    return stored, options.model_fields_set <= stored.keys()


def _absolute(value: Any) -> Any:
    """Make the paths in a value mean the same from any folder."""
    if type(value) in (list, tuple, set, frozenset):
        return type(value)(map(_absolute, value))
    if type(value) is dict:
        return {key: _absolute(item) for key, item in value.items()}
    return Path(os.path.abspath(value)) if isinstance(value, Path) else value
