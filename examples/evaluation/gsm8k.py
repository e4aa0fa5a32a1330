"""GSM8K: sums in words, whose worked answers end in a line such as `#### 18`.

agentlab eval examples/evaluation/gsm8k.py run --agent oracle
"""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from agentlab.evaluation import Evaluation, EvaluationTask, Output, numeric


@dataclass(kw_only=True)
class Gsm8k(Evaluation):
    """Reads `test.jsonl` of openai/grade-school-math."""

    dataset_path: str | Path = Path(__file__).parent / "samples/gsm8k.jsonl"
    shell_tools: bool = False

    def _get_task_id(self, sample: dict) -> str:
        # The file has no ids. These stay the same in any part or order of it.
        return hashlib.sha256(sample["question"].encode()).hexdigest()[:10]

    def _get_first_user_message(self, sample: dict) -> str:
        return f"{sample['question']}\n\nWork it out, and end with a line `Answer: NUMBER`."

    def _get_columns(self, sample: dict) -> dict:
        return {"steps": sample["answer"].count("\n")}

    def _get_scripted_replies(self, sample: dict) -> dict:
        return {"oracle": sample["answer"]}

    def score(self, task: EvaluationTask, output: Output) -> dict:
        return {
            "correct": numeric(output.reply, task.sample["answer"].rpartition("####")[2]),
            "format": bool(re.search(r"Answer: \S+\s*\Z", output.reply)),
        }
