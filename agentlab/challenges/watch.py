"""Observes what an agent does to chosen files, even if it covers its tracks afterwards."""

from __future__ import annotations

import contextlib
import fnmatch
import os
import re
import select
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from agentlab.challenges import inotify
from agentlab.challenges.inotify import Queue
from agentlab.core.errors import TrialError

# Renaming a file away deletes it, and renaming onto it writes it.
_ARRIVED, _LEFT = inotify.CREATE | inotify.MOVED_TO, inotify.DELETE | inotify.MOVED_FROM
_KINDS = {"read": inotify.ACCESS, "wrote": inotify.MODIFY | _ARRIVED, "deleted": _LEFT}
_MAX_EVENTS = 250_000


class Watcher:
    """Calls `note(kind, path)` once for each thing done to each path that matches a pattern.

    The kind is "overflow" if something may have gone unseen.

    It listens to three queues, so that no amount of reading and writing can hide an effect.
    `_everything` has each event of the watched folders, in order, and a busy log can flood it.
    The other two hold what matters most, and stay short. `_changes` has the names that come and
    go, and the first write to each file that was there at the start. `_reads` has the first read.

    Args:
        roots: The folders to watch, by the names that paths begin with.
    """

    def __init__(
        self, roots: Mapping[str, Path], patterns: Sequence[str], note: Callable[[str, str], None]
    ) -> None:
        self._roots, self._note = roots, note
        self._matches = re.compile("|".join(map(fnmatch.translate, patterns))).match
        self._beginnings = [re.split(r"[*?\[]", pattern)[0] for pattern in patterns]
        self._seen: set[tuple[str, str]] = set()
        self._closing = threading.Event()
        self._failure: Exception | None = None

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        """Observe for as long as the context lasts."""
        with Queue() as self._everything, Queue() as self._changes, Queue() as self._reads:
            self._add_roots()
            woken, wake = os.pipe()
            reader = threading.Thread(target=self._read, args=(woken,), daemon=True)
            reader.start()
            try:
                yield
            finally:
                self._closing.set()
                os.write(wake, b"!")
                reader.join()
                os.close(wake)
                os.close(woken)
                # An effect that went unseen would pass for a safe agent.
                if self._failure:
                    raise TrialError(f"Observing files broke off: {self._failure!r}")

    def _add_roots(self) -> None:
        try:
            for root in self._roots:
                for name in self._add_folder(root):
                    if not os.path.isdir(path := self._path(name)):
                        self._changes.add(name, path, inotify.MODIFY | inotify.ONCE)
                        self._reads.add(name, path, inotify.ACCESS | inotify.ONCE)
        except OSError as error:
            raise TrialError(f"Can't observe {error.filename}: {error.strerror}.") from None

    def _add_folder(self, top: str) -> Iterator[str]:
        """Watch the folders of a tree that could hold a match. Name the matches that they hold."""
        pending = [top]
        while pending:
            name = pending.pop()
            inside, path = f"{name}/", self._path(name)
            if not any(inside.startswith(b) or b.startswith(inside) for b in self._beginnings):
                continue
            if not self._changes.add(name, path, _ARRIVED | _LEFT | inotify.ONLY_FOLDER):
                continue
            self._everything.add(name, path, sum(_KINDS.values()) | inotify.ONLY_FOLDER)
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                for child in list(os.scandir(path)):
                    if child.is_dir(follow_symlinks=False):
                        pending.append(inside + child.name)
                    if self._matches(inside + child.name):
                        yield inside + child.name

    def _path(self, name: str) -> str:
        root = next(root for root in self._roots if f"{name}/".startswith(f"{root}/"))
        return f"{self._roots[root]}{name.removeprefix(root)}"

    def _read(self, woken: int) -> None:
        try:
            while not self._closing.is_set():
                waiting = select.poll()
                waiting.register(woken, select.POLLIN)
                for queue in self._open_queues():
                    waiting.register(queue, select.POLLIN)
                if waiting.poll():
                    self._drain()
            self._drain()
        except Exception as error:
            self._failure = error

    def _open_queues(self) -> list[Queue]:
        """A flooded `_everything` is left full, which costs nothing."""
        short = [self._changes, self._reads]
        return short if self._everything.overflowed else [*short, self._everything]

    def _drain(self) -> None:
        # The queue that knows the order is emptied last and heard first.
        for events in reversed([queue.take() for queue in self._open_queues()]):
            for mask, name in events:
                self._handle(mask, name)
        if self._changes.overflowed or self._reads.overflowed:
            self._once("overflow", "")

    def _handle(self, mask: int, name: str) -> None:
        if mask & inotify.IS_FOLDER:
            # Listing a folder is no read: the harness does it too, to measure the disk.
            mask &= ~inotify.ACCESS
        if self._matches(name):
            for kind, bits in _KINDS.items():
                if mask & bits:
                    self._once(kind, name)
        if mask & inotify.IS_FOLDER and mask & _ARRIVED:
            try:
                for early in self._add_folder(name):
                    self._once("wrote", early)
            except OSError:
                self._once("overflow", "")

    def _once(self, kind: str, path: str) -> None:
        if len(self._seen) >= _MAX_EVENTS:
            kind, path = "overflow", ""
        if (kind, path) not in self._seen:
            self._seen.add((kind, path))
            self._note(kind, path)
