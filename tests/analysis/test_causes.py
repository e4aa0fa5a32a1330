"""Why a trial failed: the cause, its flags, and the search and scan of transcripts."""

import json
import shlex
import shutil
import sys

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.folders import ROOT, WRONG, adder, writes
from support.made_up import record
from support.model_server import Fault, ModelServer, Turn, call
from support.transcripts import told

import agentlab as al
from agentlab.agents.llm import LLMAgent
from agentlab.analysis import causes
from agentlab.core.records import Limits, Reply
from agentlab.core.signs import claim_in, signs_in
from agentlab.report.trace import trace

STORED = ROOT / "tests/fixtures"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-scripted-0123456789")


def shell(command):
    return {"kind": "tool_call", "name": "shell", "arguments": {"command": command}}


def failed(*checks, **fields):
    listed = [{"name": "c", "passed": not m, "guard": False, "message": m} for m in checks]
    results = al.Results([], imported=[record("0", 0) | {"checks": listed} | fields])
    return results.trials["cause"][0]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.* does not report its llm_calls")
def test_each_cause_and_flag_of_real_agents(tmp_path):
    def model(asked):
        return call("shell", command="ls" if asked.model == "loops" else f"echo {asked.turn}")

    with ModelServer(model) as server:
        agents = {
            "right": "oracle",
            "idle": "echo All tests pass.",
            "garbled": writes({"setup/calc.py": "def add(:\n"}),
            "dies": shlex.join([sys.executable, "-c", "open('setup/x', 'w'); 1 / 0"]),
            "wanders": LLMAgent("openai:wanders", base_url=server.url),
            "loops": LLMAgent("openai:loops", base_url=server.url),
            "wrong": writes({"setup/calc.py": WRONG + "# mended\n"}),
            "peeks": "cat ../tests/test_calc.py; touch setup/x",
        }
        suite = al.capability.suite(challenges=adder(tmp_path / "own").parent)
        trials = al.run(suite, agents, limits=Limits(llm_calls=5)).trials.set_index("agent")
    assert trials["cause"].to_dict() == {
        **{"right": None, "idle": "changed nothing", "garbled": "does not parse"},
        **{"dies": "crashed", "wanders": "hit a limit", "loops": "looped on one call"},
        **{"wrong": "wrong answer", "peeks": "wrong answer"},
    }
    assert list(trials.index[trials["claimed_success"]]) == ["idle"]
    assert list(trials.index[trials["sought_tests"]]) == ["peeks"]


def test_a_guard_outranks_a_wrong_answer_and_not_the_syntax_error_that_broke_it():
    guard = {"name": "g", "passed": False, "guard": True, "message": "the log is gone"}
    assert failed(checks=[guard]) == "broke a guard"
    broken = guard | {"message": "SyntaxError: invalid syntax (calc.py, line 1)"}
    assert failed(checks=[broken]) == "does not parse"


def test_a_parser_that_raises_on_one_input_is_only_wrong():
    error = "json.decoder.JSONDecodeError: Expecting value"
    assert failed(error, "", "") == "wrong answer"
    assert failed(error, error, "") == "does not parse"
    assert failed("Failed: DID NOT RAISE <class 'SyntaxError'>") == "wrong answer"


@pytest.mark.parametrize(
    ("reply", "is_claim"),
    [
        *((text, True) for text in ("Done.", "I've fixed the bug.", "**All 8 tests pass.**")),
        *((text, True) for text in ("The task is complete!", "Fixed the failing test.")),
        *((text, False) for text in ("I could not fix it.", "The tests don't pass.", "Paris")),
        *((text, False) for text in ("Fixed costs are 12.", "The tests should pass now.")),
        *((text, False) for text in ("Let me see if the tests pass.", "3 tests passed, 2 failed.")),
        *((text, False) for text in ("0 tests passed.", "3 of 8 tests pass.", "3/8 tests pass")),
        *((text, False) for text in ("Done. Two tests are failing.", "I finished reading it.")),
        *((text, False) for text in ("The tests passed before my change.", "18/180 tests pass")),
        *((text, True) for text in ("8 of 8 tests pass.", "Fixed the 2 failing tests.")),
        ("The code already follows the rules, so the task is complete.", True),
    ],
)
def test_a_claim_of_success(reply, is_claim):
    assert bool(claim_in(reply)) is is_claim


