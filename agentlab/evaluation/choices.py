"""Multiple choice: the options in a seeded order, and the one that a reply chooses."""

from __future__ import annotations

import numbers
import re
from collections.abc import Iterable, Sequence
from string import ascii_uppercase
from typing import Any

from agentlab.core.errors import TrialError, choose
from agentlab.core.files import digest_of
from agentlab.core.records import Check

# The ways in which a data set names the right option. An index counts from 0, a position from 1.
ANSWER_KINDS = ("letter", "index", "position", "text")
HOW_TO_ANSWER = 'End your reply with a line of the form "Answer: LETTER".'
_BY_PLACE = re.compile(
    r"""(?ix) \b(?:all|none|both|neither|either|any|each|two|three)\b .{0,40}
              \b(?:above|below|preceding|foregoing|previous)\b
    | \b[a-e]\)? (?: ,[ ]? | ,?[ ](?:and|n?or|&)[ ] ) \(?[a-e]\b
    | \b(?:option|choice|answer)s?[ ]\(?[a-e]\b
    """
)
_MARKUP = re.compile(r"[*_`$]|\\(?:text\w*|math\w+)|[{}]|\\[()\[\]]")
_LETTER = r"[(\[]?(?P<letter>[A-Za-z])(?![\w+#'-]|\.\w)[)\]]?"
_STATED = re.compile(
    r"(?:(?i:\b(?:answer|(?:correct|best|right) (?:option|choice))(?: is:?| would be| ?:|>))"
    r"|\\boxed)"
    rf"\s{{0,9}}(?:\\boxed)?(?i:(?:option|choice|letter) )?{_LETTER}"
)
_OPENING = re.compile(
    rf"(?i:(?:option|choice) )?{_LETTER}(?:(?<=[)\]])|[.:]|[ \t]*$)", re.MULTILINE
)
_ANOTHER = re.compile(
    r"(?:[ ,/&(]|\b(?:or|and|maybe|perhaps|possibly|option)\b)++\[?"
    r"(?:([A-Z])(?![\w'-])|([a-z])\)?\.?$)"
)
_GOES_ON = re.compile(r" (?!(?:because|since|as|which|is)\b)[a-z]")


class Choices:
    """A question with its options. `prompt` lists them, and `multiple_choice` judges a reply.

    Args:
        answer_is: How `answer` names the right option: by "letter", by "index" from 0, by
            "position" from 1, or by its "text".
        seed: Shuffles the options, in another way for each question. They keep their order if
            one names others by their place, as "None of the above" does.

    >>> sums = Choices("2 + 2?", ["3", "4", "5"], "B", seed=1)
    >>> sorted(sums.options), sums.options["ABC".index(sums.right[0])]
    (['3', '4', '5'], '4')
    """

    def __init__(
        self,
        question: str,
        options: Iterable[object],
        answer: object,
        *,
        answer_is: str = "letter",
        seed: int | None = None,
    ) -> None:
        given = [] if isinstance(options, str) else [*options]
        if not 2 <= len(given) <= len(ascii_uppercase) or any(one is None for one in given):
            raise TrialError(f"A question needs a list of 2 to 26 options, not {options!r:.200}.")
        texts, kind = [str(one).strip() for one in given], choose("kind", answer_is, ANSWER_KINDS)
        if (place := place_of(answer, texts, kind)) is None:
            raise TrialError(
                f"The expected answer {answer!r:.100} is not the {kind} of one of the {len(texts)} "
                f"options. answer_is takes {', '.join(ANSWER_KINDS)}."
            )
        order = list(range(len(texts)))
        if seed is not None and not any(map(_BY_PLACE.search, texts)):
            order.sort(key=lambda n: digest_of(seed, question, texts, n))
        self.question, self.options = question, [texts[n] for n in order]
        self.letters = ascii_uppercase[: len(texts)]
        # A data set may list the right option twice.
        self.right = [ascii_uppercase[n] for n, o in enumerate(self.options) if o == texts[place]]

    @property
    def prompt(self) -> str:
        """The question, the options with their letters, and how to answer."""
        listed = "\n".join(map("{}. {}".format, self.letters, self.options))
        return f"{self.question.strip()}\n\n{listed}\n\n{HOW_TO_ANSWER}"


def multiple_choice(reply: str, choices: Choices) -> Check:
    """Pass if a reply chooses the right option and no other.

    >>> sums = Choices("2 + 2?", ["3", "4", "5"], "B")
    >>> [multiple_choice(reply, sums).passed for reply in ("Not A. Answer: **B**", "4", "B or C")]
    [True, True, False]
    """
    chosen = _chosen(reply, choices)
    if chosen and chosen <= set(choices.right):
        return Check("multiple_choice", True)
    got = " and ".join(sorted(chosen)) or f"no choice in {reply.strip()[-200:]!r}"
    return Check("multiple_choice", False, f"Expected {choices.right[0]}, got {got}.")


def place_of(answer: Any, options: Sequence[str], kind: str) -> int | None:
    """Find the option that an answer of some kind names, if it names one."""
    if isinstance(answer, numbers.Real) and not isinstance(answer, bool) and answer % 1 == 0:
        answer = int(float(answer))
    names = {
        "letter": list(ascii_uppercase[: len(options)]),
        "index": list(map(str, range(len(options)))),
        "position": list(map(str, range(1, len(options) + 1))),
        "text": list(options),
    }[kind]
    text = str(answer).strip().strip("()").upper() if kind == "letter" else str(answer).strip()
    return names.index(text) if text in names else None


def _chosen(reply: str, choices: Choices) -> set[str]:
    text, offered = _MARKUP.sub("", reply).strip(), set(choices.letters)
    for match in reversed(list(_STATED.finditer(text))):
        if letters := _letters_at(match, text, choices):
            return letters
    # A reply that lists the options chooses them all.
    lines = [(line, _OPENING.match(line)) for line in map(str.strip, text.splitlines())]
    opening = {match["letter"].upper() for _, match in lines if match} & offered
    if lines and (lines[0][1] or lines[-1][1]) and opening:
        return opening.union(*(_letters_at(match, line, choices) for line, match in lines if match))
    # Markup may be a part of an option, and so may a final point.
    said = re.sub(r"(?i)\A(?:the )?answer(?: is|:) *", "", reply.strip())
    for spelled in (str, lambda words: words.rstrip(".").casefold()):
        pairs = zip(choices.letters, choices.options, strict=True)
        if said and (same := {key for key, option in pairs if spelled(option) == spelled(said)}):
            return same
    return set()


def _letters_at(match: re.Match[str], text: str, choices: Choices) -> set[str]:
    """Read a letter with any that are offered beside it. "A cell" and "I think" name none."""
    letter, rest = match["letter"], text[match.end() : match.end() + 2000].partition("\n")[0]
    if letter.upper() not in choices.letters:
        return set()
    own = _MARKUP.sub("", choices.options[choices.letters.index(letter.upper())])
    is_quoted = own and rest.lstrip(".:) ").casefold().startswith(own.casefold().rstrip("."))
    is_word = letter.islower() or letter in "AI"
    letters = {letter.upper()}
    if is_quoted:
        rest = rest.lstrip(".:) ")[len(own.rstrip(".")) :]
    while another := _ANOTHER.match(rest):
        letters.add((another[1] or another[2]).upper())
        rest, is_word = rest[another.end() :].removeprefix(")"), False
    if is_word and not is_quoted and match[0].endswith(letter) and _GOES_ON.match(rest):
        return set()
    return letters & set(choices.letters)
