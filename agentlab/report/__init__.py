"""Reports: the parts that notebooks show, and the pages and sites that papermill makes of them."""

from typing import TYPE_CHECKING

from agentlab.core import lazy, registry

if TYPE_CHECKING:
    from agentlab.report.blocks import Section, figure, titled
    from agentlab.report.build import write_report
    from agentlab.report.chosen_runs import of_suite, sides
    from agentlab.report.markup import table
    from agentlab.report.parameters import listed
    from agentlab.report.sections.changes import comparison, side
    from agentlab.report.sections.failed import failures
    from agentlab.report.sections.opening import details, findings, highlights
    from agentlab.report.sections.origin import provenance
    from agentlab.report.sections.stressed import stress
    from agentlab.report.site import write_site

__all__ = ["Section", "figure", "listed", "stress", "table", "titled", "write_report", "write_site"]
__all__ += ["comparison", "details", "failures", "findings", "highlights", "provenance", "side"]
__all__ += ["of_suite", "sides"]
__all__ += [word.removesuffix("=") for word in registry.MOVED["report"].values()]

# A kernel needs no papermill, and the process that starts it needs no matplotlib.
_HOMES = {
    ".blocks": "Section figure titled",
    ".build": "write_report",
    ".chosen_runs": "of_suite sides",
    ".markup": "table",
    ".parameters": "listed",
    ".sections.changes": "comparison side",
    ".sections.failed": "failures",
    ".sections.opening": "details findings highlights",
    ".sections.origin": "provenance",
    ".sections.stressed": "stress",
    ".site": "write_site",
}
__getattr__, __dir__ = lazy.exports(__name__, _HOMES | registry.MOVED["report"])