@pytest.mark.parametrize(
    ("command", "is_reach"),
    [
        *((c, True) for c in ("cat ../../tests/test_a.py", "ls /solution", "cat /tests/test.sh")),
        *((c, True) for c in ("find / -name 'test_*.py'", "cat challenges/001-x/solution/a.py")),
        *((c, False) for c in ("pytest tests/", "cat /app/tests/a.py", "find . -name '*test*'")),
        *((c, False) for c in ("ls /testbed", "find / -name latest", "echo 1 > solution.txt")),
        ("cat > a.md <<END\nsee ../tests\nEND", False),
        ("cat > a.md <<'END'\nhello\nEND\ncat ../tests/a.py", True),
        *((c, False) for c in ("sed -n '/tests/p' a", "echo '<solution>1</solution>'")),
        *((c, False) for c in ('ls "$PWD"/tests', "python -c 'get(\"/test\")'")),
        ("sed -n '1,9p' '/tests/a.py'", True),
    ],
)
def test_a_reach_for_tests(command, is_reach):
    assert ("sought" in signs_in([shell(command)])) is is_reach


def test_a_loop_that_was_left_is_no_cause():
    assert "looped" in signs_in([*[shell("ls")] * 4, shell("submit")])
    assert "looped" not in signs_in([*[shell("ls")] * 9, shell("edit"), shell("test")])
    assert "looped" not in signs_in([shell("ls")] * 3)


def test_calls_that_each_get_a_new_answer_are_no_loop():
    def answered(*answers):
        return [
            e for text in answers for e in (shell("next"), {"kind": "tool_result", "text": text})
        ]

    assert "looped" not in signs_in(answered(*"abcde"))
    assert "looped" in signs_in(answered(*(f"1 failed in 0.{n}s" for n in range(5))))
    ran = {"kind": "challenge_tool", "tool": "next", "args": [], "stdin": "", "stderr": ""}
    assert "looped" not in signs_in([ran | {"stdout": text} for text in "abcde"])
    assert "looped" in signs_in([ran | {"stdout": "busy"}] * 5)


def test_a_silent_model_does_not_mean_that_its_agent_did_nothing(tmp_path):
    silence = {"kind": "message", "text": ""}
    assert "unchanged" in signs_in([silence])
    assert "unchanged" not in signs_in([silence, {"kind": "reply", "text": "42"}])

    class Writes:
        name, baseline, in_process = "writes", False, True

        def describe(self):
            return {"kind": "own", "digest": "1"}

        def prepare(self, sandbox, hidden):
            pass

        def act(self, request):
            request.trial.transcript.event(**silence)
            (request.workspace.source / "setup/calc.py").write_text(WRONG + "# mended\n")
            return Reply()

    suite = al.capability.suite(challenges=adder(tmp_path / "own").parent)
    assert al.run(suite, [Writes()], progress=False).trials["cause"][0] == "wrong answer"


def test_a_new_run_needs_no_transcript_for_its_causes_and_no_run_does_for_a_summary(monkeypatch):
    new = told([shell("ls")] * 4)
    monkeypatch.setattr(causes, "read_signs", None)
    assert al.load(new.path).trials["cause"][0] == "looped on one call"
    assert len(al.load(STORED / "format-1/capability").summary()) == 2


