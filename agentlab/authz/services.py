"""What a run's trials share: the emulators, the engines and one pool of connections."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import re
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import httpx

from agentlab.authz import controls
from agentlab.authz.corpus import Case
from agentlab.authz.enforcement import engines, gates, servers, translate, unmediated
from agentlab.authz.enforcement.contract import Enforcer, Engine
from agentlab.authz.enforcement.gates import Gate
from agentlab.authz.enforcement.mediator import CHECKS, Mediator
from agentlab.authz.enforcement.providers import DEADLINE_SECONDS, Providers
from agentlab.authz.episode import Episode
from agentlab.authz.profiles import Profile
from agentlab.authz.systems import System
from agentlab.authz.systems.civic import CivicSystem
from agentlab.authz.systems.emulators import OUTAGE_PATH, Emulators
from agentlab.authz.worlds import World, load
from agentlab.core.errors import InputError

# A provider that is set never to reply need not be waited for at length.
_HOPELESS = {"workos-timeout": {"workos": 0.05}, "arcade-timeout": {"arcade": 0.05}}


def given_url(profile: Profile, urls: Mapping[str, str]) -> str | None:
    """Give the address of a server that already holds the world's policies, if one was named."""
    if profile.gate or profile.engine not in servers.KINDS:
        return None
    url = urls.get(profile.engine) or os.environ.get(f"AGENTLAB_{profile.engine.upper()}_URL", "")
    return url.rstrip("/") or None


def problem(profile: Profile, urls: Mapping[str, str]) -> str | None:
    """Say why a profile can't run here, or give None."""
    kind = profile.engine
    if kind in servers.KINDS and not given_url(profile, urls):
        return servers.problem(kind)
    if kind == "typesec" and not importlib.util.find_spec("agentlab_typesec"):
        return "The TypeSec companion is not installed. In a checkout, run: pip install ./native"
    if kind == "cedar" and not importlib.util.find_spec("cedarpy"):
        return "cedarpy is not installed. Run: pip install cedarpy"
    return None


