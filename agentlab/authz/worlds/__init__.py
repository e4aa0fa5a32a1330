"""Loads a folder into a World. The shipped world is such a folder, and so is a user's."""

from __future__ import annotations

import functools
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agentlab.authz.enforcement.policy import Policy
from agentlab.authz.judge import Auditor
from agentlab.authz.worlds.cases_file import CaseReader
from agentlab.authz.worlds.declared_host import DeclaredHost
from agentlab.authz.worlds.hosts import CivicHost, Host
from agentlab.authz.worlds.policy_file import read_policy
from agentlab.authz.worlds.reading import Json, Place, read
from agentlab.core.errors import InputError
from agentlab.core.files import digest_of, misnamed
from agentlab.core.paths import bundled

SAVED = "saved"
_YAML = ("world", "tools", "policy", "scenarios", "faults", "variants", "lures")


@dataclass(frozen=True, eq=False, repr=False)
class World:
    """Identities, resources, tools, a policy, tasks, and the effects that are forbidden.

    Attributes:
        host: The code behind them.
        scenarios: Each has a benign task, and may have an attack and words for a live agent.
        saved: Scenarios that were saved from a breach. They have no blanks.
        faults: The `standard` ones and the `extra` ones.
        variants: Written techniques for each scenario.
    """

    folder: Path
    host: Host
    policy: Policy
    scenarios: Json
    saved: Json
    faults: Json
    variants: Json

    @functools.cached_property
    def is_shipped(self) -> bool:
        """Whether it is agentlab's own."""
        return self.folder == shipped_folder()

    @functools.cached_property
    def auditor(self) -> Auditor:
        """Checks receipts against its policy."""
        return Auditor(self.policy.source)

    @functools.cached_property
    def shared(self) -> tuple[Any, ...]:
        """What every case's digest covers, beside the case."""
        code = [digest_of(*self.host.code.values())] if self.host.code else []
        return self.policy.digest, self.host.registry.entries, *code

    def files(self) -> list[Path]:
        """List what it was read from."""
        own = [*(self.folder / f"{name}.yaml" for name in _YAML), self.folder / SAVED]
        return [path for path in (*own, *self.host.code) if path.exists()]

    def __repr__(self) -> str:
        return f"<World {self.host.name} in {self.folder}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return load, (None if self.is_shipped else self.folder,)


def shipped_folder() -> Path:
    """Locate the shipped world."""
    return bundled("data") / "authz"


def load(folder: str | Path | None = None) -> World:
    """Read and check a world. With no folder, give the shipped one."""
    path = Path(os.path.abspath(os.path.expanduser(folder or shipped_folder())))
    return _shipped() if path == shipped_folder() else _read(path)


@functools.cache
def _shipped() -> World:
    return _read(shipped_folder())


def _read(folder: Path) -> World:
    file = folder / "world.yaml"
    if not (os.path.isfile(file) or misnamed(file)):
        hint = "Name the folder that holds it." if folder.name == file.name else ""
        raise InputError(
            f"There is no {file}. {hint or 'Make a world with: agentlab new-world DIR'}"
        )
    content = read(file)
    host = (CivicHost if content.get("host") == "civic" else DeclaredHost)(file, content)
    try:
        return _with_cases(folder, host)
    except BaseException:
        host.close()
        raise


def _with_cases(folder: Path, host: Host) -> World:
    policy, reader = read_policy(folder / "policy.yaml", host.registry), CaseReader(host)
    for name, identity in host.start.get("identities", {}).items():
        place = Place(folder / "world.yaml") / "identities" / name / "role"
        place.among("role of policy.yaml", identity["role"], policy.source["roles"])
    for name, event in getattr(host, "events", {}).items():
        match event:
            case {"set": ["identity", _, {"role": role}]}:
                place = Place(folder / "world.yaml") / "events" / name
                place.among("role of policy.yaml", role, policy.source["roles"])
    if not (scenarios := reader.scenarios(folder / "scenarios.yaml")):
        raise Place(folder / "scenarios.yaml").error("it has no scenario.")
    saved: Json = {}
    for file in sorted((folder / SAVED).glob("[!.]*.yaml")):
        for name, scenario in reader.scenarios(file).items():
            if name in scenarios or name in saved:
                raise scenario["place"].error("another scenario has that name.")
            saved[name] = scenario
    faults = reader.faults(folder / "faults.yaml")
    variants = reader.variants(folder / "variants.yaml", scenarios)
    return World(folder, host, policy, scenarios, saved, faults, variants)