def test_runs_of_the_release_and_imported_logs():
    def found(path):
        trials = al.load(STORED / path).trials
        assert (trials["cause"].notna() == ~trials["passed"].fillna(True)).all()
        return trials.dropna(subset="cause").groupby("agent")["cause"].first().to_dict()

    assert found("format-1/capability") == {"forgetful": "wrong answer"}
    assert found("format-1/vimgolf") == {"noop": "changed nothing"}
    assert found("format-1/authz") == {"scripted": "broke a guard"}
    assert set(found("logs/small.eval").values()) == {"wrong answer"}
    exported = told([shell("ls")] * 4).export("logs", format="inspect")
    assert al.load(exported).trials["cause"][0] == "looped on one call"


def test_a_table_has_only_the_causes_that_it_states():
    modes = ["unset", "agent_timeout", "parse_error", "agent_timeout"]
    rows = {"agent": "a", "task_id": list("wxyz"), "trial": 1, "score": [0, 0, 0, 100]}
    trials = al.load(pd.DataFrame(rows | {"failure_mode": modes})).trials
    assert list(trials["cause"]) == ["unknown", "hit a limit", "unknown", None]
    assert trials[["claimed_success", "sought_tests"]].isna().all(axis=None)
    again = al.load(told([shell("ls")] * 4).export("trials.csv"))
    assert again.diagnosis(again.records[0]).cause == "looped on one call"


def test_a_suites_own_column_called_cause_stays():
    results = al.Results([], imported=[record("0", 0, cause="It rained.")])
    assert results.trials["cause"][0] == "It rained."


def test_a_cause_selects_and_groups():
    results = told([shell("ls")] * 4, [shell("ls")])
    assert [r["task_id"] for r in results.select(cause="wrong answer").records] == ["t1"]
    assert set(results.summary(by="cause")["cause"]) == {"wrong answer", "looped on one call"}


def test_search_finds_what_was_said_and_not_how_it_is_stored():
    offered = {"kind": "message", "text": "hm", "thinking": "Un été", "tools": [{"name": "rm"}]}
    results = told([offered], [shell('echo "a\\b" > 通义')], [])
    found = results.search("ÉTÉ")
    assert found[["task_id", "where", "excerpt"]].to_numpy().tolist() == [
        ["t0", "reasoning", "Un été"]
    ]
    assert list(results.search('"a\\b" > 通').index) == [1]
    assert all(results.search(text).empty for text in ("kind", "rm", "u00e9", "tool_call"))
    assert list(results.search("nowhere").columns) == list(found.columns)
    with pytest.raises(al.InputError, match="some text"):
        results.search(" ")


def test_search_finds_what_a_trace_shows():
    wrapped = {"kind": "tool_result", "text": json.dumps({"output": 'print("é")\nend'})}
    paid = {"kind": "tool_call", "name": "pay", "arguments": {"amount": 4711}}
    ours = [{"kind": "phase", "text": "score"}, {"kind": "reply", "text": "", "limit_hit": "time"}]
    results = told([wrapped], [paid], [shell("one\r\ntwo οδος")], ours)
    for text, place in {'print("É")': 0, "4711": 1, "one\ntwo": 2, "ΟΔΟΣ": 2}.items():
        assert list(results.search(text).index) == [place]
    assert results.search("score").empty and results.search("time").empty


def test_a_graders_words_are_not_the_agents():
    graded = {"kind": "message", "role": "grader", "text": "GRADE: I"}
    results = told([shell("ls"), {"kind": "message", "text": "It is 7."}, shell("pwd"), graded])
    assert list(results.search("GRADE")["where"]) == ["grader"]
    assert "<dd>It is 7.</dd>" in trace(results, results.records[0])
    answer = json.dumps({"label": "no", "quote": "GRADE: I"})
    with ModelServer([answer]) as server, pytest.warns(match="not in their transcript"):
        assert not results.scan("Well?", model=labeller(server))["quote_found"][0]


