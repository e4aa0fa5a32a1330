"""HumanEval: finish a Python function, which hidden tests then call.

agentlab eval examples/evaluation/humaneval.py run --agent oracle
"""

from dataclasses import dataclass
from pathlib import Path

from agentlab.evaluation import Check, Evaluation, EvaluationTask, Output, passes_tests


@dataclass(kw_only=True)
class HumanEval(Evaluation):
    """Reads `HumanEval.jsonl.gz` of openai/human-eval."""

    dataset_path: str | Path = Path(__file__).parent / "samples/humaneval.jsonl"
    shell_tools: bool = False

    def _get_task_id(self, sample: dict) -> str:
        return sample["task_id"]

    def _get_first_user_message(self, sample: dict) -> str:
        return (
            f"Finish this function. Reply with it in one block.\n\n```python\n{sample['prompt']}```"
        )

    def _get_scripted_replies(self, sample: dict) -> dict:
        return {"oracle": f"```python\n{sample['prompt']}{sample['canonical_solution']}\n```"}

    def score(self, task: EvaluationTask, output: Output) -> Check:
        sample = task.sample
        return passes_tests(output, sample["test"], sample["entry_point"], starter=sample["prompt"])
