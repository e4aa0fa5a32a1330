"""Takes one sample through an evaluation's phases, and scores what they collect."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from agentlab.core.evidence import NotRegradable, refuse_another_question
from agentlab.core.files import digest_of
from agentlab.core.records import Outcome
from agentlab.core.secrets import redact
from agentlab.core.transcript import EVENTS_FILE, read_events
from agentlab.core.trial import Trial
from agentlab.evaluation import notes, users
from agentlab.evaluation.awaiting import finished
from agentlab.evaluation.entries import Entry
from agentlab.evaluation.hooks import Hooks
from agentlab.evaluation.output import EXPORTS, REPLY, TURNS, Output, keep_reply, put_back
from agentlab.evaluation.rounds import HOW_TO_FINISH
from agentlab.evaluation.servers import SERVERS
from agentlab.evaluation.session import EvaluationTask
from agentlab.evaluation.verdicts import outcome_of
from agentlab.sandbox.environment.layout import Layout


def run(evaluation: Hooks, task: EvaluationTask, entry: Entry) -> Outcome:
    """Run the phases that follow the task's creation, and then `score`."""
    question, added = _question(task, entry), notes.Notes(task)
    evidence = task.session.trial.evidence
    try:
        output = _work(evaluation, task)
        added.keep()
        evidence.seal(question, (EXPORTS, EVENTS_FILE, REPLY, TURNS, SERVERS, notes.NOTES))
        with evidence.lending(EXPORTS):
            return outcome_of(finished(evaluation.score(task, output)))
    finally:
        put_back(task)


def regrade(evaluation: Hooks, task: EvaluationTask, entry: Entry) -> Outcome:
    """Score the kept reply and files again, unless the question has changed."""
    trial, what = task.session.trial, f"{entry.sample.place}: the prompt or the inputs"
    refuse_another_question(trial.record, _question(task, entry), what)
    if "kept" not in trial.record and trial.record.get("task_digest") != trial.task.digest:
        _refuse_another_prompt(task, what)
    task.session.layout = Layout(task.session.config.working_dir, None, _no_sandbox)
    notes.restore(task, evaluation._get_tools)
    return outcome_of(finished(evaluation.score(task, Output.kept(task))))


def note(evaluation: Hooks, trial: Trial, phase: str) -> None:
    """Say that a phase begins, if the log level asks for that."""
    if evaluation.log_level.upper() == "DEBUG":
        trial.transcript.event("phase", text=phase)
        print(f"{trial.task.id!r}: {phase}", file=sys.stderr)


def _work(evaluation: Hooks, task: EvaluationTask) -> Output:
    trial = task.session.trial
    try:
        os.makedirs(task.output_dir, exist_ok=True)
        finished(evaluation._before_generate_one_callback(task))
        note(evaluation, trial, "prepare the environment")
        evaluation._prepare_environment(task)
        note(evaluation, trial, "prepare the agent")
        agent = evaluation._prepare_agent(task)
        note(evaluation, trial, "run the agent")
        try:
            reply = evaluation._run_agent(task, agent)
        except Exception:
            evaluation._collect_outputs(task, Output(task, ""))
            raise
        note(evaluation, trial, "collect the outputs")
        evaluation._collect_outputs(task, output := Output(task, reply.text))
        keep_reply(task, reply)
        return output
    finally:
        note(evaluation, trial, "clean up")
        try:
            evaluation._cleanup(task)
        finally:
            task.session.close()


def _question(task: EvaluationTask, entry: Entry) -> str:
    """Hash what an agent is given. An expected answer may be mended without changing it."""
    asked = [task.first_user_message, entry.inputs_digest, *map(redact, task.setup)]
    return digest_of(*asked, *users.described(task.user_turns))


def _refuse_another_prompt(task: EvaluationTask, what: str) -> None:
    """Go by the transcript, where the trial's record has no digest of its question."""
    asked = [event["text"] for event in read_events(task.output_dir) if event["kind"] == "prompt"]
    prompt = task.session.trial.secrets.mask(task.first_user_message)
    if asked and asked[0] not in (prompt, f"{prompt}\n\n{HOW_TO_FINISH}"):
        raise NotRegradable(f"{what} changed after the agent had worked on it.")


def _no_sandbox(_: str) -> Path:
    raise NotRegradable("`score` uses the sample's sandbox, which is not kept. Use the exports.")
