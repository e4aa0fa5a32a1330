"""The suites that the lab offers, and how each is built and named."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Mapping, Sequence
from typing import Any

from agentlab.core import registry
from agentlab.core.errors import AgentlabError
from agentlab.core.loading import reference_of, users_traceback
from agentlab.core.suite import BaseSuite, as_suite
from agentlab.report.repeat import near
from agentlab.report.view import load_view


class Source:
    """A suite as the lab was given it: by name, as a class or as an object.

    Attributes:
        kind: Its class. An object that its options can't build again is kept as it is.
        reference: What `--suite` takes for it, if anything.
        about: A sentence on what it measures.
        model: The `Options` that the form can set.
        options: Those of the object that was given, if any. `modes` likewise.
    """

    def __init__(self, given: Any) -> None:
        self.reference = given if isinstance(given, str) else None
        self.kind = registry.find_suite(given) if isinstance(given, str) else given
        self.options: Mapping[str, Any] = {}
        self.modes: Sequence[str] = ()
        if isinstance(suite := self.kind, BaseSuite) and _options_rebuild(suite):
            self.kind, self.reference = type(suite), None
            self.options, self.modes = _options(suite), suite.default_modes
        is_class = isinstance(self.kind, type)
        if is_class and not self.reference and (found := reference_of(self.kind)):
            self.reference = registry.name_of(found) or near(found)
        self.model = getattr(self.kind, "Options", None) if is_class else None
        known: Any = self.kind if self.model else as_suite(self.kind)
        self.view = load_view(known.view, getattr(known, "name", None) or known.__name__)
        self.about = first_sentence(known.__doc__ if known.__doc__ != BaseSuite.__doc__ else "")


def sources(given: Any) -> tuple[dict[str, Source], str, dict[str, str]]:
    """Give the suites by name, the name of the given one, and why any other can't be loaded."""
    first, found, broken = Source(given), {}, {}
    for name in registry.suites():
        try:
            found[name] = Source(name)
        except (Exception, SystemExit) as error:
            broken[name] = explained(error)
    key = place_of(first, found)
    return found | {key: first}, key, broken


def place_of(new: Source, known: Mapping[str, Source]) -> str:
    """Name a suite among others. It takes the place of one of its class, and that one's name."""
    for key, source in known.items():
        if source.kind is new.kind:
            new.reference, new.view.title = source.reference, source.view.title
            return key
    if (key := new.view.name) in registry.suites():
        key = new.view.title = f"Your {key}"
    return key


def first_sentence(docstring: str | None) -> str:
    """Give the start of a docstring.

    >>> first_sentence("Sums. The arguments are these.\\n\\nMore.")
    'Sums.'
    """
    return re.split(r"(?<=\.)\s|\n\n", (docstring or "").strip())[0]


def explained(error: BaseException) -> str:
    """Describe an error of ours by its message, and any other by its place in the user's code."""
    return str(error) if isinstance(error, AgentlabError) else users_traceback(error)


def _options(suite: BaseSuite) -> dict[str, Any]:
    return dict(suite.options.model_dump(mode="json", exclude_none=True)) if suite.options else {}


def _options_rebuild(suite: BaseSuite) -> bool:
    """Tell whether a suite holds nothing but its options and its choice of modes."""
    with contextlib.suppress(Exception):
        both = (suite, as_suite(type(suite), **_options(suite)))
        was, now = ((s.options, {**s.describe()["options"], "modes": None}) for s in both)
        return was == now
    return False
