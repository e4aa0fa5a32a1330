"""Runs a data set's tests on one function of an agent's code, which stays in another sandbox.

Standard output gets "started", and then the code's `problem` or the tests' own `fault`.
"""

import ast
import contextlib
import inspect
import json
import linecache
import os
import re
import socket
import sys
import time
import traceback
import types
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from .wire import OPERATIONS, Peer, address_of

_TESTS = "<tests>"
_IS_MAIN = "__name__ == '__main__'"
_RUNNER = re.compile(r"(?:(?:sys\.exit|raise SystemExit)\()?(?:unittest|pytest)\.main\(")
_PATIENCE_SECONDS = 60
# This runs over there. NumPy's scalars would cross as objects that equal nothing.
_LOAD = """
def load(name):
    import solution
    function = getattr(solution, name)
    def call(*arguments, **keywords):
        value = function(*arguments, **keywords)
        return value.item() if type(value).__module__ == "numpy" and value.shape == () else value
    return call
"""


class _Examiner(Peer):
    """The tests' end. Once the code has failed, no handler in the tests can undo that."""

    def __init__(self, shared: Path, seconds: float, end: Callable[..., NoReturn]) -> None:
        super().__init__(_connect(shared))
        self._seconds, self._deadline, self.end = seconds, time.monotonic() + seconds, end
        self.calls = 0

    def entry(self, name: str) -> Callable[..., Any]:
        """Load the code, and give a function that calls into it."""
        remote = self.ask("define", _LOAD, "load")(name)

        def candidate(*arguments: Any, **keywords: Any) -> Any:
            self.calls += 1
            try:
                return remote(*arguments, **keywords)
            except StopIteration as error:
                # It would end a loop over the cases, as if they had all passed.
                raise RuntimeError("The code raised StopIteration.") from error

        return candidate

    def perform(self, operation: str, arguments: list[Any]) -> Any:
        if operation in ("getattr", "setattr"):
            target, name = arguments[:2]
            if type(name) is not str or name[:1] == "_" or type(target).__module__ != "tests":
                raise AttributeError(name)
        return OPERATIONS[operation](*arguments)

    def receive(self) -> dict[str, Any]:
        if (left := self._deadline - time.monotonic()) <= 0:
            self.lost(TimeoutError())
        self.connection.settimeout(left)
        return super().receive()

    def lost(self, cause: Exception) -> NoReturn:
        is_slow = isinstance(cause, TimeoutError)
        how = f"took over {self._seconds:g} s" if is_slow else "ended its process"
        self.end(problem=f"The code {how}.")

    def judge_object(self, kind: str) -> NoReturn:
        self.end(problem=f"Expected plain data, got a {kind[:100]} object.")


def main(private: str, shared: str) -> None:
    """Carry out the order in the private folder."""
    order, report = json.loads(Path(private, "order.json").read_text()), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

    def end(**verdict: str) -> NoReturn:
        os.write(report, json.dumps({k: v[:2000] for k, v in verdict.items()}).encode() + b"\n")
        os._exit(0)

    tests = sys.modules["tests"] = types.ModuleType("tests")
    name, source = order["entry_point"], order["tests"]
    linecache.cache[_TESTS] = (0, None, source.splitlines(keepends=True), _TESTS)
    for ending in ("", "\n" + " " * 16 + "pass"):
        with contextlib.suppress(SyntaxError):
            exec(order["starter"] + ending, vars(tests))
            break
    examiner = _Examiner(Path(shared), order["seconds"], end)
    os.write(report, b'"started"\n')
    try:
        candidate = vars(tests)[name] = examiner.entry(name)
        _run(source, vars(tests), candidate, examiner)
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.line for frame in frames if frame.filename == _TESTS]
        said = f"{type(error).__name__}: {error}".removesuffix(": ")[:1000]
        # One that comes from the agent's code is raised by the wire, not by a test.
        is_own = frames[-1].filename == _TESTS and type(error) is not UnboundLocalError
        if is_own and isinstance(error, NameError | ImportError):
            end(fault=said)
        end(problem=f"{said}\nIn: {lines[-1]}" if lines else said)
    if not examiner.calls:
        end(fault=f"they never call {name}.")
    end(problem="")


def _run(source: str, scope: dict[str, Any], candidate: Any, examiner: _Examiner) -> None:
    """Run the tests' statements, and then whatever tests those only define."""
    given, tree = dict(scope), ast.parse(source)
    tree.body = _as_a_script(tree.body)
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    exec(compile(tree, _TESTS, "exec", dont_inherit=True), scope)
    own = {name: value for name, value in scope.items() if value is not given.get(name)}
    for name, value in own.items():
        if getattr(value, "__module__", None) != "tests":
            continue
        if isinstance(value, type) and issubclass(value, unittest.TestCase):
            unittest.defaultTestLoader.loadTestsFromTestCase(value).debug()
        elif isinstance(value, type) and name.startswith("Test"):
            for method in (method for method in dir(value) if method.startswith("test")):
                if set_up := getattr(case := value(), "setup_method", None):
                    set_up(*[method][: len(inspect.signature(set_up).parameters)])
                getattr(case, method)()
        elif isinstance(value, types.FunctionType) and name.startswith("test"):
            if not (value.__code__.co_argcount or inspect.iscoroutinefunction(value)):
                value()
            elif name not in used:
                examiner.end(fault=f"{name} is async or takes arguments, so it can't be run.")
        elif name == "check" and not (name in used and _is_called(tree, value, examiner)):
            value(*[candidate][: len(inspect.signature(value).parameters)])


def _as_a_script(statements: list[ast.stmt]) -> list[ast.stmt]:
    """Take in what only a script would run, and leave out a test runner, which would exit."""
    kept = []
    for statement in statements:
        if isinstance(statement, ast.If) and ast.unparse(statement.test) == _IS_MAIN:
            kept += _as_a_script(statement.body)
        elif not _RUNNER.match(ast.unparse(statement)):
            kept.append(statement)
    return kept


def _is_called(tree: ast.Module, check: Any, examiner: _Examiner) -> bool:
    """Tell whether the tests call `check` by themselves, or have it as a helper."""
    definitions = (node for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef))
    tests = (node for node in definitions if node.name.lower().startswith("test"))
    in_tests = (getattr(node, "id", "") == "check" for test in tests for node in ast.walk(test))
    return bool(examiner.calls or len(inspect.signature(check).parameters) > 1 or any(in_tests))


def _connect(shared: Path) -> socket.socket:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (shared / "ready").exists():
        if time.monotonic() > deadline:
            raise SystemExit("The sandbox for the agent's code did not start.")
        time.sleep(0.002)
    connection = socket.socket(socket.AF_UNIX)
    with address_of(str(shared / "socket")) as address:
        connection.connect(address)
    order = {"folder": str(shared), "output": os.devnull, "pytest": False}
    connection.sendall(json.dumps(order).encode() + b"\n")
    return connection
