"""The calls that a notebook or a script makes: run, load, resume, extend and regrade."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agentlab.agents import Access, AgentLike, Catalog
from agentlab.analysis import Results, load
from agentlab.analysis.redaction import is_redacting
from agentlab.analysis.summary import FIGURES
from agentlab.core.arguments import switch
from agentlab.core.errors import InputError, unknown
from agentlab.core.loading import refuse_run_on_import
from agentlab.core.protocols import HasSuite, Sandbox, Suite
from agentlab.core.records import Limits, Status
from agentlab.core.registry import DEFAULT_SUITE
from agentlab.core.suite import BaseSuite
from agentlab.core.suite import as_suite as get_suite
from agentlab.runner import extension, lifecycle, notices
from agentlab.runner.cast import Cast
from agentlab.runner.folder import HEADER, RunFolder, key_of
from agentlab.runner.log import Row
from agentlab.runner.session import Control

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["extend", "get_suite", "load", "regrade", "resume", "run"]

Agents = AgentLike | Iterable[AgentLike] | Mapping[str, AgentLike]
SuiteLike = str | type | BaseSuite | Suite | HasSuite


def run(
    suite: SuiteLike = DEFAULT_SUITE,
    agents: Agents | None = None,
    *,
    modes: Sequence[str] | None = None,
    trials: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    sandbox: str | Sandbox | None = None,
    out: str | Path | None = None,
    limits: Limits | Mapping[str, Any] | None = None,
    max_cost_usd: float | None = None,
    env: Iterable[str] | Mapping[str, str | None] = (),
    mount: Iterable[str | Path] = (),
    network: bool = True,
    agents_file: str | Path | None = None,
    progress: bool | None = None,
    keep_going: bool | None = None,
    cancel: threading.Event | None = None,
    on_trial: Callable[[Row], None] | None = None,
    executor: str | None = None,
    cluster: Any = None,
    notes: Mapping[str, Any] | None = None,
    pilot: int | None = None,
    gateway: str | None = None,
    stress: str | Sequence[str] | None = None,
    on_start: Callable[[Path], None] | None = None,
) -> Results:
    """Run agents on a suite. An interrupt returns what has finished, marked `interrupted`.

    An argument that is left out takes the suite's own setting, such as an Evaluation's field.

    Args:
        suite: A suite or its class, an Evaluation, a suite's name, or `FILE.py:NAME`.
        agents: Names, commands and functions, or a dictionary from labels to them.
        modes: Which of the suite's modes to run. The default is the suite's choice.
        trials: How many times to repeat each task. The default is once.
        seed: Decides each trial's own seed. The default is 0.
        workers: How many trials to run at once.
        sandbox: "auto", which is the default, "bubblewrap", "docker" or "process".
        out: A new or empty folder. The default is a new one under `runs`.
        limits: What one call of an agent may use. A field that is left out takes the suite's own
            setting.
        max_cost_usd: Once the run has spent this much, no more trials start, and the gateway
            takes no more calls.
        env: Variables for the agents, as NAME or NAME=value.
        mount: Files and folders that the agents may read.
        keep_going: Score instant failures instead of taking them for a broken set-up.
        cancel: Set it from another thread to stop the run.
        on_trial: Gets each trial's record as soon as it is on disk.
        executor: "local", "serial" (one trial at a time on this thread, to debug) or "dask".
        cluster: A Dask scheduler's address, cluster or client. It implies "dask".
        notes: Anything that JSON can hold, to keep in the run's `run.json`.
        pilot: Run only this many trials of each agent, spread over the tasks, and print the likely
            cost of the rest. `resume` runs the rest.
        gateway: "record" sends the agents' model calls through agentlab, "sealed" also keeps
            keys and the network from them, and "off" does neither. The default is to record an
            agent that has a provider's key or address.
        stress: Faults under which each trial is repeated, such as "rate-limit", or "all".
        on_start: Gets the run's folder as soon as that is made.

    Returns:
        The results, which are also on disk at `results.path`.
    """
    refuse_run_on_import()
    suite = get_suite(suite)
    own = dict(suite.run_settings())
    access = access_of(own) | Access.parse(env, mount, switch("network", network))
    agents_file = agents_file or own.get("agents_file")
    catalog = Catalog(suite.baselines(), agents_file, access)
    if agents is None and not (agents := suite.own_agents(access, agents_file)):
        raise InputError(f"Name an agent: a command, a function or one of {catalog.names()}.")
    if executor or cluster is not None:
        own |= {"executor": executor, "cluster": own.get("cluster") if executor == "dask" else None}
    control = Control(
        cancel=cancel or threading.Event(),
        on_trial=on_trial,
        on_start=on_start,
        **_chosen(own, workers=workers, progress=progress, keep_going=keep_going),
        **_chosen(own, executor=executor, cluster=cluster, pilot=pilot),
    )
    if executor and control.executor == "serial" and (workers or 1) > 1:
        warnings.warn("workers has no effect on the serial executor.", stacklevel=2)
    playing = catalog.get_all(agents)
    suite, modes = suite.for_run(modes or own.get("modes", modes), playing)
    changed = limits.named() if isinstance(limits, Limits) else limits or {}
    for name in changed.keys() - vars(Limits()).keys():
        raise unknown("limit", name, vars(Limits()))
    settings = lifecycle.Settings(
        modes,
        notes=notes or own.get("notes"),
        limits=replace(own.get("limits", Limits()), **changed),
        **_chosen(own, trials=trials, seed=seed, sandbox=sandbox, max_cost_usd=max_cost_usd),
        **_chosen(own, gateway=gateway, stress=stress or None),
    )
    notices.refuse_taken_labels(suite, playing, FIGURES)
    notices.before_run(suite, playing, access)
    folder = lifecycle.start(suite, playing, settings, control, out or _if_free(own.get("out")))
    return _results(folder, suite, control)


def resume(
    run: str | Path,
    agents: Agents = (),
    *,
    suite: SuiteLike | None = None,
    max_cost_usd: float | None = None,
    workers: int | None = None,
    progress: bool = True,
    keep_going: bool = False,
    cancel: threading.Event | None = None,
    on_trial: Callable[[Row], None] | None = None,
    executor: str | None = None,
    cluster: Any = None,
    pilot: int | None = None,
) -> Results:
    """Run the trials that are missing or ended in error.

    Where only the grader failed, the kept work is graded and the agent is not called.

    Args:
        agents: Functions, which a run folder can't hold, given as they were to `run`.
        suite: Likewise for a suite that was defined in a notebook.
    """
    folder = RunFolder(run)
    suite = _suite_of(folder, suite, lifecycle.rebuild_suite)
    control = Control(
        workers,
        progress,
        keep_going,
        cancel or threading.Event(),
        on_trial,
        executor,
        cluster,
        pilot,
    )
    lifecycle.resume(folder, suite, agents, _as_suite_asks(control, suite), max_cost_usd)
    return _results(folder, suite, control)


def extend(
    run: str | Path | Results,
    agents: Agents | None = None,
    *,
    trials: int | None = None,
    suite: SuiteLike | None = None,
    max_cost_usd: float | None = None,
    env: Iterable[str] | Mapping[str, str | None] = (),
    mount: Iterable[str | Path] = (),
    network: bool = True,
    agents_file: str | Path | None = None,
    workers: int | None = None,
    progress: bool = True,
    keep_going: bool = False,
    cancel: threading.Event | None = None,
    on_trial: Callable[[Row], None] | None = None,
    executor: str | None = None,
    cluster: Any = None,
    pilot: int | None = None,
    **options: Any,
) -> Results:
    """Add agents, trials or tasks to a run, and run only what is new.

    Each new trial gets the seed that it would have had in one larger run. Bad input leaves the run
    as it was. The arguments that are not listed here are those of `run`.

    Args:
        run: A run folder, or the results of one run.
        agents: Those to add. A function that the run has must be given again to get more work.
        trials: The new total of repeats for each task.
        suite: The suite with all the tasks that the run is to have, in place of `options`.
        max_cost_usd: A new limit for the whole run, which counts what it has spent so far.
        env, mount, network: For the new agents, beside what all the run's agents were given.
        agents_file: The default is the one that the run's agents came from.
        options: Those of the suite's options that select more tasks, such as `ids="004-006"`.

    Returns:
        The results of the whole run.

    Example:
        >>> import tempfile
        >>> import agentlab as al
        >>> with tempfile.TemporaryDirectory() as out:
        ...     first = al.run(al.vimgolf.suite("transpose"), "noop", out=out, progress=False)
        ...     len(al.extend(first, ["oracle"], trials=2, progress=False).trials)
        4
    """
    refuse_run_on_import()
    if isinstance(run, Results) and len(run.runs) > 1:
        raise InputError("These results are of several runs. Extend one at a time.")
    if suite is not None and options:
        raise InputError(f"Give {next(iter(options))} to the suite, or leave out suite=.")
    folder = RunFolder(run.path if isinstance(run, Results) else run)
    # A data set that has grown is no reason to pay for its new tasks, unless nothing else is asked.
    adds_tasks = suite is not None or bool(options) or not (agents or trials)
    suite = _suite_of(folder, suite, lambda folder: extension.larger_suite(folder, options))
    control = Control(
        workers,
        progress,
        keep_going,
        cancel or threading.Event(),
        on_trial,
        executor,
        cluster,
        pilot,
    )
    access = Access.parse(env, mount, switch("network", network))
    agents_file = agents_file or extension.agents_file_of(folder.plan)
    shared = extension.shared_access(folder.plan) | access
    cast = Cast(folder, suite, () if agents is None else agents, agents_file, shared)
    if access != Access() and not cast.new:
        warnings.warn("env, mount and network apply only to new agents.", stacklevel=2)
    notices.refuse_taken_labels(suite, list(cast.agents.values()), FIGURES)
    notices.before_run(suite, cast.new, access)
    control = _as_suite_asks(control, suite)
    extension.extend(folder, suite, cast, control, trials, max_cost_usd, adds_tasks=adds_tasks)
    return _results(folder, suite, control)


def regrade(
    run: str | Path, *, suite: SuiteLike | None = None, workers: int | None = None
) -> pd.DataFrame:
    """Grade a run's kept files with today's tests, without calling any agent.

    Returns:
        A row for each trial, with `before`, `after` and `changed`. `error` says why a trial
        keeps its verdict without being graded again.
    """
    import pandas as pd

    folder, control = RunFolder(run), Control(workers)
    suite = _suite_of(folder, suite, lifecycle.rebuild_what_remains)
    regrades = lifecycle.regrade(folder, suite, _as_suite_asks(control, suite))
    if control.cancel.is_set():
        raise KeyboardInterrupt
    key = ["task_id", "agent", "mode", "trial", *["stress"] * bool(folder.plan.stress)]
    regrades.sort(key=lambda regrade: key_of(regrade.before))
    notices.after_regrade(regrades)
    _conclude(suite, Results([folder]))
    rows = [
        [
            *map(r.before.get, key),
            r.before["score"],
            r.after and r.after["score"],
            r.changed,
            r.problem,
        ]
        for r in regrades
    ]
    return pd.DataFrame(rows, columns=[*key, "before", "after", "changed", "error"])


def access_of(settings: Mapping[str, Any]) -> Access:
    """Gather the `env`, `mount` and `network` among a suite's `run_settings`."""
    network = settings.get("network", True)
    return Access.parse(settings.get("env", ()), settings.get("mount", ()), network)


