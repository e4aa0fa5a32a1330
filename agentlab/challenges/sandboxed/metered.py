"""What a family's tool imports as `metered`: its facts, its memory, its budget and its commands."""

import copy
import inspect
import json
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

Command = Callable[..., object]


class Refused(Exception):
    """A request that is not carried out. The agent gets the message."""


def read_world(tools: Path) -> Any:
    """Give the facts that `generate.py` wrote for the tools."""
    return json.loads((tools / "_world.json").read_text())


def read_state(folder: Path, world: Any) -> Any:
    """Give what the tools have saved, or else the world's `start`."""
    file = folder / "state.json"
    if file.exists():
        return json.loads(file.read_text())
    return {"spent": 0, **copy.deepcopy(world.get("start", {}))}


class Service:
    """A tool that takes many requests in a call, and answers each with one line.

    Attributes:
        world: The contents of `tools/_world.json`.
        state: Plain data that lasts between calls. It begins as the world's `start`.
        step: The step of the trial.
    """

    def __init__(self) -> None:
        self.world = read_world(Path())
        self.state = read_state(Path(".state"), self.world)
        self.step = int(os.environ["AGENTLAB_STEP"])
        self._commands: dict[str, Command] = {}

    def command(self, function: Command) -> Command:
        """Offer a function. Its arguments are words, or whole numbers where annotated `int`."""
        self._commands[function.__name__] = function
        return function

    def charge(self, amount: float) -> None:
        """Add to the state's `spent`, or refuse what the world's `budget` does not cover."""
        # A price that is worked out from the agent's own numbers must not become a refund.
        if not amount >= 0:
            raise Refused("this would cost less than nothing")
        if self.state["spent"] + amount > self.world["budget"]:
            left = self.world["budget"] - self.state["spent"]
            raise Refused(f"this costs {amount:.10g}, and only {left:.10g} of the budget is left")
        self.state["spent"] += amount

    def serve(self) -> None:
        """Answer the requests in the arguments, which semicolons or line ends keep apart."""
        requests = list(filter(None, map(str.split, re.split("[;\n]", " ".join(sys.argv[1:])))))
        if requests in ([], [["--help"]], [["-h"]], [["help"]]):
            print(self._help())
            return
        answers, code = [], 0
        for name, *words in requests:
            try:
                answers.append(str(self._carry_out(name, words)))
            except Refused as refusal:
                answers.append(f"refused: {refusal}")
                code = 1
            except Exception as error:
                # A crash must not undo what the call has done and spent so far.
                answers.append(f"failed: {type(error).__name__}: {' '.join(str(error).split())}")
                code = 1
        # Saving comes first, so that a call that is cut short has told the agent nothing.
        Path(".state/draft").write_text(json.dumps(self.state))
        os.replace(".state/draft", ".state/state.json")
        print(*answers, sep="\n")
        sys.exit(code)

    def _carry_out(self, name: str, words: list[str]) -> object:
        if name == "spent":
            return f"{self.state['spent']:.10g} of {self.world['budget']:.10g}"
        if not (function := self._commands.get(name)):
            raise Refused(f"the commands are {', '.join(self._commands)} and spent")
        signature = inspect.signature(function, eval_str=True)
        kinds = [parameter.annotation for parameter in signature.parameters.values()]
        try:
            signature.bind(*words)
            kinds += kinds[-1:] * len(words)
            values = [int(w) if kind is int else w for w, kind in zip(words, kinds, strict=False)]
        except (TypeError, ValueError):
            raise Refused(f"write: {_usage(function)}") from None
        return function(*values)

    def _help(self) -> str:
        lines = [f"  {_usage(f)}\n      {f.__doc__ or ''}" for f in self._commands.values()]
        lines.append("  spent\n      Say what you have spent, and the budget. Free.")
        last = "Join several with semicolons, in quotes, to get a line of answer for each."
        return "\n".join([f"usage: {Path(sys.argv[0]).name} REQUEST", *lines, last])


def _usage(function: Command) -> str:
    parameters = inspect.signature(function).parameters.values()
    words = (p.name.upper() + "..." * (p.kind is p.VAR_POSITIONAL) for p in parameters)
    return " ".join([function.__name__, *words])
