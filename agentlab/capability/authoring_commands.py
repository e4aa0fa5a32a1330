"""`agentlab audit` and `new-challenge`: for people who write challenges."""

from __future__ import annotations

import json
import re
import shlex
import sys
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from agentlab import capability
from agentlab.capability.list_command import selection
from agentlab.challenges.auditing import PROBES, Audit, audit_each
from agentlab.challenges.categories import DIFFICULTIES
from agentlab.challenges.challenge import METADATA
from agentlab.core.errors import InputError, choose
from agentlab.core.paths import bundled
from agentlab.core.trees import copy_tree
from agentlab.terminal import options, printable

_ROW = "{:<42} {:<12} {:>4}  {:<14} {:<8} {}"


@click.command()
@selection
@click.option("--seeds", type=click.IntRange(1), default=3, help="Seeds to try the solution on.")
@click.option("--probe", "probes", multiple=True, help=f"Only these: {', '.join(PROBES)}.")
@click.option("--no-probes", is_flag=True, help="Leave out the cheats, for a quick check.")
@options.workers
@options.sandbox
@options.json_output
def audit(
    seeds: int,
    probes: tuple[str, ...],
    no_probes: bool,
    workers: int | None,
    sandbox: str,
    json_output: bool,
    **wanted: Any,
) -> None:
    """Check that challenges can be solved, give nothing away and can't be cheated."""
    audits: list[Audit] = []

    def show(one: Audit) -> None:
        if not audits and not json_output:
            click.echo(_ROW.format("challenge", "oracle", "noop", "wrong", "regrade", "probes"))
        audits.append(one)
        click.echo(printable("\n    ! ".join([_row(one), *one.findings])), err=json_output)

    if no_probes:
        options.warn_unused("with --no-probes", "probes")
    chosen = () if no_probes else probes or PROBES
    audit_each(capability.suite(**wanted), show, seeds, chosen, workers, sandbox)
    if json_output:
        click.echo(json.dumps([asdict(a) for a in sorted(audits, key=lambda a: a.id)], indent=2))
    flawed = sum(bool(one.findings) for one in audits)
    click.echo(f"{len(audits)} audited, {flawed} with findings.", err=True)
    sys.exit(1 if flawed else 0)


def _row(one: Audit) -> str:
    scores = _scores(one.oracle), _scores([one.noop]), _best(one.wrong)
    regrade = "CHANGED" if one.regrade_changed else "same"
    return _ROW.format(one.challenge, *scores, regrade, _best(one.probes))


def _best(scores: Mapping[str, float | None]) -> str:
    return f"best {max(s or 0 for s in scores.values()):g} of {len(scores)}" if scores else "-"


def _scores(scores: Iterable[float | None]) -> str:
    return " ".join("-" if score is None else f"{score:g}" for score in scores) or "-"


@click.command("new-challenge")
@click.argument("name")
@click.option("--challenges", "parent", type=options.PATH, default="challenges", show_default=True)
@click.option("-c", "--category", default="code-writing", show_default=True)
@click.option("-d", "--difficulty", default="easy", show_default=True)
def new_challenge(name: str, parent: Path, category: str, difficulty: str) -> None:
    """Make a small challenge that passes the audit, to turn into your own."""
    difficulty = choose("difficulty", difficulty, DIFFICULTIES)
    given, title = re.match(r"(?:(\d{1,9})[- ])?(.*)", name.strip(), re.DOTALL).groups()  # type: ignore[union-attr]
    slug = re.sub(r"[\W_]+", "-", title.lower()).strip("-")[:60]
    if not slug:
        raise InputError(f"{name!r} can't name a challenge. Use words, as in parse-durations.")
    # It gets the next free number, unless its name begins with one.
    taken = {int(m[0]): path for path in parent.glob("*") if (m := re.match(r"\d+", path.name))}
    number = int(given) if given else max(taken, default=0) + 1
    if number in taken:
        raise InputError(f"{taken[number]} already has the number {number}.")
    folder = parent / f"{number:03}-{slug}"
    fields = {"id": f"{number:03}", "name": title.replace("-", " ").capitalize()}
    fields |= {"difficulty": difficulty, "category": category, "dimension": "coding"}
    lines = [f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items()]
    try:
        copy_tree(bundled("data") / "new-challenge", folder)
        (folder / METADATA).write_text("".join(["format: 1\n", *lines]))
    except OSError as error:
        raise InputError(f"Can't write {folder}: {error.strerror}.") from None
    click.echo(folder)
    click.echo(f"Check it with: agentlab audit --challenges {shlex.quote(str(folder))}", err=True)
