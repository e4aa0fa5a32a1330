"""Puts a sample to its agent: once, turn by turn, or until it says that it has finished."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from agentlab.agents import CommandAgent, FunctionAgent, LLMAgent
from agentlab.agents.mcp_client import OWN_TOOLS
from agentlab.agents.team import default_player
from agentlab.agents.tools import UncheckedTool
from agentlab.core.errors import TrialError
from agentlab.core.protocols import Agent
from agentlab.core.records import Reply, Tool
from agentlab.core.trial import Trial
from agentlab.evaluation import users
from agentlab.evaluation.scripted import Scripted
from agentlab.evaluation.session import Session
from agentlab.evaluation.tools import Toolbox, ToolLike
from agentlab.evaluation.turns import Turn, recorded, retold

DEFAULT_MAX_CALLS = 100
HOW_TO_FINISH = "When the task is done, call the tool `finish_task`, or run that command."
NOT_FINISHED = "You have worked on this already, and your files are as you left them. Carry on."


def converse(
    session: Session,
    agent: Agent,
    max_calls: int,
    until_finished: bool,
    tools: Iterable[ToolLike] = (),
    *,
    shell_tools: bool = True,
) -> Reply:
    """Run the agent, and give its last reply."""
    trial, user = session.trial, users.checked(session.task.user_turns)
    if user and until_finished:
        raise TrialError("A user ends a conversation, so it can't run_until_explicit_finish.")
    # The runner reports what really acted.
    trial.agent, trial.sandbox = agent, session
    max_calls = min(max_calls, trial.limits.llm_calls or max_calls)
    options = _workplace(session, agent, max_calls, shell_tools)
    with Toolbox() as toolbox:
        taken = [*(OWN_TOOLS if shell_tools else ["finish"]), "finish_task"]
        own = toolbox.fill(tools, trial, taken)
        options["tools"] += [recorded(tool, session.turns) for tool in own]
        if own or user:
            session.turns.append(Turn("user", session.task.first_user_message))
        if user:
            reply = _talk(session, user, max_calls, options)
        elif until_finished and not _finishes_by_itself(agent):
            reply = _work_in_rounds(session, max_calls, options)
        else:
            reply = _ask(trial, session.task.first_user_message, max_calls, options)
        toolbox.keep_state()
    return reply


def _workplace(session: Session, agent: Agent, max_calls: int, shell_tools: bool) -> dict[str, Any]:
    # Folders that an agent can't use would take longer to make than it takes to answer.
    is_bare = isinstance(agent, FunctionAgent) and agent.in_process and agent.takes_only_prompt
    is_bare |= isinstance(agent, Scripted)
    is_bare |= not shell_tools and isinstance(default_player(agent), LLMAgent)
    bare: dict[str, Any] = {"tools": [], "limits": session.limits}
    options = bare if is_bare else session.workplace(agent) | ({} if shell_tools else {"tools": []})
    # A program that is told of a limit and reports nothing gets a warning, which nobody wants
    # for a limit that they never set.
    is_program = isinstance(default_player(agent), CommandAgent | FunctionAgent)
    if max_calls != DEFAULT_MAX_CALLS or not is_program:
        options["limits"] = replace(session.limits, llm_calls=max_calls)
    return options


def _ask(trial: Trial, prompt: str, max_calls: int, options: dict[str, Any]) -> Reply:
    excused = trial.spending.excused_calls
    reply = trial.ask(prompt, **options)
    calls = (reply.usage.llm_calls or 0) - (trial.spending.excused_calls - excused)
    return _stopped(trial, "llm_calls") if calls > max_calls else reply


def _talk(
    session: Session, user: users.UserTurns, max_calls: int, options: dict[str, Any]
) -> Reply:
    """Let user and agent take turns, until the user ends or the agent fails or meets a limit."""
    trial, turns = session.trial, session.turns
    remembers = isinstance(default_player(trial.agent), LLMAgent)
    options |= {"memory": []} if remembers else {}
    messages = users.messages(user, turns, session.models, session.aside)
    while True:
        prompt, step = turns[-1].text if remembers else retold(turns), len(trial.replies) + 1
        reply = trial.ask(prompt, step=step, **options)
        turns.append(Turn("agent", reply.text))
        if (trial.spent.llm_calls or 0) > max_calls:
            return _stopped(trial, "llm_calls")
        try:
            if reply.exit_code or reply.limit_hit or not (message := next(messages, None)):
                return reply
        except users.OutOfTurns:
            return _stopped(trial, "turns")
        turns.append(Turn("user", message))


def _work_in_rounds(session: Session, max_calls: int, options: dict[str, Any]) -> Reply:
    """Prompt again until the agent finishes. A round counts as at least one model call."""
    trial, prompt, finished = session.trial, session.task.first_user_message, threading.Event()
    options["tools"].append(_finish_task(finished, trial.agent))
    options["counts_calls"] = True
    while True:
        reminder = f"{NOT_FINISHED} " if trial.replies else ""
        step = len(trial.replies) + 1
        reply = trial.ask(f"{prompt}\n\n{reminder}{HOW_TO_FINISH}", step=step, **options)
        if finished.is_set() or reply.exit_code or reply.limit_hit:
            return reply
        calls = sum(past.usage.llm_calls or 1 for past in trial.replies)
        if max(step, calls - trial.spending.excused_calls) >= max_calls:
            return _stopped(trial, "llm_calls")


def _stopped(trial: Trial, limit: str) -> Reply:
    reply = trial.replies[-1]
    trial.replies[-1] = replace(reply, limit_hit=reply.limit_hit or limit)
    return trial.replies[-1]


def _finishes_by_itself(agent: Agent) -> bool:
    if isinstance(agent, CommandAgent | FunctionAgent):
        return False
    return bool(agent.describe().get("options", {}).get("explicit_finish"))


def _finish_task(finished: threading.Event, agent: Agent) -> Tool:
    def finish_task(**_: Any) -> str:
        finished.set()
        # What a command prints is its reply.
        quiet = isinstance(default_player(agent), CommandAgent)
        return "" if quiet else "The task is marked as finished."

    nothing = {"type": "object", "properties": {}}
    return UncheckedTool("finish_task", "Say that the task is done.", nothing, finish_task)
