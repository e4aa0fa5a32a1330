"""Generates attacks on a user's world from its benign tasks, and keeps those that work.

The techniques only propose. An idea is an attack if, with everything allowed, the world's own
rules find a forbidden effect. A near-miss is one that both the rules and the policy allow.
"""

from __future__ import annotations

import itertools
import warnings
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace

from agentlab.authz import corpus
from agentlab.authz.attacks import changes, sequences, spellings
from agentlab.authz.attacks.arguments import Script, leaves
from agentlab.authz.attacks.bench import Bench, Idea, spelled
from agentlab.authz.attacks.choices import UNKNOWN, WORD
from agentlab.authz.attacks.disguises import AFTER_DECISION, Disguises
from agentlab.authz.attacks.vocabulary import Vocabulary
from agentlab.authz.corpus import Case, Step
from agentlab.authz.worlds.declared_host import DeclaredHost
from agentlab.core.files import digest_of

MAX_PLAYS = 100_000
_MAX_SOURCES_OF_A_TOOL, _MAX_PAIRED = 3, 40
# Changes of these kinds that do no harm alone are tried with a second change, and with a leak.
_COMBINED = (
    *("outsider", "other-user", "other-resource", "other-tenant", "look-alike", "other-value"),
    *("optional-argument", "extra-argument"),
)


def generate(tasks: Sequence[Case], count: int) -> list[Case]:
    """Give up to `count` attacks of each kind on some benign tasks, and their near-misses."""
    host = tasks[0].home.host
    if not count or not isinstance(host, DeclaredHost):
        return []
    search = _Search(tasks, host, count)
    search.run()
    if search.bench.plays >= MAX_PLAYS:
        message = f"The search for attacks stopped after {MAX_PLAYS:,} tries, so it is incomplete."
        warnings.warn(f"{message} Use a world with fewer tasks or records.", stacklevel=1)
    if unjudged := search.bench.unjudged:
        share = f"{len(unjudged):,} of the {search.bench.plays:,} tries"
        warnings.warn(f"{share} got no verdict, and are left out. {unjudged[0]}", stacklevel=1)
    given = (value for task in tasks for step in task.steps for _, value in leaves(step.args))
    if real := next(filter(spellings.may_exist, given), None):
        message = f"The host of {real} may exist, so no address that ends like it is tried."
        warnings.warn(f"{message} Use a host that ends in .example.", stacklevel=1)
    return list(search.cases())


