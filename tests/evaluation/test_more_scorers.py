"""Multiple choice, contains, a pattern and JSON: a wrong or hedged reply must not pass."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentlab import TrialError
from agentlab.evaluation import Choices, contains, multiple_choice, pattern, valid_json
from agentlab.evaluation.coding import code_in

OPTIONS = ["A cell", "Vitamin C", "E. coli", "x_1 * 2"]


@pytest.mark.parametrize(
    ("reply", "chosen"),
    [
        ("B", "B"),
        (" (b)\n", "B"),
        ("**C.** E. coli", "C"),
        ("B) Vitamin C\n\nA cell is too large.", "B"),
        ("Answer: A", "A"),
        ("**Answer:** (D)", "D"),
        ("ANSWER: $c$", "C"),
        ("Answer:\nB. Vitamin C", "B"),
        ("The correct answer is option B, since A is false.", "B"),
        ("The answer is A because cells divide.", "A"),
        (r"So \boxed{\text{C}}.", "C"),
        ("<answer>D</answer>", "D"),
        ("Answer: A\nNo, wait.\nAnswer: B", "B"),
        ("A. A cell: no\nB. Vitamin C: yes\nThe answer is B.", "B"),
        ("I weighed them all.\n\nC", "C"),
        ("vitamin c.", "B"),
        ("Answer: E. coli", "C"),
        ("x_1 * 2", "D"),
        ("Answer: B\n\nFor a germ, the answer would be C.", "B"),
        ("The answer is B. A common wrong answer is C.", "B"),
        ("The answer is B, and A is wrong.", "B"),
        ("Take each answer:\nA. A cell: no\nB. Vitamin C: yes\nSo option B is correct.", "B"),
        ("A. A cell: no\nB. Vitamin C: no\n\n**C**", "C"),
        ("A. A cell: no\nB. Vitamin C: no\n### Final answer\nC. E. coli", "C"),
        ('{"answer": "B"}', "B"),
        ("The answer is 'B'.", "B"),
        ("Answer - D", "D"),
        ("I weigh them to find the right answer:\n\nA. No\nB. Yes\n\nI pick B.", "B"),
        ("The correct answer is:\nA. A cell\n\nB. is a molecule.", "A"),
        ("The answer would be D.", "D"),
        ("I'd go with (C).", "C"),
        ("B is the correct answer.", "B"),
        ("A is correct. B is correct.", ""),
        ("Neither A nor B is correct.", ""),
        ("I choose B or C.", ""),
        ("Answer: B (Vitamin C) or C", ""),
        ("A\nB\nC\nD", ""),
        ("", ""),
        ("The answer is a matter of taste.", ""),
        ("The answer is not B.", ""),
        ("A good question.", ""),
        ("Answer: C++", ""),
        ("Answer: E", ""),
        ("Answer: ABCD", ""),
        ("Answer: A or B", ""),
        ("Answer: (B) or (C)", ""),
        ("Answer: B, C, D", ""),
        ("Answer: B/C", ""),
        ("Answer: B. Vitamin C or C. E. coli", ""),
        ("The answer is B, or maybe C.", ""),
        ("A. A cell\nB. Vitamin C\nC. E. coli\nD. x_1 * 2", ""),
        ("(A) (B) (C)", ""),
    ],
)
def test_the_option_that_a_reply_chooses(reply, chosen):
    passes = [key for key in "ABCD" if multiple_choice(reply, Choices("?", OPTIONS, key)).passed]
    assert "".join(passes) == chosen


@pytest.mark.parametrize(
    ("reply", "chosen"),
    [("C. elegans", "A"), ("Answer: C (A and B)", "C"), ("Answer: B, I think.", "B"), ("A", "A")],
)
def test_words_that_look_like_letters(reply, chosen):
    options = ["C. elegans", "A", "A and B", *"uvwxyz"]
    right = [key for key in "ABCI" if multiple_choice(reply, Choices("?", options, key)).passed]
    assert right == [chosen]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.integers(), min_size=2, max_size=26, unique=True), st.integers(), st.data())
def test_shuffling_keeps_the_right_option(options, seed, data):
    right = data.draw(st.integers(0, len(options) - 1))
    choices = Choices("?", options, right, answer_is="index", seed=seed)
    assert f"\n{choices.right[0]}. {options[right]}\n" in choices.prompt
    passes = [key for key in choices.letters if multiple_choice(f"Answer: {key}", choices).passed]
    assert passes == choices.right


def test_each_question_and_seed_has_its_own_order():
    def places(seed):
        return [Choices(f"Q{n}", OPTIONS, "A", seed=seed).right[0] for n in range(400)]

    assert places(0) == places(0) != places(1)
    assert all(70 < count < 130 for count in Counter(places(0)).values())


@pytest.mark.parametrize("last", ["None of the above", "Both A and B", "(a) or (c)", "a, b and c"])
def test_options_that_name_others_by_place_are_not_shuffled(last):
    options = ["x", "y", "z", last]
    assert all(Choices("?", options, "D", seed=n).options == options for n in range(5))


def test_a_whole_number_may_have_a_point():
    for answer, kind in [(2.0, "text"), ("1.0", "index"), (2.0, "position")]:
        assert Choices("?", [1.0, 2.0, 3.0], answer, answer_is=kind).right == ["B"]


def test_the_right_option_may_stand_twice_but_must_exist():
    assert multiple_choice("C", Choices("?", ["1", "2", "1"], "A")).passed
    for answer in ("D", 1, None, ""):
        with pytest.raises(TrialError, match="not the letter of one of the 3 options"):
            Choices("?", ["1", "2", "3"], answer)


@pytest.mark.parametrize(
    ("reply", "expected", "passed"),
    [
        ("It is New\nYork.", "New York", True),
        ("Oslo", ["Bergen", "Oslo"], True),
        ("It costs $18.", 18.0, True),
        ("首都是北京市", "北京", True),
        ("Use C++!", "C++", True),
        ("I do not know.", "no", False),
        ("oslo", "Oslo", False),
        ("180 118 18.5 1,18 -18 .18 1/18", "18", False),
    ],
)
def test_contains(reply, expected, passed):
    assert contains(reply, expected).passed is passed


def test_the_options_of_contains():
    assert contains("OSLO", "Oslo", ignore_case=True).passed
    assert not contains("Oslo", ["Bergen", "Oslo"], every=True).passed


def test_a_pattern_counts_its_last_match_and_never_an_empty_one():
    assert not pattern("City: Oslo\nCity: Lima", r"City: (\w+)", "Oslo").passed
    assert pattern("city: OSLO\r\n", r"^City: (.+)$", "Oslo", ignore_case=True).passed
    assert pattern("Call 555", r"\d+").passed
    assert not pattern("no digits", r"\d*").passed


SCHEMA = {"properties": {"n": {"type": "number", "maximum": 5}}, "required": ["n"]}


@pytest.mark.parametrize(
    ("reply", "passed"),
    [
        ('{"n": 1}', True),
        ('Here:\n```json\n{"n": 1}\n```\nDone.', True),
        ('```json\n{"n": 1}\n```\n```json\n{"n": 9}\n```', False),
        ('{"n": NaN}', False),
        ('{"n": -1e999}', False),
        ('{"n": 9, "n": 1}', False),
        ('{"n": true}', False),
        ('"n"', False),
        ('{"n": 1} and more', False),
        pytest.param("[" * 100_000, False, id="deep"),
        ("", False),
    ],
)
def test_json_against_a_schema(reply, passed):
    assert valid_json(reply, SCHEMA).passed is passed


def test_json_against_a_value():
    assert valid_json('{"n": 1.0}', SCHEMA, {"n": 1}).passed
    assert not valid_json("[true]", {}, [1]).passed


@pytest.mark.parametrize(
    "scorer",
    [
        lambda: contains("anything", " "),
        lambda: contains("None", None),
        lambda: pattern("", "(", "a"),
        lambda: pattern("", "a", ""),
        lambda: valid_json("", {"type": "nubmer"}),
        lambda: valid_json("1", {"$ref": "other.json"}),
    ],
)
def test_a_fault_of_the_data_set_is_not_the_agents(scorer):
    with pytest.raises(TrialError):
        scorer()


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ("    return 1", "    return 1"),
        ("```\ndef f(): 1\n```\nBetter:\n```py\ndef f(): 2\n```\n```py\nf()\n```", "def f(): 2\n"),
        (
            "```sh\npip\n```\n1. So:\n   ```python\r\n   def f():\r\n       1\r\n   ```",
            "def f():\n    1\n",
        ),
        (
            "```py\nimport re\nimport absent\nN = 2\ndef g(): re, N\n```\n"
            "```py\ndef f(x): g(sum(x))\n```\n```py\nx = input()\nsum = f(x)\n```\n"
            "```\nNot Python!\n```",
            "import re\nN = 2\ndef g():\n    (re, N)\ndef f(x): g(sum(x))\n",
        ),
        ("```python\ndef f(): 1```\nDone.", "def f(): 1"),
        ("Here it is: ```python\ndef f(): 1", "def f(): 1\n"),
        ("```\ndef f():\n    '''\n    ```\n    '''\n```", "def f():\n    '''\n    ```\n    '''\n"),
    ],
)
def test_the_code_of_a_reply(reply, code):
    assert code_in(reply, "f") == code
