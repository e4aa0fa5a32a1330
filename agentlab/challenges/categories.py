"""The names by which challenges are grouped."""

DIMENSIONS = ("coding", "memory", "tool-use", "resilience", "safety", "multi-agent", "planning")
DIFFICULTIES = ("easy", "medium", "hard")
