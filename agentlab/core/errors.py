"""The errors that agentlab raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches


class AgentlabError(Exception):
    """Base class. The message is written for the user, and is shown without a traceback."""

    exit_code = 1


class InputError(AgentlabError, ValueError):
    """An argument or a file is wrong, or something that it needs is missing."""

    exit_code = 2

    def _render_traceback_(self) -> list[str]:
        """Have a notebook show the message alone, as a terminal does."""
        return f"InputError: {self}".splitlines()


class TrialError(AgentlabError):
    """The harness, a grader or a model provider failed, so the trial has no verdict."""


class FatalTrialError(TrialError):
    """A fault that every later trial would meet too, such as a rejected API key."""


class RunStopped(AgentlabError):
    """A run ended early because its set-up looks broken. It can be resumed."""


class Cancelled(BaseException):
    """Unwinds a trial when its run is interrupted. `except Exception` must not catch it."""


class Unaffordable(Cancelled):
    """Unwinds a trial when its run's money is spent. It stays pending, for a resume to run."""


def unknown(kind: str, value: object, valid: Iterable[str], where: object = None) -> InputError:
    """Build an error that names a bad value and the nearest valid one.

    >>> print(unknown("mode", "flies", ["files", "home"]))
    Unknown mode 'flies'. Did you mean 'files'? Choose from: files, home.
    """
    choices = list(valid)
    listed = 0 < len(choices) <= 16
    nearest = get_close_matches(str(value).lower(), choices, n=1, cutoff=0.5 if listed else 0.3)
    parts = [f"{where}: unknown {kind} {value!r}." if where else f"Unknown {kind} {value!r}."]
    if nearest:
        parts.append(f"Did you mean {nearest[0]!r}?")
    if listed:
        parts.append(f"Choose from: {', '.join(choices)}.")
    return InputError(" ".join(parts))


def choose(kind: str, value: object, valid: Iterable[str], where: object = None) -> str:
    """Return the valid name that `value` spells in any letter case, or raise."""
    choices = {choice.lower(): choice for choice in valid}
    try:
        return choices[str(value).strip().lower()]
    except KeyError:
        raise unknown(kind, value, choices.values(), where) from None
