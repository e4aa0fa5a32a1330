"""Horizons and costs in words, the same in a terminal and on a page."""

from __future__ import annotations

import math

from agentlab.report.formatting import Figures, number


def level_of(row: Figures) -> str:
    """Word a horizon.

    >>> level_of({"level": 3.52, "bound": None}), level_of({"level": 8.0, "bound": "at least"})
    ('3.5', 'at least 8')
    """
    is_bound = isinstance(row["bound"], str)
    return f"{row['bound']} {row['level']:g}" if is_bound else number(row["level"], ".1f")


def range_of(row: Figures, form: str = ".1f") -> str:
    """Word an interval, either end of which may be unknown.

    >>> range_of({"ci_low": 6.91, "ci_high": math.inf})
    '6.9 or more'
    """
    low, high = row["ci_low"], row["ci_high"]
    match math.isfinite(low), math.isfinite(high):
        case True, True:
            return f"{low:{form}} to {high:{form}}"
        case True, False:
            return f"{low:{form}} or more"
        case False, True:
            return f"{high:{form}} or less"
    return "" if math.isnan(low) else "the whole ladder"


def ratio_of(row: Figures) -> str:
    """Word a cost as a multiple of another."""
    return "" if math.isnan(row["ratio"]) else f"{row['ratio']:.2f}"
