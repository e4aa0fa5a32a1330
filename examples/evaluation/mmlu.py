"""MMLU: questions with four options, in a file with no header for each subject.

agentlab eval examples/evaluation/mmlu.py run --agent oracle --shuffle
"""

from dataclasses import dataclass
from pathlib import Path

from agentlab.evaluation import Check, Choices, Evaluation, EvaluationTask, Output, multiple_choice
from agentlab.evaluation.readers import read_samples
from agentlab.evaluation.reading import Reading

NO_HEADER = Reading(columns=["question", "A", "B", "C", "D", "answer"], delimiter=",", quoted=True)


@dataclass(kw_only=True)
class Mmlu(Evaluation):
    """Reads the folder `data/test` of MMLU, or one of its files.

    Attributes:
        shuffle: Put the options in an order that the seed decides.
    """

    dataset_path: str | Path = Path(__file__).parent / "samples/mmlu"
    shell_tools: bool = False
    shuffle: bool = False

    def _get_dataset(self) -> list[dict]:
        path = Path(self.dataset_path)
        return [
            {**row, "subject": file.stem.rpartition("_")[0], "number": number}
            for file in (sorted(path.glob("*.csv")) if path.is_dir() else [path])
            for number, row in enumerate(read_samples(file, reading=NO_HEADER), 1)
        ]

    def _get_task_id(self, sample: dict) -> str:
        return f"{sample['subject']}/{sample['number']}"

    def _get_first_user_message(self, sample: dict) -> str:
        return self.choices(sample).prompt

    def _get_columns(self, sample: dict) -> dict:
        return {"dimension": sample["subject"]}

    def _get_scripted_replies(self, sample: dict) -> dict:
        return {"oracle": f"Answer: {self.choices(sample).right[0]}", "always-a": "Answer: A"}

    def score(self, task: EvaluationTask, output: Output) -> Check:
        return multiple_choice(output.reply, self.choices(task.sample))

    def choices(self, sample: dict) -> Choices:
        options, seed = [sample[letter] for letter in "ABCD"], self.seed if self.shuffle else None
        return Choices(sample["question"], options, sample["answer"], seed=seed)
