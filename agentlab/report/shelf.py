"""Where a report's kernel leaves the trace of every trial, for the page's writer to collect.

Traces go through files and not through the notebook, whose outputs are all held in memory. A
section links to one as `#ANCHOR`, and the writer mends the link if the trace goes to another file.
"""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path

from agentlab.analysis import Results
from agentlab.analysis.causes import UNKNOWN, has_failed
from agentlab.analysis.formatting import short_names
from agentlab.core.files import digest_of
from agentlab.report.evidence import verdict
from agentlab.report.markup import Html, badge, escape, join, tag
from agentlab.report.trace import trace
from agentlab.report.view import View, views_of
from agentlab.runner.log import Row

SHELF_VARIABLE = "AGENTLAB_SHELF"
ANCHOR = r"[tg]-[0-9a-f]{12}"
_INDEX, _REPEATS_TOGETHER = "index.jsonl", 10
_shelved: set[tuple[Path, str]] = set()


@dataclass
class Group:
    """Some attempts at one task, any of which can be set side by side."""

    anchor: str
    title: str
    trials: list[str] = field(default_factory=list)
    passed: int = 0


def shelf() -> Path | None:
    """Give the folder for traces, if this process makes a page."""
    return Path(name) if (name := os.environ.get(SHELF_VARIABLE)) else None


def trial_anchor(record: Row) -> str:
    """Name the place of a trial's trace."""
    key = ("run_id", "suite", "task_id", "agent", "mode", "trial", "stress")
    # The two sides of a comparison may be files of one name.
    ending = ("status", "score", "duration_s")
    return f"t-{digest_of(*map(record.get, key + ending))[:12]}"


def task_anchor(record: Row) -> str:
    """Name the place of the attempts at a trial's task."""
    batch = (record["trial"] - 1) // _REPEATS_TOGETHER
    return f"g-{digest_of(record['suite'], record['task_id'], batch)[:12]}"


def linked(text: object, anchor: str) -> Html:
    """Link to a trace on a page. In a notebook there is none, and the explorer serves."""
    return tag("a", text, href=f"#{anchor}") if shelf() else escape(text)


def shelve(results: Results, side: str = "") -> None:
    """Leave the trace of each trial that has run, unless it is there already.

    Args:
        side: What sets these trials apart from others of the same agent on the page.
    """
    if not (folder := shelf()):
        return
    groups = defaultdict(list)
    for record in (record for record in results.records if record["status"] != "pending"):
        if (key := (folder, trial_anchor(record))) not in _shelved:
            _shelved.add(key)
            groups[task_anchor(record)].append((key[1], record))
    views, names = views_of(results), short_names((r["agent"] for r in results.records), 48)
    varied = [n for n in ("mode", "trial") if len({r[n] for r in results.records}) > 1]

    def write(anchor: str) -> Group:
        own = sorted(groups[anchor], key=lambda one: (one[1].get("stress") or "", one[1]["trial"]))
        first = own[0][1]
        title = views[first["suite"]].task_name(first)
        title += f", from trial {first['trial']}" * (first["trial"] > _REPEATS_TOGETHER)
        with (folder / anchor).open("a", encoding="utf-8") as file:
            for place, record in own:
                about = [side, *(_said(record, name) for name in varied), record.get("stress")]
                file.write(_attempt(results, record, place, names[record["agent"]], about))
        passed = sum(record["status"] == "scored" and not has_failed(record) for _, record in own)
        return Group(anchor, title, [place for place, _ in own], passed)

    # A view's exhibits may wait for a program, as a replay does.
    is_waiting = any(type(view).exhibits is not View.exhibits for view in views.values())
    with ThreadPoolExecutor(4 if is_waiting else 1) as pool, (folder / _INDEX).open("a") as index:
        index.writelines(json.dumps(asdict(group)) + "\n" for group in pool.map(write, groups))


def groups_on(folder: Path) -> Iterator[Group]:
    """List what a kernel has left. Each group's markup is in the file that its anchor names."""
    found: dict[str, Group] = {}
    for line in (folder / _INDEX).read_text().splitlines() if (folder / _INDEX).exists() else ():
        more = Group(**json.loads(line))
        group = found.setdefault(more.anchor, Group(more.anchor, more.title))
        group.trials += more.trials
        group.passed += more.passed
    yield from found.values()


def _said(record: Row, name: str) -> str:
    return f"trial {record['trial']}" if name == "trial" else str(record[name])


def _attempt(results: Results, record: Row, anchor: str, who: str, about: list[str | None]) -> Html:
    notes = tag("small", " ", ", ".join(filter(None, about)), " ")
    cause = results.diagnosis(record).cause
    summary = tag(
        "summary",
        tag("b", who),
        notes,
        badge(cause, "bad") if cause and cause != UNKNOWN else verdict(record),
    )
    # A browser opens whatever holds the target of a link, also with no script.
    body = tag("div", trace(results, record, titled=False), id=anchor)
    return tag("details", join([summary, body]), kind="attempt")
