"""Plots. Each draws on `ax` or a new figure, and returns the Axes, whose label is its alt text."""

from typing import TYPE_CHECKING

from agentlab.core import lazy, registry

if TYPE_CHECKING:
    from agentlab.plots.failures import causes
    from agentlab.plots.rankings import frontier, pairs, ranking
    from agentlab.plots.resilience import stress
    from agentlab.plots.scores import differences, dimensions, heatmap, radar
    from agentlab.plots.style import save
    from agentlab.plots.tradeoffs import cost, duration, pass_k

__all__ = ["cost", "differences", "dimensions", "duration", "heatmap", "pass_k", "radar"]
__all__ += ["causes", "frontier", "pairs", "ranking", "save", "stress"]
__all__ += " ".join(registry.MOVED["plots"].values()).split()

_HOMES = {
    ".failures": "causes",
    ".rankings": "frontier pairs ranking",
    ".resilience": "stress",
    ".scores": "differences dimensions heatmap radar",
    ".style": "save",
    ".tradeoffs": "cost duration pass_k",
}
__getattr__, __dir__ = lazy.exports(__name__, _HOMES | registry.MOVED["plots"])
