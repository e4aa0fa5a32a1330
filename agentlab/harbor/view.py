"""How the results of Harbor's tasks are shown."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from agentlab.analysis import Results
from agentlab.core.records import Status
from agentlab.report import diffs
from agentlab.report.markup import Html
from agentlab.report.view import Flags, View
from agentlab.runner.folder import RunFolder
from agentlab.runner.log import Row

_MOST_NAMED = 10


class HarborView(View):
    """The default view, which also names the skipped tasks and shows what a verifier printed."""

    title = "Harbor tasks"

    def as_text(self, results: Results, flags: Flags) -> str:
        """Give the means, and what each skipped task needs."""
        return "\n".join([super().as_text(results, flags), *_skipped(results)])

    def sentences(self, results: Results) -> Iterator[str]:
        """Give the usual findings, and what each skipped task needs."""
        yield from super().sentences(results)
        yield from _skipped(results)

    def cause(self, record: Row) -> str:
        """Fall back on the rewards, as many verifiers report no checks."""
        rewards = (f"{name} {value:g}" for name, value in record.get("metrics", {}).items())
        return super().cause(record) or ", ".join(rewards)[:140]

    def files(self, run: RunFolder, record: Row) -> Html | None:
        """Show what the verifier wrote, and the artifacts."""
        folder, parts = run.folder_of(record), ("verifier", "artifacts", "steps")
        found = {part: diffs.read(folder / part) for part in parts} if folder else {}
        kept = {f"{part}/{name}": text for part in found for name, text in found[part].items()}
        return diffs.compare({}, kept, "kept") if kept else None


def _skipped(results: Results) -> Iterator[str]:
    tasks: dict[str, dict[str, None]] = defaultdict(dict)
    for record in results.records:
        if record["status"] == Status.SKIPPED:
            tasks[record["error"]][record["task_id"]] = None
    for need, names in tasks.items():
        more = f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
        yield f"{', '.join(list(names)[:_MOST_NAMED])}{more} skipped: {need}."
