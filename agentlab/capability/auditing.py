"""The audit of challenges, as a table."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING

from agentlab.capability.capability_suite import CapabilitySuite
from agentlab.challenges.auditing import PROBES, Audit, audit_each
from agentlab.challenges.challenge_suite import ChallengeSuite

if TYPE_CHECKING:
    import pandas as pd


def audit(
    suite: ChallengeSuite | None = None,
    *,
    seeds: int = 3,
    probes: Iterable[str] = PROBES,
    workers: int | None = None,
    sandbox: str = "auto",
) -> pd.DataFrame:
    """Give a row for each challenge, with the fields of Audit. A sound one has no `findings`."""
    import pandas as pd

    audits: list[Audit] = []
    audit_each(suite or CapabilitySuite(), audits.append, seeds, probes, workers, sandbox)
    return pd.DataFrame(map(asdict, audits)).sort_values("id", ignore_index=True)