def _chosen(own: Mapping[str, Any], **given: Any) -> dict[str, Any]:
    """Take each setting from the arguments, or else from the suite. Leave out what neither has."""
    settings = {name: own.get(name) if value is None else value for name, value in given.items()}
    return {name: value for name, value in settings.items() if value is not None}


def _as_suite_asks(control: Control, suite: BaseSuite) -> Control:
    given = {"workers": control.workers, "keep_going": control.keep_going or None}
    return replace(control, **_chosen(suite.run_settings(), **given))


def _if_free(out: Path | None) -> Path | None:
    """Give the suite's own run folder, unless an earlier run has taken it."""
    if out and (out / HEADER).exists():
        warnings.warn(f"{out} already holds a run, so this one gets a new folder.", stacklevel=3)
        return None
    return out


def _suite_of(
    folder: RunFolder, given: SuiteLike | None, rebuild: Callable[[RunFolder], BaseSuite]
) -> BaseSuite:
    if given is None:
        return rebuild(folder)
    suite, described = get_suite(given), folder.plan.suite
    return suite.for_resume(described) if suite.name == described["name"] else suite


def _results(folder: RunFolder, suite: BaseSuite, control: Control) -> Results:
    results = Results([folder], interrupted=control.cancel.is_set())
    if results.interrupted:
        message = f"The run was interrupted. Continue it with al.resume({str(folder.path)!r})."
        warnings.warn(message, stacklevel=3)
    elif not (control.pilot and any(r["status"] == Status.PENDING for r in results.records)):
        _conclude(suite, results)
    return results.redacted() if is_redacting() else results


def _conclude(suite: BaseSuite, results: Results) -> None:
    notices.after_grading(results.records)
    notices.hidden_labels(results.runs[0].plan, results.records)
    suite.conclude(results.calm)
