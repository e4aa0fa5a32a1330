"""What a notebook shows: sections of markup and plots, which need no kernel to be read."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from agentlab.core.errors import InputError
from agentlab.report.markup import Html, join, note, scoped, style, tag

# Set in the kernels that make reports, where nobody can use a widget.
BATCH_VARIABLE = "AGENTLAB_BATCH"
_PNG_PIXELS = 850


@dataclass(frozen=True)
class Picture:
    """A plot, with its alt text.

    Attributes:
        png: In base 64, for a notebook that can't show markup. A report's kernel makes none.
        markup: Its drawings for a desk and for a phone, with its table and its data.
        cover: The phone's drawing alone, as SVG in base 64.
    """

    png: str
    alt: str
    markup: Html | None = None
    cover: str = ""

    def html(self) -> Html:
        """Give it as markup."""
        return self.markup or image(self.png, self.alt)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        data = {"text/html": styled(self.html()), "text/plain": self.alt}
        if self.png:
            return data | {"image/png": self.png}, {
                "image/png": {"alt": self.alt, "width": _PNG_PIXELS}
            }
        return data, {"agentlab": {"cover": [self.cover, self.alt]}}


class Section:
    """Markup and plots in order. A cell shows it, and an empty one shows nothing.

    Attributes:
        lead: Plain sentences that stand for the page in a site's index.
        terms: Words and their meanings, which a page gives where each first appears.
    """

    def __init__(
        self,
        *parts: Html | Picture | Section | None,
        lead: str = "",
        terms: Mapping[str, str] | None = None,
    ) -> None:
        self.parts: list[Html | Picture] = []
        self.lead, self.terms = lead, dict(terms or {})
        for part in parts:
            if isinstance(part, Section):
                self.parts += part.parts
                self.lead = self.lead or part.lead
                self.terms |= part.terms
            elif part:
                self.parts.append(part)

    def __bool__(self) -> bool:
        return bool(self.parts)

    def html(self) -> Html:
        """Give the whole section as markup."""
        return join(p.html() if isinstance(p, Picture) else p for p in self.parts)

    def under(self, title: str) -> Section:
        """Put a heading above the section, and its own headings a level down."""
        lowered = (
            Html(str(part).replace("h2>", "h3>")) if isinstance(part, Html) else part
            for part in self.parts
        )
        return titled(title, "", *lowered)

    def _ipython_display_(self) -> None:
        from IPython.display import display

        for part in self.parts:
            if isinstance(part, Picture):
                display(part)
            else:
                metadata = {"agentlab": {"lead": self.lead, "terms": self.terms}}
                display({"text/html": styled(part)}, raw=True, metadata=metadata)


def titled(title: str, explanation: str, *parts: Html | Picture | Section | None) -> Section:
    """Put a heading on some parts, if there are any."""
    body = Section(*parts)
    heading = join([tag("h2", title), note(explanation) if explanation else None])
    return Section(heading, body) if body else body


def figure(plot: Callable[..., Any], *data: Any, **options: Any) -> Picture | None:
    """Call a function that gives matplotlib's Axes, and keep the plot with its table and data.

    Give None if it raises InputError, as one of `al.plots` does when it has nothing to show.
    """
    import matplotlib.pyplot as plt

    from agentlab.report.pictures import drawings

    try:
        ax = plot(*data, **options)
    except InputError:
        return None
    # Left open, the figure would be shown a second time at the end of the cell.
    plt.close(ax.figure)
    markup, cover, png = drawings(ax, with_png=not os.environ.get(BATCH_VARIABLE))
    return Picture(png, ax.get_label(), markup, cover)


def image(encoded: str, alt: str, media: str = "image/png") -> Html:
    """Show an image that is given in base 64."""
    source = f"data:{media};base64,{''.join(encoded.split())}"
    return tag("div", tag("img", alt=alt, src=source), kind="scroll plot")


def styled(*content: object) -> str:
    """Give markup with its style, for a notebook or a widget."""
    return str(join([style(), scoped(*content)]))
