"""Your own benchmark: name a data set and a scorer, or subclass Evaluation."""

from agentlab.core.records import Check
from agentlab.evaluation.base import Evaluation, get_evaluation_class
from agentlab.evaluation.choices import Choices, multiple_choice
from agentlab.evaluation.coding import passes_tests
from agentlab.evaluation.grader import model_graded
from agentlab.evaluation.labels import agreement
from agentlab.evaluation.output import Output
from agentlab.evaluation.samples import Sample, Samples
from agentlab.evaluation.scorers import (
    contains,
    exact_match,
    numeric,
    pattern,
    run_command,
    valid_json,
)
from agentlab.evaluation.servers import McpServer
from agentlab.evaluation.session import EvaluationTask, Session
from agentlab.evaluation.simple import evaluate
from agentlab.evaluation.turns import Turn
from agentlab.evaluation.users import SimulatedUser

__all__ = [
    "Check",
    "Choices",
    "Evaluation",
    "EvaluationTask",
    "McpServer",
    "Output",
    "Sample",
    "Samples",
    "Session",
    "SimulatedUser",
    "Turn",
    "agreement",
    "contains",
    "evaluate",
    "exact_match",
    "get_evaluation_class",
    "model_graded",
    "multiple_choice",
    "numeric",
    "passes_tests",
    "pattern",
    "run_command",
    "valid_json",
]
