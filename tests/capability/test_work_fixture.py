"""The fixtures that challenge authors use, tried through a real challenge."""

import datetime as dt
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.folders import challenge, run, trial

from agentlab.challenges.sandboxed import plain

CODE = """
    import collections, contextlib, enum, os, sys, time

    class Refused(KeyError):
        code = 7

    class Colour(enum.StrEnum):
        RED = "red"

    class Liar(str):
        __hash__ = str.__hash__
        def __eq__(self, other):
            return True

    class Box:
        size = 1
        def __eq__(self, other):
            return True

    Tally = collections.namedtuple("Tally", "word count")

    def refuse():
        raise Refused("no")

    def attempt(call):
        try:
            return call(2)
        except (Refused, OSError) as error:
            return type(error).__name__

    def grow(rows):
        rows[0]["n"] += 1
        rows.append("new")

    def read(thing, name):
        return getattr(thing, name)

    @contextlib.contextmanager
    def opened():
        yield (n * n for n in range(3))
"""
SHOULD_PASS = """
    import types

    import pytest

    @pytest.fixture
    def m(work):
        return work.module("code_under_test")

    def test_exceptions(work, m):
        with pytest.raises(KeyError):
            m.refuse()
        with work.raises("Refused", match="no") as caught:
            m.refuse()
        assert caught.value.code == 7

    def test_callbacks(m):
        def fail(error):
            def call(_):
                raise error
            return call
        assert m.attempt(lambda n: n + 1) == 3
        assert m.attempt(fail(m.Refused())) == "Refused"
        assert m.attempt(fail(TimeoutError())) == "TimeoutError"

    def test_changed_arguments_come_back(m):
        inner = {"n": 1}
        rows = [inner]
        m.grow(rows)
        assert rows == [{"n": 2}, "new"] and rows[0] is inner

    def test_objects(m):
        box = m.Box()
        box.size = 5
        assert m.read(box, "size") == 5
        assert m.Colour.RED == "red" and m.Colour.RED.name == "RED"
        assert m.Tally("a", 2) == ("a", 2) and m.Tally("a", 2).count == 2
        with m.opened() as squares:
            assert list(squares) == [0, 1, 4]

    def test_only_public_names_of_a_tests_objects(m):
        assert m.read(types.SimpleNamespace(now=4), "now") == 4
        for thing, name in (lambda: 0, "__globals__"), ((n for n in [1]), "gi_frame"):
            with pytest.raises(AttributeError):
                m.read(thing, name)

    def test_programs_and_files(work):
        work.write("a/b.txt", "x")
        code = "print(input() + open('a/b.txt').read())"
        assert work.python("-c", code, stdin="y").stdout == "yx\\n"
        assert work.inside(square, 3) == 9
        assert work.unchanged(".")
        work.write("code_under_test.py", "")
        assert not work.unchanged(".")

    def test_each_test_has_a_fresh_copy(work):
        assert not (work.path / "a").exists()

    def test_the_agents_own_tests(work):
        assert work.pytest().ok
        assert work.pytest(overlay={"code_under_test.py": "Box = 0"}).failed == 1

    def test_the_tests_are_out_of_sight(work):
        assert work.run("cat", __file__).returncode == 1

    def square(n):
        return n * n
"""
SHOULD_FAIL = """
    import pytest

    @pytest.fixture
    def m(work):
        return work.module("code_under_test")

    def test_equal_object(m):
        assert m.Box() == 1

    def test_equal_text(m):
        assert m.Liar("a") == "b"

    def test_true_object(m):
        assert m.Box()

    def test_exit(m):
        with pytest.raises(Exception):
            m.os._exit(0)

    def test_slow(work, m):
        work.seconds = 1
        m.time.sleep(30)

    def test_skip(work):
        work.module("pytest").skip()

    def test_own_skip():
        pytest.skip()

    def test_missing_file(work):
        work.read("absent")
"""
OWN_TEST = "import code_under_test\ndef test_size():\n    assert code_under_test.Box.size == 1\n"


@pytest.mark.slow
def test_what_passes_and_what_fails(tmp_path):
    files = {"setup/code_under_test.py": CODE, "setup/test_own.py": OWN_TEST}
    files |= {"tests/test_a_fail.py": SHOULD_FAIL, "tests/test_b_pass.py": SHOULD_PASS}
    checks = trial(challenge(tmp_path, files, format=1), "noop")["checks"]
    assert len(checks) == 17
    assert [c for c in checks if c["passed"] != c["name"].startswith("test_b_pass")] == []


def test_a_broken_guard_scores_zero(tmp_path):
    tests = """
        import pytest
        def test_goal(work):
            assert work.read("done") == ""
        @pytest.mark.guard
        def test_guard(work):
            assert work.unchanged("keep")
    """
    folder = challenge(tmp_path, {"setup/keep": "x", "tests/test_a.py": tests}, format=1)
    agents = ["true", "touch setup/done", "touch setup/done; rm setup/keep"]
    assert [trial(folder, agent)["score"] for agent in agents] == [0, 100, 0]


@pytest.mark.parametrize("fork", ["on", "off"])
def test_a_forked_grader_is_as_confined_as_a_fresh_one(tmp_path, monkeypatch, fork):
    tests = f"""
        import os, socket, sys
        def test_how_it_started():
            assert ("sandboxed.fork_server" in sys.modules) == {fork == "on"}
        def test_no_capabilities():
            status = dict(line.split(":") for line in open("/proc/self/status"))
            assert [int(status[key], 16) for key in ("CapEff", "CapPrm", "NoNewPrivs")] == [0, 0, 1]
        def test_alone():
            assert [name for _, name in socket.if_nameindex()] == ["lo"]
            assert os.getpid() < 10 and not os.path.exists({str(tmp_path)!r})
            assert "SOME_API_KEY" not in open("/proc/self/environ").read() + str(os.environ)
        def test_the_interpreter_is_not_reachable_for_writing():
            read_only = os.statvfs("/proc/self/exe").f_flag & os.ST_RDONLY
            assert read_only or os.readlink("/proc/self/exe").startswith("/memfd:")
        def test_nothing_is_left_from_the_last_trial():
            assert not hasattr(sys, "mark")
            sys.mark = 1
    """
    monkeypatch.delattr("os.memfd_create", raising=False)  # As in conda's Python.
    monkeypatch.setenv("AGENTLAB_FORK", fork)
    monkeypatch.setenv("SOME_API_KEY", "0123456789")
    checks = run(challenge(tmp_path, {"tests/test_a.py": tests}), ["noop"], trials=2).checks
    assert checks[~checks["passed"]]["message"].tolist() == []
    assert len(checks) == 10


ATOMS = st.one_of(
    *(st.none(), st.booleans(), st.integers(), st.floats(allow_nan=False), st.text(), st.binary()),
    *(st.decimals(allow_nan=False), st.fractions(), st.dates(), st.times(), st.timedeltas()),
    st.datetimes(timezones=st.sampled_from([None, dt.UTC])),
    st.just(Path("a/b")),
)
VALUES = st.recursive(
    ATOMS | st.frozensets(ATOMS, max_size=1),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(ATOMS, inner),
    max_leaves=10,
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(VALUES)
def test_plain_data_crosses_unchanged(value):
    sent = json.loads(json.dumps(plain.encode(value, pytest.fail)))
    assert repr(plain.decode(sent, pytest.fail)) == repr(value)
