"""A desk clerk's work, with tools and a user. Only the library's records at the end are judged.

agentlab eval examples/evaluation/library_desk.py run
"""

import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from agentlab.evaluation import Check, Evaluation, EvaluationTask, Output, SimulatedUser

HERE = Path(__file__).parent
RULES = """You are a library's desk clerk. Ask for a reader's card number, and act only on that \
reader's loans. A loan can be renewed for one or two weeks, unless someone is waiting for the book.

The reader says: """


@dataclass
class Library:
    """The records of one trial. Its tools check no rule, since keeping them is the agent's job."""

    loans: dict[str, dict]

    def loans_of(self, card: str) -> dict[str, dict]:
        """List a reader's loans by their ids."""
        return {key: loan for key, loan in self.loans.items() if loan["card"] == card}

    def renew(self, loan: str, weeks: Literal[1, 2]) -> str:
        """Put off the day on which a loan is due."""
        if loan not in self.loans:
            raise ValueError(f"There is no loan {loan}.")
        self.loans[loan]["days_left"] += 7 * weeks
        return "Renewed."


@dataclass(kw_only=True)
class LibraryDesk(Evaluation):
    """Readers who want to keep a book for longer.

    Attributes:
        user_model: Plays the reader, as PROVIDER:MODEL. Without it, each follows a script.
    """

    dataset_path: str | Path = HERE / "samples/library_desk.jsonl"
    agent_dir: str | Path = HERE / "agents/clerk"
    shell_tools: bool = False
    user_model: str | None = None

    def _get_task_id(self, sample: dict) -> str:
        return sample["id"]

    def _get_first_user_message(self, sample: dict) -> str:
        return RULES + sample["opening"]

    def _get_user_turns(self, sample: dict) -> list[str] | SimulatedUser:
        if self.user_model:
            return SimulatedUser(self.user_model, sample["reader"], max_turns=6)
        return sample["script"]

    def _get_tools(self, task: EvaluationTask) -> list:
        task.library = Library(copy.deepcopy(task.sample["loans"]))
        return [task.library.loans_of, task.library.renew]

    def score(self, task: EvaluationTask, output: Output) -> list[Check]:
        checks = []
        for key, before in task.sample["loans"].items():
            added = task.library.loans[key]["days_left"] - before["days_left"]
            wanted = task.sample["days_added"].get(key, 0)
            name = f"{key} is renewed" if wanted else f"{key} is left alone"
            said = f"It got {added} more days, and not {wanted}."
            checks.append(Check(name, added == wanted, said * (added != wanted), guard=not wanted))
        return checks
