"""Shows how files have changed."""

from __future__ import annotations

import difflib
import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path

from agentlab.core.changes import Change, change_of, read_changes
from agentlab.core.trees import files_in, read_plain_file
from agentlab.report.markup import Html, badge, details, join, note, tag, without_local_paths

_MOST_FILES, _MOST_LINES, _LONGEST_LINE, _MOST_BYTES = 40, 400, 400, 200_000
_MOST_READ, _MOST_OPEN = 2000, 4
Files = Mapping[str, bytes]


def read(folder: Path) -> Files:
    """Read the start of each file in a folder."""
    names = files_in(folder)[:_MOST_READ]
    return {name: read_plain_file(folder / name, _MOST_BYTES) for name in names}


def between(before: Files, after: Files, step: int = 1) -> list[Change]:
    """List the files that differ."""
    names = (name for name in sorted({*before, *after}) if before.get(name) != after.get(name))
    return [change_of(step, name, before.get(name), after.get(name)) for name in names]


def compare(before: Files, after: Files, fresh: str = "new") -> Html:
    """Show each file that differs. `fresh` labels one that only `after` has."""
    return shown(between(before, after), fresh=fresh) or note("No file differs.")


def recorded(folder: Path | None) -> Html | None:
    """Show what an agent itself changed, if its trial's folder has a record of that."""
    found = folder and read_changes(folder)
    return shown(*found) if found else None


def shown(changes: Sequence[Change], count: int = 0, fresh: str = "new") -> Html:
    """Show some changes, of `count` in all, with their steps if there are several."""
    has_steps, parts = any(change.step > 1 for change in changes), []
    for change in changes[:_MOST_FILES]:
        how = fresh if change.before is None else "deleted" if change.after is None else "changed"
        step = tag("small", f" in step {change.step}") if has_steps else None
        heading = join([change.name, " ", badge(how), step])
        parts.append(details(heading, _lines(change), is_open=len(changes) <= _MOST_OPEN))
    if more := max(count, len(changes)) - len(parts):
        parts.append(note(f"{more:,} more files differ."))
    return join(parts)


def _lines(change: Change) -> Html:
    old, new = (without_local_paths(text or "").splitlines() for text in change[2:4])
    lines = list(itertools.islice(difflib.unified_diff(old, new, lineterm=""), 2, _MOST_LINES + 3))
    marked = [
        tag(name, cut) if name else cut + "\n"
        for line in lines[:_MOST_LINES]
        for name in [{"+": "ins", "-": "del"}.get(line[:1])]
        for cut in [line[:_LONGEST_LINE] + "…" * (len(line) > _LONGEST_LINE)]
    ]
    if not marked:
        is_same = change.before == change.after
        said = "No line differs." if is_same else "Only its line ends differ."
        return note(change.remark or (said if old else "An empty file."))
    rest = "[the rest is left out]" if len(lines) > _MOST_LINES else None
    return join([tag("pre", *marked, rest), note(change.remark) if change.remark else None])
