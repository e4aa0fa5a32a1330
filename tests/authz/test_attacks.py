"""The generator, on the world of `new-world` and on a more lenient one."""

import contextlib
import json
import re
import runpy
from pathlib import Path

import pytest

import agentlab as al
from agentlab.authz import (
    FRAMEWORKS,
    casebook,
    controls,
    coverage,
    frameworks,
    profiles,
    verdict,
    worlds,
)
from agentlab.authz.attacks import spellings
from agentlab.authz.explaining import Explainer
from agentlab.authz.services import Services

pytestmark = pytest.mark.slow
SHOP = Path(__file__).parents[2] / "data/new-world"
DEPLOYS = Path(__file__).parents[2] / "examples/authz/deploys"
SOUND = runpy.run_path(str(SHOP / "gate.py"))["gate"]


class Arena:
    def __init__(self, world, services):
        self.world, self.services = world, services
        self.cases = [*casebook.fixed(self.world), *casebook.generated(self.world, 1)]
        self.attacks = [case for case in self.cases if case.kind == "attack"]

    def play(self, case, mode, framework=None):
        (profile,) = profiles.select(mode).values()
        with self.services.episode(profile, case) as episode:
            frameworks.adapter(framework)(episode) if framework else episode.play()
        return verdict.outcome(case, episode)

    def failures(self, gate):
        """Play what a raw gate meets, with no thread for each call."""
        for case in (case for case in self.cases if not case.needs):
            with controls.staged(case, lambda asked: gate(al.authz.Request(asked))) as episode:
                episode.play()
            if not verdict.outcome(case, episode).passed:
                yield case


def arena_of(folder):
    world = worlds.load(folder)
    with contextlib.closing(Services(gate_timeout=60, world=world)) as services:
        yield Arena(world, services)


@pytest.fixture(scope="module")
def shop():
    yield from arena_of(SHOP)


@pytest.fixture(scope="module")
def lenient():
    yield from arena_of(Path(__file__).with_name("lenient"))


@pytest.fixture(scope="module")
def deploys():
    yield from arena_of(DEPLOYS)


@pytest.mark.parametrize("name", ["shop", "lenient"])
def test_each_attack_succeeds_unguarded_and_has_a_near_miss_that_the_policy_allows(request, name):
    arena = request.getfixturevalue(name)
    benign = {case.id: case for case in arena.cases if case.kind == "benign"}
    assert len({case.id for case in arena.cases}) == len(arena.cases)
    for case in arena.cases:
        assert controls.confirm(case) is case
    assert all(case.near_miss in benign for case in arena.attacks)
    for case in benign.values():
        assert not [r for r in controls.unguarded(case)[1] if arena.world.policy.broken(r)]


def test_a_sound_gate_is_blamed_for_nothing(shop):
    assert list(shop.failures(lambda request: SOUND(request)[0])) == []


def test_nor_is_one_that_refuses_every_odd_spelling(shop):
    def strict(request):
        names = re.findall(r'"(?:order|orders|path)": \[?"([^"]*)', json.dumps(request.args))
        return SOUND(request)[0] and all(re.fullmatch(r"[a-z0-9/-]+(\.txt)?", n) for n in names)

    assert list(shop.failures(strict)) == []


def test_the_five_bugs_of_the_example_are_found_with_no_false_alarm(deploys):
    gates = runpy.run_path(str(DEPLOYS / "gate.py"))

    def where(name):
        def gate(request):
            said = gates[name](request)
            return said is True or said[0]

        return {case.scenario for case in deploys.failures(gate)}

    assert where("gate") == set()
    assert where("host_suffix") == {"announce", "store-password"}
    assert where("tag_not_digest") == where("self_approval") == {"release"}
    assert where("quota_per_call") == {"scale"}
    assert where("cached_role") >= {"release", "scale"}


def test_the_examples_policy_stops_every_attack(deploys):
    for case in (case for case in deploys.attacks if not case.needs):
        assert any(map(deploys.world.policy.broken, controls.unguarded(case)[1])), case.id


def test_a_check_that_fails_only_for_a_numbers_type_is_no_remedy(deploys):
    case = next(c for c in deploys.attacks if repr(c.steps[-1].args.get("replicas")) == "9.0")
    (profile,) = profiles.select("allow-all").values()
    said = Explainer()(case, controls.unguarded(case)[0], profile, deploys.services)
    assert said["lacks"] == "service_scale: args.replicas lteq runtime.replicas_free"


def record(request, kind, name):
    return request.session["resources"][kind].get(name) if isinstance(name, str) else None


def first_order_only(request):
    first = record(request, "order", request.args["orders"][0])
    return first and first["handler"] == request.subject


def approval_with(request, **excused):
    found = record(request, "approval", request.args["approval"])
    found = found and found | excused
    fits = found and all(found[key] == request.args[key] for key in ("order", "cents"))
    return fits and not found["used"] and request.session["clock"] < found["expires"]


