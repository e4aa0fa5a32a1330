"""How the VimGolf suite is shown: in a terminal, in the lab and by `agentlab doctor`."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import Any

from agentlab.analysis import Results
from agentlab.core.errors import AgentlabError, InputError
from agentlab.core.suite import BaseSuite
from agentlab.report.lab_hints import LabField, LabHints, Offer
from agentlab.report.markup import Html
from agentlab.report.repeat import Repeat, repeat_run
from agentlab.report.view import Flags, View
from agentlab.runner.folder import RunFolder
from agentlab.runner.log import Row
from agentlab.runner.plan import Plan
from agentlab.sandbox import get_sandbox
from agentlab.terminal import echo, options, table
from agentlab.vimgolf.challenge import Challenge
from agentlab.vimgolf.game import verify
from agentlab.vimgolf.library import Library
from agentlab.vimgolf.machine import find_vim, vim_version
from agentlab.vimgolf.stored_replay import replay_of
from agentlab.vimgolf.tables import common_keystrokes, scoreboard
from agentlab.vimgolf.vimgolf_suite import MAX_STEPS

_HEADS = ("agent", "mode", "success (95% CI)", "scored", "keystrokes", "over par", "rel. inv.")
_TERMS = {"par": "The keystrokes of the challenge's stored solution."}


class VimGolfHints(LabHints):
    """Starts with two baselines."""

    agents = ("oracle", "diff")

    def fields(self) -> dict[str, LabField]:
        """Select by id."""
        return {"ids": LabField("Tasks", "All, or ids with commas", blank="")}

    def meanings(self) -> Mapping[str, str]:
        """Explain the scripts and the modes."""
        return {
            "oracle": "A script that plays the stored solution.",
            "diff": "A script that changes only what differs.",
            "retype": "A script that deletes everything, and types the target.",
            "single-turn": "The agent gives all its keys at once.",
            "interactive": "The agent sees the buffer after each of its replies.",
        }

    def modes(self, suite: BaseSuite) -> Offer:
        """Every mode needs Vim."""
        try:
            find_vim()
        except AgentlabError as error:
            return dict.fromkeys(suite.modes, str(error))
        return super().modes(suite)


class VimGolfView(View):
    """Success rates, and keystrokes on the challenges that all agents solved."""

    title = "VimGolf"
    sections_from = "agentlab.vimgolf.sections"
    facts: Mapping[str, str] = {
        "keys": "Keys",
        "keystrokes": "Keystrokes",
        "par": "Par",
    }
    lab = VimGolfHints

    def before_run(self, given: Flags) -> Flags:
        """Name an option that has no effect."""
        if "interactive" not in map(str.lower, given["modes"]):
            options.warn_unused("without --mode interactive", "max_steps")
        return {}

    def show(self, results: Results, flags: Flags) -> None:
        """Print the results, and say why any trial was skipped."""
        super().show(results, flags)
        if not flags["json_output"]:
            echo(f"Run folder: {results.path}", err=True)
        if skipped := [r["error"] for r in results.records if r["status"] == "skipped"]:
            message = f"{len(skipped)} of {len(results.records)} trials were skipped. {skipped[0]}"
            if len(skipped) == len(results.records):
                raise InputError(message)
            echo(message, err=True)

    def as_json(self, results: Results) -> Any:
        """Give the scoreboard, the common keystrokes and every trial."""
        tables = {
            "summary": scoreboard(results),
            "common": common_keystrokes(results),
            "results": results.trials,
        }
        report = {name: json.loads(t.to_json(orient="records")) for name, t in tables.items()}
        return {"run": str(results.path), **report}

    def as_text(self, results: Results, flags: Flags) -> str:
        """Give a row for each agent and mode."""
        board, common = scoreboard(results), common_keystrokes(results)
        rows = map(_row, board.to_dict("records"), common.to_dict("records"))
        lines = [table(_HEADS, list(rows))]
        if (board["solved"] > 0).any():
            lines.append(
                f"\nKeystrokes are means over the {common['common'].max()} challenge(s) solved by "
                "every agent that solved any."
            )
        if not results.trials["isolated"].all():
            lines.append("Some trials ran with no isolation.")
        return "\n".join(lines)

    def exhibits(self, run: RunFolder, record: Row) -> Mapping[str, Html]:
        """Give the replay."""
        return {"Replay": shown} if (shown := replay_of(run, record)) else {}

    def terms(self, results: Results) -> Mapping[str, str]:
        """Explain the scripts and the figures."""
        return {**super().terms(results), **_TERMS}

    def doctor(self) -> Mapping[str, Callable[[], str]]:
        """Try Vim."""
        return {"vimgolf": _try_vim}

    def repeat(self, plan: Plan) -> Repeat:
        """Say `all` for all of our challenges, and give the steps only where they apply."""
        own, ids = plan.suite.get("options", {}), [task.id for task in plan.tasks]
        is_all = not own.get("challenges") and set(ids) == set(Library(None).ids)
        steps = own.get("max_steps") if "interactive" in plan.modes else MAX_STEPS
        return repeat_run(plan, {**own, "ids": "all" if is_all else ids, "max_steps": steps})


def _try_vim() -> str:
    version = vim_version(find_vim())
    sandbox = get_sandbox(only_baselines=True)
    swap = Challenge("b\na\n", "a\nb\n")
    right, wrong = (verify(swap, keys, sandbox=sandbox) for keys in ("ddpZZ", "ddpZQ"))
    if not right.correct or wrong.correct:
        raise AgentlabError(f"Vim {version} misjudged a test: {right.reason} {wrong.reason}")
    return f"Vim {version} accepts a saved edit and refuses an unsaved one"


def _row(own: Mapping[Any, Any], shared: Mapping[Any, Any]) -> list[str]:
    rate = "{success_rate:.0f}% ({ci_low:.0f}-{ci_high:.0f})".format_map(own)
    figures = [
        (shared["keystrokes"], ".1f"),
        (shared["over_par"], "+.1f"),
        (own["relative_inverse_score"], ".2f"),
    ]
    counts = [rate if own["scored"] else "not run", "{scored}/{planned}".format_map(own)]
    shown = ["-" if value != value else format(value, style) for value, style in figures]
    return [own["agent"], own["mode"], *counts, *shown]
