"""The common ground of the widgets: a static form, and a few layouts."""

from __future__ import annotations

import os
import secrets
import threading
from collections.abc import Callable
from typing import Any

import ipywidgets
from IPython.display import display

from agentlab.report.blocks import BATCH_VARIABLE, styled
from agentlab.report.markup import Html, style, tag

# matplotlib can't draw on two threads at once.
DRAWING = threading.RLock()
_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
# In JupyterLab, a widget whose kernel has gone would be a line of error below its static form.
_HIDE_IF_DEAD = (
    ".jp-OutputArea-child:has(.agentlab-static) + "
    ".jp-OutputArea-child:not(:has(.agentlab-live)) {display: none}"
)
_FOR_WIDGETS = """
.agentlab-live .hint details {border: 0}
.agentlab-live .hint summary {padding: 0; color: var(--soft)}
.agentlab-live .agentlab pre {word-break: normal}
.agentlab-live .agentlab a {color: var(--jp-content-link-color, #0072b2)}
.agentlab-live .widget-toggle-button {margin-bottom: 4px}
@media (max-width: 680px) {
  .agentlab-live .widget-tab > .widget-tab-contents {padding: 8px 4px}
  .agentlab-live div.agentlab .plot img {min-width: calc(.72 * var(--slim, 0px))}
}"""


class Panel(ipywidgets.VBox):  # type: ignore[misc]
    """A widget that also has a form which needs no kernel.

    A cell shows both. Each hides the other: the widget while it lives, and otherwise the form.
    """

    def __init__(self) -> None:
        super().__init__()
        self._name = f"agentlab-{secrets.token_hex(4)}"
        self._is_displayed = False
        self.add_class("agentlab-live")

    def static(self) -> Html:
        """Give what a report, or a saved notebook, shows in the widget's place."""
        raise NotImplementedError

    def hold(self, *children: ipywidgets.Widget) -> None:
        """Set the widget's parts, and add the style that they share."""
        rule = f".{self._name}, .jp-OutputArea-child:has(.{self._name}) {{display: none}}"
        rules = style() + tag("style", Html(f"{rule} {_FOR_WIDGETS}"))
        self.children = [*children, ipywidgets.HTML(rules, layout={"display": "none"})]

    def keep_static(self) -> None:
        """Bring the static form up to date, for when the notebook is saved."""
        if self._is_displayed:
            display(self._static_output(), raw=True, display_id=self._name, update=True)

    def _static_output(self) -> dict[str, str]:
        own = tag("style", Html(_HIDE_IF_DEAD)), Html(styled(self.static()))
        form = tag("div", *own, kind=f"agentlab-static {self._name}")
        return {"text/html": str(form), "text/plain": type(self).__name__}

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        live = {} if os.environ.get(BATCH_VARIABLE) else super()._repr_mimebundle_(**options)
        return {**live, "text/html": styled(self.static()), "text/plain": type(self).__name__}

    def _ipython_display_(self) -> None:
        if os.environ.get(BATCH_VARIABLE):
            display(self._repr_mimebundle_(), raw=True)
            return
        display(self._static_output(), raw=True, display_id=self._name)
        view = super()._repr_mimebundle_()[_WIDGET_VIEW]
        display({_WIDGET_VIEW: view, "text/plain": ""}, raw=True)
        self._is_displayed = True


def wrapping(
    *children: ipywidgets.Widget, flex: str | None = "1 1 240px", gap: int = 14
) -> ipywidgets.Box:
    """Lay widgets out in a row that wraps."""
    layout = {"flex_flow": "row wrap", "align_items": "center", "grid_gap": f"0 {gap}px"}
    return ipywidgets.Box(
        children, layout=layout | {"flex": flex, "overflow": "visible", "min_width": "0"}
    )


def button(label: str, icon: str, act: Callable[[], object], tip: str = "") -> ipywidgets.Button:
    """Make a button."""
    made = ipywidgets.Button(description=label, icon=icon, tooltip=tip, layout={"width": "104px"})
    made.on_click(lambda _: act())
    return made


def show(widget: ipywidgets.Widget, shown: bool) -> None:
    """Show or hide a widget."""
    widget.layout.display = None if shown else "none"
