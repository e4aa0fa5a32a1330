"""Benchmark AI agents from a notebook. Names load on first use, so importing costs nothing."""

from typing import TYPE_CHECKING

from agentlab.core.lazy import exports

if TYPE_CHECKING:
    from agentlab import (
        agents,
        analysis,
        authz,
        capability,
        evaluation,
        harbor,
        ladders,
        plots,
        report,
        sandbox,
        scaffold,
        vimgolf,
        widgets,
    )
    from agentlab.analysis import Results, compare, leaderboard, load
    from agentlab.api import extend, regrade, resume, run
    from agentlab.checking import check_suite
    from agentlab.core.errors import AgentlabError, InputError, RunStopped, TrialError
    from agentlab.core.protocols import Suite
    from agentlab.core.records import Check, Limits, Outcome, Status, Task, Tool
    from agentlab.core.suite import BaseSuite
    from agentlab.core.suite import as_suite as suite
    from agentlab.core.trial import Trial
    from agentlab.evaluation import evaluate
    from agentlab.report.view import View

__all__ = [
    "AgentlabError",
    "BaseSuite",
    "Check",
    "InputError",
    "Limits",
    "Outcome",
    "Results",
    "RunStopped",
    "Status",
    "Suite",
    "Task",
    "Tool",
    "Trial",
    "TrialError",
    "View",
    "agents",
    "analysis",
    "authz",
    "capability",
    "check_suite",
    "compare",
    "evaluate",
    "evaluation",
    "extend",
    "harbor",
    "ladders",
    "leaderboard",
    "load",
    "plots",
    "regrade",
    "report",
    "resume",
    "run",
    "sandbox",
    "scaffold",
    "suite",
    "vimgolf",
    "widgets",
]

__getattr__, __dir__ = exports(
    __name__,
    {
        ".analysis": "load Results compare leaderboard",
        ".api": "extend regrade resume run",
        ".checking": "check_suite",
        ".core.errors": "AgentlabError InputError RunStopped TrialError",
        ".core.protocols": "Suite",
        ".core.records": "Check Limits Outcome Status Task Tool",
        ".core.suite": "BaseSuite suite=as_suite",
        ".core.trial": "Trial",
        ".evaluation": "evaluate",
        ".report.view": "View",
        ".runner.provenance": "__version__=VERSION",
    },
)
