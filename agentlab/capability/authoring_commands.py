"""`agentlab audit` and `new-challenge`: for people who write challenges."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from agentlab.capability.capability_suite import CapabilitySuite
from agentlab.capability.list_command import selection
from agentlab.challenges.audit_command import audit_and_exit, audit_options
from agentlab.challenges.categories import DIFFICULTIES, DIMENSIONS
from agentlab.challenges.challenge import METADATA
from agentlab.core.errors import InputError, choose
from agentlab.core.paths import bundled
from agentlab.core.trees import copy_tree
from agentlab.terminal import options


@click.command()
@selection
@audit_options
def audit(**given: Any) -> None:
    """Check that challenges can be solved, give nothing away and can't be cheated."""
    wanted = {
        name: given.pop(name) for name in CapabilitySuite.Options.model_fields if name in given
    }
    audit_and_exit(CapabilitySuite(**wanted), **given)


@click.command("new-challenge")
@click.argument("name")
@click.option("--challenges", "parent", type=options.PATH, help="Default: challenges, or families.")
@click.option("--family", is_flag=True, help="Make a family for the ladders suite, with levels.")
@click.option("-D", "--dimension", help="Default: coding, or tool-use for a family.")
@click.option("-c", "--category", default="code-writing", show_default=True)
@click.option("-d", "--difficulty", default="easy", show_default=True)
def new_challenge(
    name: str,
    parent: Path | None,
    family: bool,
    dimension: str | None,
    category: str,
    difficulty: str,
) -> None:
    """Make a small challenge or family that passes the audit, to turn into your own."""
    parent = parent or Path("families" if family else "challenges")
    dimension = choose("dimension", dimension or ("tool-use" if family else "coding"), DIMENSIONS)
    difficulty = choose("difficulty", difficulty, DIFFICULTIES)
    given, title = re.match(r"(?:(\d{1,9})[- ])?(.*)", name.strip(), re.DOTALL).groups()  # type: ignore[union-attr]
    slug = re.sub(r"[\W_]+", "-", title.lower()).strip("-")[:60]
    if not slug:
        raise InputError(f"{name!r} can't name a challenge. Use words, as in parse-durations.")
    fields: dict[str, object] = {"name": title.replace("-", " ").capitalize()}
    if family:
        options.warn_unused("with --family", "category", "difficulty")
        folder = parent / "-".join(filter(None, [given, slug]))
        fields = {"id": folder.name, **fields, "levels": 8, "cost": "tests"}
    else:
        number = _free_number(parent, given)
        folder = parent / f"{number}-{slug}"
        fields = {"id": number, **fields, "difficulty": difficulty, "category": category}
    _write(folder, "new-family" if family else "new-challenge", fields | {"dimension": dimension})
    click.echo(folder)
    audit = "agentlab audit" + " --suite ladders --levels 1,2" * family
    click.echo(f"Check it with: {audit} --challenges {shlex.quote(str(folder))}", err=True)


def _free_number(parent: Path, given: str | None) -> str:
    """Give the next free number, unless the name began with one."""
    taken = {int(m[0]): path for path in parent.glob("*") if (m := re.match(r"\d+", path.name))}
    number = int(given) if given else max(taken, default=0) + 1
    if number in taken:
        raise InputError(f"{taken[number]} already has the number {number}.")
    return f"{number:03}"


def _write(folder: Path, template: str, fields: Mapping[str, object]) -> None:
    if os.path.lexists(folder):
        raise InputError(f"{folder} already exists.")
    lines = [f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items()]
    try:
        copy_tree(bundled("data") / template, folder)
        (folder / METADATA).write_text("".join(["format: 1\n", *lines]))
    except OSError as error:
        raise InputError(f"Can't write {folder}: {error.strerror}.") from None
