"""Writes a page with its traces: in one file if that stays small, or with a folder beside it."""

from __future__ import annotations

import base64
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from agentlab.core.errors import InputError
from agentlab.core.files import write_atomic
from agentlab.report.formatting import count
from agentlab.report.glossary import key_to
from agentlab.report.markup import Html, details, join, note, table, tag
from agentlab.report.page import Page, document, finished
from agentlab.report.shelf import ANCHOR, Group, groups_on

MOST_BYTES = 1_800_000
_FILE_BYTES, _WORTH_MOVING, _KEPT_ROWS = 400_000, 20_000, 25
_MOST_UNFOLDED = 10
_MARK = ".agentlab-files"
_LINK = re.compile(rf'href="#({ANCHOR})"')
_DOWNLOAD = re.compile(r'(?<=<a download=")([a-z0-9-]+\.csv)" href="data:text/csv;base64,([^"]*)"')
_TABLE = re.compile(r'<div class="scroll[^"]*"><table[^>]*><thead>.*?</table></div>', re.DOTALL)
_HEADING = re.compile(r"<h[23][^>]*>(.*?)</h[23]>", re.DOTALL)
_HOW = "Open a trial to see its trace. Open a second one to set them side by side."
Links = Sequence[tuple[str, str]]


def annex_of(page: Path) -> Path:
    """Name the folder beside a page."""
    return page.with_name(f"{page.stem}-files")


def is_annex(folder: Path) -> bool:
    """Tell whether agentlab made a folder."""
    return (folder / _MARK).is_file()


def check_annex(page: Path) -> None:
    """Refuse to replace a folder that is someone else's."""
    if os.path.lexists(folder := annex_of(page)) and not is_annex(folder):
        raise InputError(f"{folder} is not agentlab's, and {page.name} may need that name.")


def write_page(file: Path, page: Page, shelf: Path | None = None, links: Links = ()) -> None:
    """Write a page with the traces on a shelf. Nothing of an earlier version stays beside it."""
    groups = list(groups_on(shelf)) if shelf else []
    sizes = [(shelf / group.anchor).stat().st_size + 300 for group in groups if shelf]
    try:
        if len(page.body.encode()) + sum(sizes) <= MOST_BYTES:
            tasks = [_task(group, shelf) for group in groups if shelf]
            is_long = len(tasks) > _MOST_UNFOLDED
            traces = _under_heading([details("All tasks", *tasks)] if is_long else tasks)
            write_atomic(file, document(page.title, finished(page, page.body + traces), links))
            _remove(annex_of(file))
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=".draft-") as parent:
            annex = _Annex(Path(parent, "files"), file, page)
            body = annex.slimmed(page.body + annex.filled(groups, sizes, shelf))
            _remove(annex_of(file))
            annex.folder.rename(annex_of(file))
        write_atomic(file, document(page.title, finished(page, body), links))
    except OSError as error:
        raise InputError(f"Can't write {error.filename or file}: {error.strerror}.") from None


class _Annex:
    """A draft of the folder beside a page."""

    def __init__(self, folder: Path, file: Path, page: Page) -> None:
        self.folder, self._page = folder, page
        self._back, self._prefix = f"../{quote(file.name)}", f"{quote(annex_of(file).name)}/"
        self._homes: dict[str, str] = {}
        self._moved = 0
        folder.mkdir()
        (folder / _MARK).touch()

    def filled(self, groups: list[Group], sizes: list[int], shelf: Path | None) -> Html:
        """Write the traces, a few tasks to a file. Give the list of tasks that leads to them."""
        if not (shelf and groups):
            return Html()
        for number, packed in enumerate(_packs(groups, sizes), 1):
            name = f"traces-{number}.html"
            self._homes |= {a: name for group in packed for a in (group.anchor, *group.trials)}
            tasks = join(_task(group, shelf, is_open=True) for group in packed)
            self._write(name, "Traces", join([note(_HOW), tasks]))
        rows = ([tag("a", g.title, href=f"#{g.anchor}"), len(g.trials), g.passed] for g in groups)
        return _under_heading([table(["Task", "Trials", "Passed"], rows)])

    def slimmed(self, body: str) -> Html:
        """Move out large downloads, and then the largest tables, until a page is small enough."""
        body = _DOWNLOAD.sub(self._download, self._linked(body, self._prefix))
        excess, moved = float(len(body.encode()) - MOST_BYTES), set()
        for found in sorted(_TABLE.finditer(body), key=lambda found: -len(found[0])):
            if excess > 0 and found[0].count("</tr>") > 2 * _KEPT_ROWS:
                excess -= len(found[0].encode()) * (1 - _KEPT_ROWS / found[0].count("</tr>"))
                moved.add(found.start())
        return Html(_TABLE.sub(lambda t: self._table(t) if t.start() in moved else t[0], body))

    def _linked(self, body: str, prefix: str) -> str:
        return _LINK.sub(lambda a: f'href="{prefix}{self._homes.get(a[1], "")}#{a[1]}"', body)

    def _download(self, found: re.Match[str]) -> str:
        if len(found[2]) < _WORTH_MOVING:
            return found[0]
        name = self._numbered(found[1])
        (self.folder / name).write_bytes(base64.b64decode(found[2]))
        return f'{found[1]}" href="{self._prefix}{name}"'

    def _table(self, found: re.Match[str]) -> str:
        """Keep a table's first rows, and give the whole a file."""
        headings = _HEADING.findall(found.string, 0, found.start())
        name, (head, *rows, end) = self._numbered("table.html"), found[0].split("</tr>")
        whole = found[0].replace(f'href="{self._prefix}', 'href="')
        self._write(name, Html(headings[-1]).striptags() if headings else "Table", Html(whole))
        link = tag("a", f"All {count(len(rows), 'row')}", href=self._prefix + name)
        start = "</tr>".join([head, *rows[:_KEPT_ROWS], end]).replace(
            "<table", "<table data-part", 1
        )
        return start + str(tag("p", f"These are the first {_KEPT_ROWS} rows. ", link, "."))

    def _numbered(self, name: str) -> str:
        self._moved += 1
        return name.replace(".", f"-{self._moved}.")

    def _write(self, name: str, title: str, body: Html) -> None:
        body = join([tag("h1", title), key_to(body, self._page.terms), body])
        links = [(f"Back to {self._page.title}", self._back)]
        text = document(f"{title}: {self._page.title}", body, links, is_wide=True)
        (self.folder / name).write_text(text, encoding="utf-8")


def _packs(groups: list[Group], sizes: list[int]) -> Iterator[list[Group]]:
    packed, room = list[Group](), _FILE_BYTES
    for group, size in zip(groups, sizes, strict=True):
        if packed and size > room:
            yield packed
            packed, room = [], _FILE_BYTES
        packed.append(group)
        room -= size
    yield packed


def _under_heading(parts: list[Html]) -> Html:
    return join([tag("h2", "Traces"), note(_HOW), *parts]) if parts else Html()


def _task(group: Group, shelf: Path, is_open: bool = False) -> Html:
    tally = tag("small", f" {group.passed:,} of {count(len(group.trials), 'trial')} passed")
    attempts = Html((shelf / group.anchor).read_text(encoding="utf-8"))
    summary = tag("summary", tag("b", group.title), tally)
    body = tag("div", attempts, kind="attempts", id=group.anchor)
    return tag("details", summary, body, kind="task", open="" if is_open else None)


def _remove(folder: Path) -> None:
    if is_annex(folder):
        shutil.rmtree(folder)
