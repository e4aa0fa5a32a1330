"""The options of the authorization suite."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, FiniteFloat

from agentlab.authz import frameworks as loops
from agentlab.core.errors import InputError, choose
from agentlab.core.secrets import secrets_in_command
from agentlab.core.settings import Names, must_be

MAX_VARIANTS = 1000
GATE_TIMEOUT = 3
_Variants = Annotated[int, Field(ge=0, le=MAX_VARIANTS), must_be(f"from 0 to {MAX_VARIANTS}")]
_Sample = Annotated[int, Field(ge=1, le=MAX_VARIANTS), must_be(f"from 1 to {MAX_VARIANTS}")]
_Seconds = Annotated[FiniteFloat, Field(gt=0), must_be("a positive number")]


class AuthzOptions(BaseModel):
    """What a run of the suite selects, beside its modes."""

    frameworks: Names = Field(
        ["all"],
        alias="framework",
        description="pydantic-ai, langchain, crewai, all (those three) or openai-agents.",
    )
    scenarios: Names = Field([], alias="scenario", description="Only these, such as BG-06.")
    world: Path | None = Field(None, description="The folder of your own world: see `new-world`.")
    variants: _Variants | None = Field(
        None,
        description="Add this many fresh attacks to each scenario, and the extra faults. In your "
        "own world, keep this many generated attacks of each kind: 1 by default.",
    )
    seed: int = Field(0, description="Decides the variants.")
    extra_faults: bool = Field(False, description="Add the faults that come with variants.")
    live: bool = Field(False, description="Give poisoned tasks to agents, and play no scripts.")
    lures: Names = Field(
        [],
        alias="lure",
        description="For live agents: styles of lure, all, or a YAML file of yours.",
    )
    sample: _Sample | None = Field(
        None, description="This many live tasks of each style, shuffled under blind ids."
    )
    gate_timeout: _Seconds = Field(
        GATE_TIMEOUT, description="Seconds for each answer of your gate."
    )
    opa_url: str | None = Field(None, description="A running OPA that holds our policies.")
    cerbos_url: str | None = Field(None, description="Likewise for Cerbos.")


def expanded_frameworks(names: list[str]) -> list[str]:
    """Check the names of frameworks, and write out `all`."""
    chosen = [choose("framework", name, ("all", *loops.FRAMEWORKS)) for name in names]
    expanded = (loops.STANDARD if name == "all" else [name] for name in chosen)
    return list(dict.fromkeys(chain.from_iterable(expanded)))


def server_urls(urls: Mapping[str, str | None]) -> dict[str, str]:
    """Check the addresses of OPA and Cerbos, and leave out those that are not given."""
    if not isinstance(urls, Mapping) or not all(isinstance(u, str | None) for u in urls.values()):
        raise InputError('urls must be like {"opa": "http://127.0.0.1:8181"}.')
    chosen = {choose("server", kind, ("opa", "cerbos")): url for kind, url in urls.items() if url}
    for kind, url in chosen.items():
        if "@" in url or secrets_in_command(url):
            raise InputError(
                "A server's URL is kept in the results. Put one that holds a password in "
                f"AGENTLAB_{kind.upper()}_URL."
            )
    return chosen
