"""The parts of a page that explain breaches, and show what the cases cover."""

from __future__ import annotations

from agentlab.analysis import Results
from agentlab.authz import emulation, tables, wording
from agentlab.authz.scores import Row, by_mode
from agentlab.report.blocks import Section, titled
from agentlab.report.formatting import count, some
from agentlab.report.markup import Html, badge, details, join, note, pre, table, tag

_MOST_OF_A_GAP = 5


def calls(row: Row) -> Html | None:
    """Show each call of a trial with its decision. A run may be older than its traces."""
    entries = tables.explained(row)["calls"]
    items = [tag("li", pre(wording.call(entry)), wording.decision(entry)) for entry in entries]
    return tag("ol", *items) if items else None


def breaches(results: Results) -> Section:
    """Group each profile's breaches by what would have stopped them."""
    rows = tables.rows(results)
    blocks = []
    for mode, gaps in by_mode(tables.gaps(rows)).items():
        total = count(sum(gap["breaches"] for gap in gaps), "case")
        summary = join([tag("b", emulation.label(mode)), f": {total} got through"])
        blocks.append(details(summary, *map(_gap, gaps), is_open=len(by_mode(rows)) == 1))
    said = emulation.note(rows)
    return titled(
        "Why attacks got through",
        "Each breach was replayed with one more check at a time. Those that the same check "
        "stops are listed together.",
        *blocks,
        note(said) if blocks and said else None,
    )


def coverage(results: Results) -> Section:
    """Show the cases that exercise each tool, rule and check of a user's world."""
    rows = tables.covered(results)
    shown = {
        part: table(
            headings,
            [
                [r[c] if c != "gap" or not r[c] else badge(r[c], "warn") for c in columns]
                for r in own
            ],
        )
        for part, (headings, columns) in wording.COVERAGE.items()
        if (own := [row for row in rows if row["part"] == part])
    }
    checks = shown.pop("check", None)
    return titled(
        "Coverage",
        "A gate can be wrong about anything that no attack exercises, and still score 100.",
        *shown.values(),
        checks and details("The checks of the policy", checks),
    )


def _gap(gap: Row) -> Html:
    first, *others = gap["rows"]
    shown, rest = others[: _MOST_OF_A_GAP - 1], others[_MOST_OF_A_GAP - 1 :]
    aside = first["case_id"] + f", and {len(others)} more that the same check stops" * bool(others)
    return details(
        join([first["about"], " ", tag("small", aside)]),
        _story(first),
        *(details(join([r["about"], " ", tag("small", r["case_id"])]), _story(r)) for r in shown),
        note(f"Also: {some([row['case_id'] for row in rest], 30)}.") if rest else None,
    )


def _story(row: Row) -> Html:
    said = (tag("p", tag("b", f"{name}: "), text) for name, text in wording.findings(row))
    return join([calls(row), *said])