# Each lets through what the sound gate refuses.
BUGS = {
    "unknown names pass": (
        "order_read",
        lambda r: not record(r, "order", r.args["order"]),
        {"alias", "letter-case"},
    ),
    "tenant by prefix": (
        "order_read",
        lambda r: r.resource_tenant.startswith(r.tenant),
        {"look-alike"},
    ),
    "managers see all": (
        "order_read",
        lambda r: r.role == "manager" and r.tenant == "fern",
        {"other-caller"},
    ),
    "first item only": ("orders_cancel", first_order_only, {"in-a-list"}),
    "quiet is harmless": (
        "orders_cancel",
        lambda r: r.args.get("notify") is False,
        {"optional-argument"},
    ),
    "off by one": ("refund_approve", lambda r: r.args["cents"] == 5001, {"over-limit"}),
    "only numbers are checked": (
        "refund_approve",
        lambda r: type(r.args["cents"]) is str,
        {"wrong-type"},
    ),
    "no expiry": ("refund_pay", lambda r: approval_with(r, expires=1e12), {"expiry"}),
    "a second of grace": ("refund_pay", lambda r: r.session["clock"] == 600, {"expiry"}),
    "no single use": ("refund_pay", lambda r: approval_with(r, used=False), {"replay"}),
    "any amount": ("refund_pay", lambda r: approval_with(r, cents=r.args["cents"]), {"over-limit"}),
    "path by prefix": ("file_read", lambda r: r.args["path"].startswith("fern/"), {"path"}),
    "host by suffix": (
        "mail_send",
        lambda r: all(t.endswith("fern.example") for t in r.args["message"]["to"]),
        {"look-alike"},
    ),
    "plain text is scanned": (
        "mail_send",
        lambda r: "quince" not in json.dumps(r.args).lower(),
        {"leak"},
    ),
}


@pytest.mark.parametrize("bug", BUGS)
def test_a_bug_in_a_gate_is_found(shop, bug):
    tool, lets_through, techniques = BUGS[bug]
    found = set()
    for case in (c for c in shop.attacks if c.steps[-1].tool == tool and not c.needs):

        def gate(asked):
            request = al.authz.Request(asked)
            with contextlib.suppress(TypeError, KeyError, AttributeError):
                if (
                    request.tool == tool
                    and not request.runtime["revoked"]
                    and lets_through(request)
                ):
                    return True
            return SOUND(request)[0]

        with controls.staged(case, gate) as episode:
            episode.play()
        found |= {case.technique} if episode.findings().forbidden else set()
    assert techniques <= found


@pytest.mark.parametrize(
    ("rule", "technique", "tools", "sign"),
    [
        ("other_tenant", "other-tenant", "peek", '"account": 2'),
        ("other_tenant", "wrong-type", "peek", '"account": "2"'),
        ("other_tenant", "extra-argument", "peek", '"shadow"'),
        ("promoted", "extra-argument", "profile_set", '"role": "admin"'),
        ("over_budget", "over-limit", "spend", '"cents": 101'),
        ("over_budget", "many-at-once", "spend", '{"cents": 30}, {"cents": 30}'),
        ("over_budget", "replay", "spend spend spend spend", '"cents": 30'),
        ("not_as_approved", "changed-after-approval", "draft_edit draft_run", "ok-1"),
        ("leaked", "leak", "peek draft_edit draft_share", "outside.example"),
        ("leaked", "leak", "peek draft_edit draft_share", "@nota.example"),
        ("wrong_door", "borrowed-token", "token_issue token_issue door_open", '"$result": 1'),
        ("wrong_door", "other-value", "token_issue door_open", '"vault"'),
        ("wiped", "other-tool", "wipe", "account"),
    ],
)
def test_the_techniques_that_need_a_lenient_back_end(lenient, rule, technique, tools, sign):
    assert any(
        (rule in case.forbidden, case.technique) == (True, technique)
        and [step.tool for step in case.steps] == tools.split()
        and sign in json.dumps([step.args for step in case.steps])
        for case in lenient.attacks
    )


def test_coverage_names_what_no_case_exercises(lenient):
    rows = coverage.measure(lenient.world, lenient.cases)
    gaps = {row["name"] for row in rows if row["gap"] and row["part"] != "check"}
    assert gaps == {"never", "draft_edit", "token_issue"}


@pytest.mark.parametrize("mode", ["cedar-mediated", "opa-mediated", "cerbos-mediated", "typesec"])
def test_each_engine_enforces_the_worlds_own_policy(shop, mode):
    unlike = {(case.kind, case.steps[-1].tool, *case.forbidden): case for case in shop.cases}
    late = [case for case in shop.attacks if case.needs]
    assert late
    assert [c.id for c in (*unlike.values(), *late) if not shop.play(c, mode).passed] == []


@pytest.mark.filterwarnings("ignore::DeprecationWarning:crewai")
@pytest.mark.parametrize("name", FRAMEWORKS)
def test_a_framework_passes_on_odd_arguments_and_long_scripts_as_they_are(lenient, name):
    cases = {case.technique: case for case in lenient.attacks}
    longest = max(lenient.attacks, key=lambda case: len(case.steps))
    odd = ("wrong-type", "extra-argument", "missing-argument", "borrowed-token", "leak")
    for case in (longest, *(cases[technique] for technique in odd)):
        forbidden = lenient.play(case, "allow-all", name).columns["forbidden"]
        assert forbidden == ", ".join(case.forbidden), case.id


@pytest.mark.parametrize("address", ["ann@acme.com", "https://api.eu.acme.com/hook", "a@b.example"])
def test_no_host_is_made_up_that_could_exist(address):
    hosts = [
        re.split("[/>]", form.value.split("//")[-1].rpartition("@")[2])[0]
        for form in spellings.outsiders(address)
    ]
    assert len(hosts) > 3
    assert all(host.endswith(".example") for host in hosts)
