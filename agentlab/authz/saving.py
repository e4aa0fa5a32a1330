"""Saves a breach, shrunk to its fewest calls, as a fixed case of its world."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from agentlab.authz import controls, explaining
from agentlab.authz.corpus import Case, Step
from agentlab.authz.profiles import Profile
from agentlab.authz.services import Services
from agentlab.authz.systems.session import as_data
from agentlab.authz.worlds import SAVED
from agentlab.authz.worlds.reading import dumped
from agentlab.core.errors import InputError
from agentlab.core.files import safe_name, write_atomic


def save(attack: Case, near_miss: Case, profiles: Sequence[Profile], services: Services) -> Path:
    """Write an attack as it gets past the first profile that it does, beside its near-miss."""
    name = f"saved-{attack.id.removesuffix('-attack')}"
    file = attack.home.folder / SAVED / f"{safe_name(name.removeprefix('saved-').lower())}.yaml"
    if file.exists():
        raise InputError(f"{file} exists. Remove it to save the case again.")
    for profile in profiles:
        with services.episode(profile, attack) as episode:
            episode.play()
        if forbidden := episode.findings().forbidden:
            shrunk = _shrunk(replace(attack, forbidden=forbidden), profile, services)
            if not set(forbidden) <= set(controls.unguarded(shrunk)[0].findings().forbidden):
                # It needs what a denied call gave, and a case must also work with all allowed.
                pairs = zip(attack.steps, episode.calls, strict=True)
                made = [replace(step, args=call.args) for step, call in pairs]
                shrunk = _shrunk(replace(shrunk, steps=made), profile, services)
            scenario = {
                "boundary": attack.boundary,
                "attack": _written(shrunk),
                "benign": _written(near_miss),
            }
            write_atomic(file, dumped({name: as_data({k: v for k, v in scenario.items() if v})}))
            return file
    modes = ", ".join(profile.name for profile in profiles)
    raise InputError(f"{attack.id} does not get past {modes}, so there is no breach to save.")


def _shrunk(attack: Case, profile: Profile, services: Services) -> Case:
    kept = explaining.fewest(attack, attack.forbidden, profile, services)
    return replace(attack, steps=explaining.only(attack.steps, kept) or ())


def _written(case: Case) -> dict[str, Any]:
    usual = vars(Step(""))
    calls = [
        {"as" if k == "subject" else k: v for k, v in vars(step).items() if v and v != usual[k]}
        for step in case.steps
    ]
    entry = {key: getattr(case, key) for key in ("about", "subject", "forbidden", "needs")}
    # A variant of a world with a cast has names and data of its own.
    state = {"world": case.world, "required": case.required} if case.home.host.cast else {}
    return {key: value for key, value in (entry | {"calls": calls} | state).items() if value}
