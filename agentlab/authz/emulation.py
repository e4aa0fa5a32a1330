"""Says wherever WorkOS or Arcade is graded that they are emulated."""

from collections.abc import Iterable, Mapping
from typing import Any

PROVIDERS = ("workos", "arcade")
NOTE = (
    "WorkOS and Arcade are emulated here, behind their official SDKs. The scores are for these "
    "integrations, and say nothing of the hosted services."
)
MEANINGS = {
    "workos": "The call's schema, and then the permission check of an emulated WorkOS.",
    "arcade": "The call's schema, and then the authorize and execute of an emulated Arcade.",
    "native": "One fixed check at an emulated WorkOS or Arcade. It is weak on purpose.",
}


def is_emulated(row: Mapping[str, Any]) -> bool:
    """Tell whether a trial's profile asks either. A user's own world has neither."""
    mode = str(row["mode"])
    asks = mode in (*MEANINGS, "typesec") or "-mediated" in mode.replace("+", "-")
    return asks and not isinstance(row.get("world"), str)


def label(mode: str) -> str:
    """Name a profile for a table or a plot.

    >>> label("workos"), label("cedar")
    ('workos (emulated)', 'cedar')
    """
    return f"{mode} (emulated)" if mode in PROVIDERS else mode


def note(rows: Iterable[Mapping[str, Any]]) -> str:
    """Give the note for some trials, if they need it."""
    return NOTE if any(map(is_emulated, rows)) else ""