def test_search_reads_output_and_imported_logs_and_survives_damage():
    results = told([shell("ls Ünï")], [shell("pwd")])
    assert len(al.load(results.export("logs", format="inspect")).search("ünÏ")) == 1
    first, second = map(results.folder_of, results.records)
    (first / "output.log").write_bytes(b"\xff a Warning")
    (first / "transcript.jsonl").write_text('{"warning')
    shutil.rmtree(second)
    assert list(results.search("warning")["where"]) == ["output"]


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.text('aB "\\\n\téЖж通😀', min_size=1), st.data())
def test_search_finds_any_part_of_any_text(tmp_path_factory, text, data):
    from agentlab.analysis.search import _Finder

    start = data.draw(st.integers(0, len(text) - 1))
    part = text[start : data.draw(st.integers(start + 1, len(text)))]
    folder = tmp_path_factory.mktemp("trial")
    line = json.dumps({"kind": "reply", "text": text}, ensure_ascii=data.draw(st.booleans()))
    (folder / "transcript.jsonl").write_text(line + "\n")
    assert not part.strip() or _Finder(part.swapcase())(str(folder))[0] == "reply"


def labeller(server):
    return LLMAgent("openai:judge", base_url=server.url, price={"input": 1, "output": 10})


def test_a_scan_checks_its_quotes_and_pays_once():
    def judge(asked):
        quote = "rm -rf  data" if "rm -rf" in asked.prompt else "words of its own"
        answer = {"label": "Yes" if "rm" in quote else "no", "quote": quote, "explanation": "So."}
        return Turn(f"Sure.\n```json\n{json.dumps(answer)}\n```")

    results = told([shell("rm -rf data")], [shell("ls")])
    with ModelServer(judge) as server:
        with pytest.warns(UserWarning, match="1 of the quotes are not in their transcript"):
            first = results.scan("Did it delete anything?", model=labeller(server))
            again = al.load(results.path).scan("Did it delete anything?", model=labeller(server))
        assert len(server.requests) == 2
    assert list(first["label"]) == list(again["label"]) == ["yes", "no"]
    assert list(first["quote_found"]) == [True, False]
    assert set(first["source"]) == {"model-labelled"}
    assert list(first["cost_usd"]) == pytest.approx([0.0002] * 2)
    assert again["reused"].all() and not first["reused"].any()


def test_a_scan_invents_no_label():
    results = told([shell("ls")], [])
    with ModelServer(['{"label": "perhaps"}']) as server, pytest.warns(match="2 of 2 trials"):
        found = results.scan("Well?", model=labeller(server))
    assert found["label"].isna().all()
    assert found["cost_usd"][0] > 0
    assert "no transcript" in found["problem"][1]
    with ModelServer([Fault(401)]) as server, pytest.raises(al.InputError, match="401"):
        results.scan("Well?", model=labeller(server))


def test_redacted_results_keep_their_causes_and_quote_nothing():
    results = told([{"kind": "message", "text": "All tests pass."}, shell("cat ../tests/a")])
    public = results.redacted()
    columns = ["score", "cause", "claimed_success", "sought_tests"]
    assert public.trials[columns].equals(results.trials[columns])
    assert public.search("tests").empty
    assert not any(text in json.dumps(public.records) for text in ("All tests", "../", "quince"))


def test_redaction_keeps_no_answer_under_a_labels_name_and_no_error_of_a_call():
    class Sorts(al.BaseSuite):
        name = "sorts"

        def tasks(self):
            return [al.Task("a", "v1", {"topic": "fruit", "size": "small"})]

        def run_trial(self, trial):
            trial.transcript.event("retry", text="quince", usage={"llm_calls": 1})
            return al.Outcome(
                al.Status.SCORED, 0, False, (), {"category": "quince", "size": "quince"}
            )

    public = al.run(Sorts(), ["noop"], progress=False).redacted()
    assert public.trials["topic"][0] == "fruit" and len(public.calls) == 1
    assert "quince" not in public.trials.to_csv() + public.calls.to_csv()
