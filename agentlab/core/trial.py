"""One trial in progress: what the runner gives a suite, and what a suite gives an agent."""

from __future__ import annotations

import itertools
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from agentlab.core.budget import Spending
from agentlab.core.errors import Cancelled
from agentlab.core.evidence import Evidence
from agentlab.core.jobs import Job, Mount, Sandbox
from agentlab.core.records import Limits, Reply, Task, Tool, Usage
from agentlab.core.secrets import Secrets
from agentlab.core.transcript import Transcript
from agentlab.core.trees import remove_tree

WORKSPACE = "/trial/workspace"


@runtime_checkable
class Agent(Protocol):
    """Takes a prompt, a workspace and perhaps tools, and gives back a reply.

    Attributes:
        name: Its label in results.
        baseline: True for agentlab's own scripted agents, which may run without isolation.
        in_process: True if it acts from the caller's process, outside any sandbox.
    """

    name: str
    baseline: bool
    in_process: bool

    def describe(self) -> Mapping[str, Any]:
        """Say what this is, as JSON with a `kind` and a `digest` that changes when it does."""

    def prepare(self, sandbox: Sandbox, hidden: Sequence[Path]) -> None:
        """Get ready for a run, or raise InputError if no trial could start."""

    def act(self, request: Request) -> Reply:
        """Work on one prompt. Raise TrialError for a fault that is not the agent's own."""


@dataclass
class Trial:
    """One attempt of one agent at one task, in one mode.

    Attributes:
        folder: Where to keep evidence. It does not exist until something is kept.
        scratch_root: The run's temporary folder, which no agent sees.
        hidden: What the suite and the runner keep from agents.
        record: What the run's log says of it, if it is being graded again.
        checks_tools: Whether a tool's arguments must fit its schema.
        gateway: The run's choice of "record", "sealed" or "off". None records where it can.
        stress: The fault that the gateway injects.
        evidence: Stores the work that `regrade` needs.
        metering: The record's `gateway` and `bypass`, once the gateway has been used.
        signs: What the suite saw of the agent, such as that it left all `unchanged`. An empty one
            overrules what the transcript suggests.
    """

    task: Task
    agent: Agent
    mode: str
    seed: int
    sandbox: Sandbox
    limits: Limits
    folder: Path
    scratch_root: Path
    hidden: Sequence[Path] = ()
    secrets: Secrets = field(default_factory=Secrets)
    cancel: threading.Event = field(default_factory=threading.Event)
    replies: list[Reply] = field(default_factory=list)
    agent_seconds: float = 0
    record: Mapping[str, Any] = field(default_factory=dict)
    checks_tools: bool = True
    gateway: str | None = None
    stress: str | None = None

    def __post_init__(self) -> None:
        self.transcript = Transcript(self.folder, self.secrets)
        self.evidence = Evidence(self.folder, self.secrets)
        self.spending, self.metering = Spending(), dict[str, str | None]()
        self.signs: dict[str, str] = {}
        self._numbers, self._folders = itertools.count(), list[Path]()

    @cached_property
    def scratch(self) -> Path:
        """A private folder that is removed with the trial."""
        return Path(tempfile.mkdtemp(dir=self.scratch_root, prefix="t"))

    @property
    def has_scratch(self) -> bool:
        """Whether the trial has needed its private folder."""
        return "scratch" in vars(self)

    def new_folder(self, purpose: str) -> Path:
        """Make an empty folder that is removed with the trial."""
        folder = self.scratch / f"{purpose}-{next(self._numbers)}"
        folder.mkdir(0o700)
        self._folders.append(folder)
        return folder

    def ask(self, prompt: str, **options: Any) -> Reply:
        """Call the agent and record the exchange. The options are the fields of Request."""
        if self.cancel.is_set():
            raise Cancelled
        request = Request(self, prompt, **{"limits": self.limits, **options})
        sequel = {"continues": True} if request.memory else {}
        self.transcript.prompt(prompt, step=request.step, role=request.role, **sequel)
        started = time.monotonic()
        try:
            reply = self.agent.act(request)
        finally:
            self.agent_seconds += time.monotonic() - started
        self.replies.append(reply)
        self.transcript.reply(reply, step=request.step, role=request.role)
        return reply

    @property
    def usage(self) -> Usage:
        """The sum over all calls of the agent."""
        first, *others = [reply.usage for reply in self.replies] or [Usage()]
        return sum(others, first)

    @property
    def spent(self) -> Usage:
        """What counts against its limits, with the steps that are under way."""
        excused = Usage(llm_calls=-self.spending.excused_calls)
        return sum(self.spending.under_way.copy().values(), self.usage + excused)

    @property
    def is_sealed(self) -> bool:
        """Whether its agent may reach nothing but its model and its tools."""
        return self.gateway == "sealed" and not self.agent.baseline

    def run_can_pay(self) -> bool:
        """Tell the run what this trial has cost so far, and ask whether there is money left."""
        return self.spending.run_allows(sum(self.spending.aside.values(), self.spent).cost_usd or 0)

    def close(self) -> None:
        """Finish the transcript and remove the scratch folder."""
        self.transcript.close()
        if self.has_scratch:
            for folder in (*self._folders, self.scratch):
                remove_tree(folder)


