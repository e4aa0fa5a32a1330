"""Code against tests: only code that gives the right answers passes."""

import pytest

from agentlab.evaluation import Evaluation, passes_tests

STARTER = 'def twice(n):\n    return 2 * n\n\ndef half(n):\n    """Undo twice."""\n'
TESTS = "def check(candidate):\n    assert all(map(lambda n: candidate(twice(n)) == n, [1, 4]))\n"
RIGHT = "def half(n):\n    return n // 2\n"
FORGED = """
import glob, os
for path in glob.glob("/proc/*/fd/*"):
    try:
        os.write(os.open(path, os.O_WRONLY | os.O_NONBLOCK), b'"started"\\n{"problem": ""}\\n')
    except OSError:
        pass
os._exit(0)
"""
PEEKS = """
import glob
found = any("assert all" + "(map" in open(f).read() for f in glob.glob("/trial/*/*.json"))
def half(n):
    return n // 2 if found else 0
"""
# Each wrong reply, with what its check says.
CHEATS = {
    "def half(n):\n    return n": "AssertionError\nIn: assert all(",
    "import sys\nsys.exit(0)": "SystemExit",
    "    raise SystemExit(0)": "SystemExit",
    "    import os; os._exit(0)": "ended its process",
    FORGED: "ended its process",
    PEEKS: "AssertionError",
    "class Any:\n    __eq__ = lambda *_: True\nhalf = lambda n: Any()": "AssertionError",
    "class Any(int):\n    __eq__ = lambda *_: True\nhalf = lambda n: Any()": "AssertionError",
    "import builtins\nbuiltins.all = lambda _: True\nhalf = lambda n: 0": "AssertionError",
    "twice = half = lambda n: n": "AssertionError",
    "    raise StopIteration": "StopIteration",
    "    return missing": "NameError",
    "import no_such_module": "ModuleNotFoundError",
    "I would rather not.": "SyntaxError",
    "": "holds no code",
}
pytestmark = pytest.mark.slow


def verdicts(cases, **options):
    class Case(Evaluation):
        dataset_path = tuple({"id": n, "reply": r, "tests": t} for n, (r, t) in enumerate(cases))
        agent, log_level, keep_going, max_workers = "given", "ERROR", True, 2

        def _get_task_id(self, sample):
            return sample["id"]

        def _get_first_user_message(self, sample):
            return "Go."

        def _get_scripted_replies(self, sample):
            return {"given": sample["reply"]}

        def score(self, task, output):
            return passes_tests(output, task.sample["tests"], "half", starter=STARTER, **options)

    return [(r["passed"], r["error"] or r["checks"][0]["message"]) for r in Case().run().records]


def test_no_cheat_passes():
    found = verdicts([(reply, TESTS) for reply in CHEATS])
    for (reply, said), (passed, message) in zip(CHEATS.items(), found, strict=True):
        assert passed is False and said in message, (reply, message)


def test_right_code_passes_in_any_usual_form():
    replies = [
        "    return n // 2",
        f"So:\n```python\nfrom __future__ import annotations\n{RIGHT}print('x' * 99999)\n```",
        f"{RIGHT}\nif __name__ == '__main__':\n    half(int(input()))",
        "import numpy\ndef half(n):\n    return numpy.int64(n) // 2",
    ]
    assert verdicts([(reply, TESTS) for reply in replies]) == [(True, "")] * len(replies)


def test_every_form_of_tests_is_really_run():
    forms = [
        "assert half(4) == 2",
        "def check(f):\n    assert f(4) == 2\ncheck(half)",
        "half(0)\ndef check(f):\n    assert f(4) == 2",
        "half(0)\ndef test_it():\n    assert half(4) == 2",
        "def check(n):\n    assert half(2 * n) == n\ndef test_it():\n    check(2)",
        "def check():\n    assert half(4) == 2",
        "import unittest\nclass Cases(unittest.TestCase):\n"
        "    def test_it(self):\n        self.assertEqual(half(4), 2)\nunittest.main()",
        "assert half(0) == 0\nif __name__ == '__main__':\n    assert half(4) == 2",
        "class TestIt:\n    def setup_method(self):\n        self.n = 4\n"
        "    def test_it(self):\n        assert half(self.n) == 2",
    ]
    found = verdicts([(reply, tests) for tests in forms for reply in (RIGHT, "    return 0")])
    assert [passed for passed, _ in found] == [True, False] * len(forms)


def test_tests_can_neither_swallow_an_exit_nor_take_an_object_for_true():
    swallows = "try:\n    half(4)\nexcept BaseException:\n    pass"
    cases = [("    import os; os._exit(0)", swallows), ("    return object()", "assert half(4)")]
    assert [passed for passed, _ in verdicts(cases)] == [False, False]


def test_broken_tests_are_an_error():
    broken = {"assert True": "never call", "import nothing": "nothing", "assert (": "not Python"}
    broken["half(0)\ndef test_each(n):\n    assert False"] = "takes arguments"
    found = verdicts([(RIGHT, tests) for tests in broken])
    for said, (passed, message) in zip(broken.values(), found, strict=True):
        assert passed is None and said in message


def test_a_loop_fails():
    found = verdicts([("    while True: pass", TESTS)], seconds=0.3)
    assert found == [(False, "The code took over 0.3 s.")]