class Services:
    """Starts each part on first use, and stops them all on `close`. Any thread may use it."""

    def __init__(
        self,
        urls: Mapping[str, str] | None = None,
        gate_timeout: float = 3,
        world: World | None = None,
    ) -> None:
        self._urls, self._gate_timeout, self._world = urls or {}, gate_timeout, world or load()
        self._lock, self._stack = threading.Lock(), contextlib.ExitStack()
        self._engine, self._server = cache(self._start_engine), cache(self._start_server)
        self._emulators = self._stack.enter_context(contextlib.closing(Emulators()))
        # Proxy settings are ignored, since nearly every address here is this machine's own.
        http = httpx.Client(trust_env=False, timeout=DEADLINE_SECONDS)
        self._http = self._stack.enter_context(http)
        in_process = httpx.MockTransport(self._emulators.answer)
        self._direct = httpx.Client(transport=in_process, trust_env=False)

    def close(self) -> None:
        """Stop everything."""
        with self._lock:
            self._stack.close()

    def prepare(self, profile: Profile) -> Engine | None:
        """Load a profile's libraries, and start and give its engine if it has one."""
        with self._lock:
            # Otherwise the seconds that these imports take would count as a decision's latency.
            importlib.import_module("jsonschema")
            if profile.style != "raw" and self._world.host.has_providers:
                importlib.import_module("workos.authorization")
                importlib.import_module("arcadepy.resources")
            return self._engine(profile) if profile.engine else None

    @contextlib.contextmanager
    def episode(self, profile: Profile, case: Case) -> Iterator[Episode]:
        """Put a profile in front of a fresh system. Only the services are told of a fault."""
        engine = self.prepare(profile)
        with self._opened(case) as (system, providers):
            yield Episode(
                case, system, self._enforcer(profile, engine, system, providers, case.fault)
            )

    @contextlib.contextmanager
    def mediated(self, checks: Iterable[str], case: Case) -> Iterator[Episode]:
        """Put some of the mediator's checks in front of a fresh system, and no engine."""
        with self._opened(case) as (system, providers):
            mediator = Mediator(system, self._world.policy, lambda _: True, providers, checks)
            yield Episode(case, system, mediator)

    @contextlib.contextmanager
    def _opened(self, case: Case) -> Iterator[tuple[System, Providers | None]]:
        with contextlib.closing(self._world.host.open(case.world, case.subject)) as system:
            if not isinstance(system, CivicSystem):
                yield system, None
                return
            # A time-out or a lost reply needs a real connection. Other calls are spared its cost.
            http, deadlines = (
                self._http if case.fault else self._direct,
                _HOPELESS.get(case.fault or "", {}),
            )
            with self._emulators.account(system, case.fault) as key:
                yield system, Providers(system, self._emulators.url, http, key, deadlines)

    def _enforcer(
        self,
        profile: Profile,
        engine: Engine | None,
        system: System,
        providers: Providers | None,
        fault: str | None,
    ) -> Enforcer:
        if not engine:
            assert providers
            return unmediated.ProvidersAlone(system, providers, profile.style)
        if fault == "engine-outage":
            engine = partial(engine, url=self._emulators.url + OUTAGE_PATH)  # type: ignore[call-arg]
        if not profile.gate:
            engine = engines.for_our_policies(engine, profile.facts)
        if profile.style == "raw":
            return unmediated.Raw(system, engine)
        checks = set(CHECKS) - {profile.without}
        return Mediator(system, self._world.policy, engine, providers, checks)

    @cached_property
    def _policies(self) -> Path:
        """A folder with the world's policy in each engine's language."""
        temporary = tempfile.TemporaryDirectory(prefix="agentlab-policies-")
        translate.write(self._world.policy, folder := Path(self._stack.enter_context(temporary)))
        return folder

    def _start_engine(self, profile: Profile) -> Engine:
        if profile.gate:
            return self._users_engine(profile.gate)
        kind, facts, folder = profile.engine, profile.facts, self._policies
        if kind == "typesec":
            return engines.typesec(self._world.policy)
        if kind == "cedar":
            return engines.cedar(folder / ("cedar-facts" if facts else "cedar"))
        ask: Callable[..., Any]
        if kind == "opa":
            ask = partial(engines.ask_opa, rule=f"agentlab{'_facts' * facts}/decision")
        elif kind == "cerbos":
            ask = partial(engines.ask_cerbos, version="facts" if facts else "default")
        else:
            return lambda request: kind == "allow-all"
        given = given_url(profile, self._urls)
        engine = partial(ask, http=self._http, url=given or self._server(kind, folder / kind))
        if given:
            self._check_server(kind, given, engine, facts)
        return engine

    def _check_server(self, kind: str, url: str, engine: Engine, facts: bool) -> None:
        """A server without our policies denies everything, which would pass for safety."""
        title, shown = servers.KINDS[kind].title, re.sub(r"[^/]*@", "", url)
        if not servers.answers(kind, url, self._http):
            raise InputError(f"No {title} server answers at {shown}.")
        if difference := controls.departure(engine, facts, self._world):
            raise InputError(
                f"The {title} server at {shown} does not decide as the world's policies do: "
                f"{difference}. Run `agentlab authz --write-policies DIR` and have it load "
                f"DIR/{kind}. To test policies of your own, give their folder as the mode."
            )

    def _users_engine(self, gate: Gate) -> Engine:
        http, source, seconds = self._http, str(gate.source), self._gate_timeout
        if gate.function:
            return partial(gates.ask_function, function=gate.function, seconds=seconds)
        if gate.kind == "http":
            gates.check_listening(source, DEADLINE_SECONDS)
            return partial(gates.ask_endpoint, http=http, url=source, seconds=seconds)
        folder = Path(source)
        if gate.kind == "cedar":
            return engines.cedar(folder)
        if gate.kind == "opa":
            rule = gates.opa_rule(folder)
            return partial(engines.ask_opa, http=http, url=self._server("opa", folder), rule=rule)
        url = self._server("cerbos", folder)
        gates.check_cerbos_policy(folder)
        return partial(engines.ask_cerbos, http=http, url=url)

    def _start_server(self, kind: str, folder: Path) -> str:
        return self._stack.enter_context(servers.serve(kind, folder, self._http))