@dataclass(frozen=True)
class Request:
    """One prompt for an agent, and the place where it may act.

    Attributes:
        folder: The workspace. Without one, the agent gets an empty folder.
        home: Its HOME. Without one, it gets an empty folder. `temp` is likewise /tmp.
        working_dir: Where it sees the workspace, in a sandbox that isolates.
        mounts: What else the suite lets it see.
        env: Variables that the suite sets. A PATH goes in front of the agent's own.
        counts_calls: The suite keeps the limit on model calls, also if the agent reports none.
        memory: Where the built-in agent keeps its context, to go on from it in the next request.
        together: All the roles that act in this step at the same time, in order.
    """

    trial: Trial
    prompt: str
    limits: Limits
    folder: Path | None = None
    tools: Sequence[Tool] = ()
    home: Path | None = None
    temp: Path | None = None
    mounts: Sequence[Mount] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    step: int = 1
    role: str | None = None
    working_dir: str = WORKSPACE
    counts_calls: bool = False
    memory: list[Any] | None = None
    together: Sequence[str | None] = ()

    @cached_property
    def workspace(self) -> Mount:
        """The workspace. `.source` is its path here, and `.inside(sandbox)` its path there."""
        return Mount(
            self.folder or self.trial.new_folder("workspace"), self.working_dir, writable=True
        )

    def job(self, argv: Sequence[str], **options: Any) -> Job:
        """Describe a program that works for the agent. The options are the fields of Job."""
        sandbox, own = self.trial.sandbox, Job(argv, **options)
        home, temp = self._private
        env = {**own.env, **self.env, "HOME": home.inside(sandbox), "TMPDIR": temp.inside(sandbox)}
        if "PATH" in self.env:
            env["PATH"] += ":" + own.env.get("PATH", "/usr/local/bin:/usr/bin:/bin")
        return replace(
            own,
            cwd=self.workspace.inside(sandbox),
            env=env,
            mounts=[temp, home, self.workspace, *self.mounts, *own.mounts],
            hidden=[*self.trial.hidden, *own.hidden],
            network=own.network and not self.trial.is_sealed,
            limits=options.get("limits", self.limits),
            on_output=own.on_output or self.trial.transcript.output,
            cancel=self.trial.cancel,
        )

    @cached_property
    def _private(self) -> tuple[Mount, Mount]:
        return (
            Mount(self.home or self.trial.new_folder("home"), "/trial/home", writable=True),
            Mount(self.temp or self.trial.new_folder("temp"), "/tmp", writable=True),
        )


def workspace_mount(folder: Path) -> Mount:
    """Show a folder as the workspace."""
    return Mount(folder, WORKSPACE, writable=True)
