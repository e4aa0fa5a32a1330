"""Where agentlab's own files are, in a checkout and in an installed wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
RUNS = Path("runs")


def bundled(name: str) -> Path:
    """Locate the shipped `challenges`, `ladders`, `data` or `notebooks`."""
    installed = PACKAGE / "_bundled"
    return (installed if installed.is_dir() else PACKAGE.parent) / name


def answer_keys() -> list[Path]:
    """List the places in this installation that hold tests and solutions."""
    if (PACKAGE / "_bundled").is_dir():
        return [PACKAGE / "_bundled"]
    names = ("challenges", "ladders", "data", "tests", "reports", "runs", "build", "dist", ".git")
    return [PACKAGE.parent / name for name in names]
