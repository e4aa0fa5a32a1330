"""How many trials the lab's selection is, before any of them runs."""

from __future__ import annotations

from typing import Any

from agentlab.agents import Catalog
from agentlab.core.records import Limits
from agentlab.core.suite import BaseSuite, as_suite
from agentlab.gateway.stress import stresses_named
from agentlab.report.formatting import count
from agentlab.runner.plan import Plan
from agentlab.widgets.selection import Selection


class Tally:
    """Counts after every keystroke, so it builds no agent, and a suite only for new options."""

    def __init__(self) -> None:
        self._built: tuple[object, BaseSuite] | None = None

    def sentence(self, selection: Selection) -> str:
        """Say how many trials Run would start, and what they are made of."""
        suite = self._suite(selection)
        own = {**suite.run_settings(), **selection.settings}
        agents = _agents(selection, suite, own.get("agents_file"))
        names = [agent["name"] for agent in agents]
        suite, modes = selection.source.view.lab().planned(suite, own.get("modes"), names)
        modes, repeats = list(modes or suite.default_modes), own.get("trials") or 1
        faults = stresses_named(own.get("stress") or ())
        once = Plan(
            {"name": suite.name}, suite.tasks(), agents, modes, 1, 0, "", Limits(), stress=faults
        )
        keys = list(once)
        parts = [count(len({key.task_id for key in keys}), "task"), count(len(agents), "agent")]
        parts += [count(len(modes), "mode")] * (len(modes) > 1)
        parts += [f"{repeats:,} times each"] * (repeats > 1)
        parts += [f"calm and under {count(len(faults), 'fault')}"] * bool(faults)
        most = "at most " * bool(suite.chooser())
        return f"This is {most}{count(len(keys) * repeats, 'trial')}: {', '.join(parts)}."

    def _suite(self, selection: Selection) -> BaseSuite:
        wanted = selection.source, dict(selection.options)
        if not self._built or self._built[0] != wanted:
            self._built = wanted, as_suite(selection.source.kind, **selection.options)
        return self._built[1]


def _agents(selection: Selection, suite: BaseSuite, file: Any) -> list[dict[str, Any]]:
    """Describe the agents as far as a plan needs it. A grid stands for all of its agents."""
    catalog, scripted = Catalog(suite.baselines(), file), {"noop", *suite.baselines()}
    return [
        {"name": one, "baseline": one in scripted}
        if isinstance(one, str)
        else {"name": label, "baseline": getattr(one, "baseline", False)}
        for label, agent in selection.agents.items()
        for one in catalog.members(agent)
    ]
