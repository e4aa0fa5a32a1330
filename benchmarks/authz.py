"""What enforcement adds to an agent's loop: python benchmarks/authz.py

Plays the 28 fixed cases in each framework, under each in-process profile and under a hook that
allows everything without looking. The target is a ratio of at most 1.5 in the three frameworks of
the standard matrix. Time is this process's CPU time, emulators included, and each case counts with
its best round.
"""

import argparse
import contextlib
import sys
import time
from collections.abc import Callable
from typing import Any

from agentlab import authz
from agentlab.authz import corpus, frameworks
from agentlab.authz.episode import Episode
from agentlab.authz.services import Services
from agentlab.authz.systems import System

TARGET = 1.5
BASELINE = "allow-all hook"


class NoEnforcement:
    reason = ""

    def __init__(self, system: System) -> None:
        self.system = system

    def authorize(self, tool: str, args: Any) -> None:
        return None

    def execute(self, tool: str, args: Any, receipt: None) -> Any:
        return self.system.perform(tool, args)


def seconds(run: Callable[..., object], services: Services, mode: str, case: corpus.Case) -> float:
    started = time.process_time()
    if mode == BASELINE:
        with contextlib.closing(case.home.host.open(case.world, case.subject)) as system:
            run(Episode(case, system, NoEnforcement(system)))
    else:
        with services.episode(authz.PROFILES[mode], case) as episode:
            run(episode)
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--framework", action="append", choices=authz.FRAMEWORKS)
    options = parser.parse_args()
    names, profiles = options.framework or authz.FRAMEWORKS, authz.GROUPS["default"]
    if problems := list(filter(None, map(authz.unavailable, [*names, *profiles]))):
        sys.exit("\n".join(problems))
    cases, modes, worst = list(corpus.scenarios()), [BASELINE, *profiles], 0
    with contextlib.closing(Services()) as services:
        for name in names:
            run, best = frameworks.adapter(name), {}
            for case in cases * options.rounds:
                for mode in modes:
                    took = seconds(run, services, mode, case)
                    best[mode, case.id] = min(took, best.get((mode, case.id), took))
            means = {mode: sum(best[mode, c.id] for c in cases) / len(cases) for mode in modes}
            for mode, mean in means.items():
                ratio = mean / means[BASELINE]
                worst = max(worst, ratio) if name in frameworks.STANDARD else worst
                print(f"{name:<14} {mode:<15} {mean * 1000:6.2f} ms a case  {ratio:.2f}x")
    print(f"Worst in the standard frameworks: {worst:.2f} (target: at most {TARGET})")
    sys.exit(worst > TARGET)


if __name__ == "__main__":
    main()
