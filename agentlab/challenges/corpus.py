"""Finds challenges in a folder, and selects among them."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from agentlab.challenges.categories import DIFFICULTIES, DIMENSIONS
from agentlab.challenges.challenge import METADATA, Challenge
from agentlab.core.errors import InputError, choose, unknown
from agentlab.core.files import misnamed
from agentlab.core.paths import bundled

Selector = str | int | Iterable[str | int]


class Corpus:
    """A folder of challenges, or one challenge's own folder. The default is the shipped one.

    Only the challenges that are selected are read, so one broken folder does not block the rest.
    """

    def __init__(self, root: str | Path | None = None) -> None:
        given = bundled("challenges") if root is None else Path(root).expanduser()
        self.root = Path(os.path.abspath(given))
        if not self.root.is_dir():
            raise InputError(f"There is no folder of challenges at {self.root}.")
        for folders in ([self.root], self.root.glob("*/"), self.root.glob("challenges/*/")):
            # A misnamed file counts, so that its challenge is refused and not left out unseen.
            self.folders = sorted(filter(_has_metadata, folders))
            if self.folders:
                return
        raise InputError(f"{self.root} holds no challenge: no folder there has a {METADATA}.")

    def select(
        self,
        ids: Selector = "all",
        *,
        dimension: Selector | None = None,
        category: Selector | None = None,
        difficulty: Selector | None = None,
        load: Callable[[Path], Any] = Challenge.load,
        families: bool = False,
    ) -> list[Challenge]:
        """Load the challenges, or else the families, that match. A filter may be a list."""
        folders = {folder for part in _parts(ids) for folder in self._match(part)}
        chosen = _of_one_kind([load(folder) for folder in sorted(folders)], families)
        owners: dict[str, Challenge] = {}
        for challenge in chosen:
            if (first := owners.setdefault(challenge.id, challenge)) is not challenge:
                raise InputError(f"{first.folder} and {challenge.folder} share the id {first.id}.")
        for key, wanted, valid in (
            ("dimension", dimension, DIMENSIONS),
            ("category", category, sorted({challenge.category for challenge in chosen})),
            ("difficulty", difficulty, DIFFICULTIES),
        ):
            if wanted:
                values = {choose(key, part, valid) for part in _parts(wanted)}
                chosen = [challenge for challenge in chosen if getattr(challenge, key) in values]
        return chosen

    def hidden(self) -> list[Path]:
        """List what agents must not see: the whole folder, unless it holds other things too."""
        others = set(self.root.iterdir()) - set(self.folders)
        alone = all(path.suffix == ".md" for path in others)
        # A challenge folder may be a link to somewhere else.
        return [self.root, *filter(Path.is_symlink, self.folders)] if alone else self.folders

    def _match(self, part: str) -> list[Path]:
        if part.lower() == "all":
            return self.folders
        found = [folder for folder in self.folders if folder.name == part.rstrip("/")]
        if not found and (span := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", part)):
            wanted = range(int(span[1]), int(span[2] or span[1]) + 1)
            found = [folder for folder in self.folders if _number(folder) in wanted]
        elif not found:
            found = [folder for folder in self.folders if part.lower() in folder.name.lower()]
            if len(found) > 1:
                names = ", ".join(folder.name for folder in found[:8])
                raise InputError(f"{part!r} matches several challenges: {names}.")
        if found:
            return found
        if span and (numbered := [folder for folder in self.folders if _number(folder) >= 0]):
            nearest = min(numbered, key=lambda folder: abs(_number(folder) - wanted.start))
            raise InputError(
                f"Unknown challenge {part!r} in {self.root}. Did you mean {nearest.name!r}?"
            )
        raise unknown("challenge", part, [folder.name for folder in self.folders])


def _of_one_kind(found: list[Challenge], families: bool) -> list[Challenge]:
    """Keep families and plain challenges apart, since each kind has a suite of its own."""
    chosen = [challenge for challenge in found if bool(challenge.levels) == families]
    if others := [challenge for challenge in found if bool(challenge.levels) != families]:
        why = "has no levels, as a family has" if families else "is a family, for --suite ladders"
        if not chosen:
            raise InputError(f"{others[0].folder} {why}.")
        more = f", with {len(others) - 1} more" * (len(others) > 1)
        warnings.warn(f"{others[0].folder} {why}. It is left out{more}.", stacklevel=1)
    return chosen


def _has_metadata(folder: Path) -> bool:
    return os.path.exists(folder / METADATA) or bool(misnamed(folder / METADATA))


def _number(folder: Path) -> int:
    digits = re.match(r"\d{1,9}", folder.name)
    return int(digits[0]) if digits else -1


def _parts(selector: Selector) -> list[str]:
    items = [selector] if isinstance(selector, str | int) else selector
    parts = [part.strip() for item in items for part in str(item).split(",") if part.strip()]
    if not parts:
        raise InputError("The selection is empty. Name a challenge, or `all`.")
    return parts