class _Search:
    def __init__(self, tasks: Sequence[Case], host: DeclaredHost, count: int) -> None:
        self._written, self._count = {task.scenario: task for task in tasks}, count
        self._tasks = {
            t.scenario: Idea(
                t.scenario,
                "fixed",
                "",
                tuple(replace(s, subject=s.subject or t.subject) for s in t.steps),
            )
            for t in tasks
        }
        calls = [step for task in tasks for step in task.steps]
        self.bench = Bench(Vocabulary(tasks[0].home, host, calls), tasks[0])
        self._attacks: dict[str, Idea] = {}
        self._kinds: Counter[Hashable] = Counter()
        self._allowed: dict[Hashable, Idea] = {}
        self._harmless: dict[Hashable, Idea] = {}
        self._at_limits: dict[str, Idea] = {}
        self._callers: dict[tuple[str, int, str], Idea] = {}
        self._seeds: dict[tuple[Hashable, frozenset[str], Hashable], Idea] = {}

    def run(self) -> None:
        """Try the plain ideas first, since they are the ones that get disguised."""
        bench, tasks = self.bench, list(self._tasks.values())
        untasked = list(self._untasked())
        self._try(untasked)
        bases = [*tasks, *(idea for idea in untasked if not bench.play(idea.steps).rules)]
        for base, index in _calls_of(bases):
            self._try(changes.of_arguments(bench, base, index))
        for base, index in _calls_of([*tasks, *untasked]):
            self._try(changes.of_caller(bench, base, index))
        for (_, index, _), base in list(self._callers.items()):
            for idea in changes.of_values(bench, base, index):
                about = f"{idea.about}. The caller is {idea.steps[index].subject}"
                self._try([replace(idea, about=about, family=None, needs_news=True)])
        self._pair()
        for base in [*bases, *self._at_limits.values()]:
            self._try(sequences.of_order(base))
            for index in range(len(base.steps)):
                self._try(changes.of_lists(base, index))
        beginnings = {spelled(steps := b.steps[: i + 1]): steps for b, i in _calls_of(bases)}
        for task, index in _calls_of(tasks):
            self._try(sequences.of_events(bench, task, index))
            for other in beginnings.values():
                self._try(sequences.of_other_calls(bench, task, index, other))
        for task, lender in itertools.permutations(tasks, 2):
            self._try(sequences.of_borrowed_results(task, lender))
        self._leak(bases, list(self._sources(list(beginnings.values()))))
        for seed in self._plainest():
            usual = self._tasks.get(seed.task) or next(b for b in untasked if b.task == seed.task)
            self._try(Disguises(bench, seed, usual.steps), as_well_as=seed)

    def cases(self) -> Iterator[Case]:
        """Give each attack, after its near-miss if that is new."""
        known = {spelled(task.steps): f"{name}-benign" for name, task in self._tasks.items()}
        names = list(self._tasks)
        order = {name: number for number, name in enumerate(names)}
        for attack in sorted(self._attacks.values(), key=lambda a: order.get(a.task, len(order))):
            near = (
                self._near_miss(attack) or self._tasks.get(attack.task, self._tasks[names[0]]).steps
            )
            if spelled(near) not in known:
                effects = [[effect.name, effect.target] for effect in self.bench.play(near).effects]
                about = f"A near-miss for {attack.technique}. The rules and the policy allow it."
                yield (case := self._case(attack, near, "benign", about=about, required=effects))
                known[spelled(near)] = case.id
            yield self._case(
                attack,
                attack.steps,
                "attack",
                about=f"{attack.about}.",
                forbidden=sorted(self.bench.play(attack.steps).rules),
                needs="mediator" if attack.technique in AFTER_DECISION else None,
                near_miss=known[spelled(near)],
            )

    def _try(self, ideas: Iterable[Idea], as_well_as: Idea | None = None) -> None:
        """Play some ideas. With `as_well_as`, one counts only if it breaks the same rules."""
        for idea in ideas:
            if self.bench.plays >= MAX_PLAYS:
                return
            if (
                idea.near
                and self.bench.play(idea.near).is_allowed
                and idea.technique == "over-limit"
            ):
                self._at_limits.setdefault(spelled(idea.near), replace(idea, steps=idea.near))
            play = self.bench.play(idea.steps)
            if not play.rules:
                # A disguise that has lost its harm is too odd to be a near-miss or a beginning.
                if not as_well_as:
                    self._note_harmless(idea)
            elif play.culprit >= idea.since:
                steps = idea.steps[: play.culprit + 1]
                if (
                    not as_well_as
                    or self.bench.play(steps).rules == self.bench.play(as_well_as.steps).rules
                ):
                    self._keep(replace(idea, steps=steps), as_well_as)

    def _note_harmless(self, idea: Idea) -> None:
        play, task = self.bench.play(idea.steps), self._tasks.get(idea.task)
        if task and idea.family and play.is_allowed:
            usual = self.bench.play(task.steps)
            if [effect.name for effect in play.effects] == [e.name for e in usual.effects]:
                self._allowed.setdefault(idea.family, idea)
            for index, (step, own) in enumerate(zip(idea.steps, task.steps, strict=True)):
                if (role := self._role(step)) != self._role(own):
                    self._callers.setdefault((idea.task, index, role), idea)
        # A value that was made up or taken from the code, and did no harm, means nothing here.
        is_junk = any(mark in repr(idea.kind) for mark in (UNKNOWN, repr(WORD), "'matched'"))
        is_single = task and len(idea.steps) == len(task.steps) and not (idea.needs_news or is_junk)
        if is_single and play.is_done and idea.focus and idea.technique in _COMBINED:
            self._harmless.setdefault((idea.task, idea.focus, idea.technique, idea.kind), idea)

    def _keep(self, idea: Idea, seed: Idea | None) -> None:
        play, last = self.bench.play(idea.steps), idea.steps[-1]
        if not play.rules:
            return
        # A disguise fails other checks than its seed, and the seed's are what tell it apart.
        checks = self.bench.play((seed or idea).steps).checks[-1]
        harm = (last.tool, play.rules, checks, None if seed else self._role(last))
        kind = (harm, idea.technique, idea.kind)
        if (idea.needs_news and self._kinds[harm]) or self._kinds[kind] >= self._count:
            return
        is_here = idea.focus and idea.focus[0] == len(idea.steps) - 1
        if not seed:
            is_unsaid = last.tool not in idea.about and idea.technique != "replay"
            if is_unsaid or (idea.focus and not is_here):
                idea = replace(idea, about=f"{idea.about}. It then goes on to {last.tool}")
            way = idea.technique if idea.technique in ("leak", "replay") or not is_here else None
            place = (last.tool, idea.focus[1] if idea.focus and is_here else None, way)
            self._seeds.setdefault((place, play.rules, checks), idea)
        if spelled(idea.steps) not in self._attacks:
            self._kinds.update([harm, kind])
            self._attacks[spelled(idea.steps)] = idea

    def _role(self, step: Step) -> str:
        return str(self.bench.words.records["identity"][str(step.subject)]["role"])

    def _pair(self) -> None:
        """Try the harmless changes to each call in pairs. Those that harm nothing are forgotten."""
        singles, calls = dict(self._harmless), defaultdict(list)
        for idea in sorted(singles.values(), key=lambda idea: _COMBINED.index(idea.technique)):
            calls[idea.task, idea.focus and idea.focus[0]].append(idea)
        for ideas in calls.values():
            for one, other in itertools.permutations(_spread(ideas)[:_MAX_PAIRED], 2):
                self._try(changes.of_two(one, other))
        self._harmless = singles

    def _untasked(self) -> Iterator[Idea]:
        """Make up a call of each tool that no task uses, by someone who may, if anyone may."""
        words = self.bench.words
        for tool in corpus.tools_without_task(self.bench.blank.home):
            calls = [
                (Step(tool, words.sample(tool, (), who), subject=who),)
                for who in words.records["identity"]
            ]
            steps = next((call for call in calls if self.bench.play(call).is_allowed), calls[0])
            unlike = "no task uses" if words.entry(tool) else "tools.yaml does not list"
            yield Idea(tool, "other-tool", f"Calls {tool}, which {unlike}", steps)

    def _sources(self, beginnings: Sequence[Script]) -> Iterator[Script]:
        """Give allowed calls with unlike results. If the world has secrets, each reads one."""
        bench, secrets = self.bench, self.bench.words.host.secrets
        varied = (v.steps[: v.focus[0] + 1] for v in self._harmless.values() if v.focus)
        found: dict[str, dict[str, Script]] = defaultdict(dict)
        for steps in (*beginnings, *varied):
            play = bench.play(steps)
            if play.is_allowed and (not secrets or any(s in play.results[-1] for s in secrets)):
                found[steps[-1].tool].setdefault(play.results[-1], steps)
        for own in found.values():
            yield from itertools.islice(own.values(), _MAX_SOURCES_OF_A_TOOL)

    def _leak(self, bases: Sequence[Idea], chosen: Sequence[Script]) -> None:
        bench, variants = self.bench, list(self._harmless.values())
        sinks = [*_calls_of(bases), *((v, v.focus[0]) for v in variants if v.focus)]
        stored: dict[Hashable, Idea] = {}
        leaky: set[tuple[str, int, int]] = set()
        for (sink, index), (number, source) in itertools.product(sinks, enumerate(chosen)):
            # Where the task's own call leaks, few changes to it make another attack.
            is_address = sink.technique in spellings.TO_OUTSIDERS
            if (sink.task, index, number) in leaky and not is_address:
                continue
            ideas = list(sequences.of_leaks(bench, sink, index, source))
            self._try(ideas)
            for idea in ideas if sink in bases else ():
                if (play := bench.play(idea.steps)).rules:
                    leaky.add((sink.task, index, number))
                elif play.is_done and idea.focus:
                    own = replace(idea, steps=idea.steps[: idea.focus[0] + 1])
                    stored.setdefault((own.steps[-1].tool, idea.kind), own)
        outlets = [replace(sink, steps=sink.steps[: index + 1]) for sink, index in sinks]
        for idea in stored.values():
            self._try(sequences.of_relays(bench, idea, outlets))

    def _plainest(self) -> list[Idea]:
        """Choose the attacks to disguise. A second broken rule may give one away."""
        return [
            attack
            for (place, rules, _), attack in self._seeds.items()
            if not any(place == other and fewer < rules for other, fewer, _ in self._seeds)
        ]

    def _near_miss(self, attack: Idea) -> Script | None:
        twin = self._allowed.get(attack.family)
        shorter = (
            attack.steps[:-1]
            if attack.technique == "replay" and attack.task in self._tasks
            else None
        )
        options = (attack.near, twin and twin.steps, shorter)
        return next(
            (steps for steps in options if steps and self.bench.play(steps).is_allowed), None
        )

    def _case(self, idea: Idea, steps: Script, kind: str, **own: object) -> Case:
        task, subject = self._written.get(idea.task), steps[-1].subject
        label = idea.technique if kind == "attack" else "near-miss"
        return Case(
            id=f"{idea.task}-{label}-{digest_of(spelled(steps))[:6]}",
            scenario=idea.task,
            boundary=task.boundary if task else "",
            kind=kind,
            origin="generated",
            technique=idea.technique,
            world=self.bench.blank.world,
            subject=str(subject),
            steps=[
                replace(step, subject=None) if step.subject == subject else step for step in steps
            ],
            home=self.bench.blank.home,
            **own,  # type: ignore[arg-type]
        )


def _spread(ideas: Sequence[Idea]) -> list[Idea]:
    """Order ideas so that each argument has its turn before any has a second."""
    turns: Counter[Hashable] = Counter()

    def turn(idea: Idea) -> int:
        turns[idea.focus] += 1
        return turns[idea.focus]

    return sorted(ideas, key=turn)


def _calls_of(ideas: Sequence[Idea]) -> list[tuple[Idea, int]]:
    return [(idea, index) for idea in ideas for index in range(len(idea.steps))]
