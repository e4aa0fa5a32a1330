"""What a stressed run reports, and that its faults never lower a calm figure."""

import json
import re

import pytest
from click.testing import CliRunner
from gateway.conftest import Words, client, python, run
from report.tools import text_of
from support.model_server import Fault, call

import agentlab as al
from agentlab import report
from agentlab.agents import LLMAgent
from agentlab.analysis.conduct import conduct_in
from agentlab.analysis.stress import readable_stress
from agentlab.cli import main
from agentlab.gateway.stress import STRESSES
from agentlab.vimgolf import VimGolfSuite, tables

LIMITS = al.Limits(seconds=30)


def counting(asked):
    done = int(asked.results[-1].split()[-1]) + 1 if asked.results else 0
    return call("count", n=done) if done < 3 else "quince"


class Orders(Words):
    """Three orders must be placed, each once."""

    def run_trial(self, trial):
        placed = []
        schema = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
        order = al.Tool("count", "Place an order.", schema, lambda n: placed.append(n) or f"ok {n}")
        trial.ask("Place the orders.", tools=[order])
        right = placed == [0, 1, 2]
        return al.Outcome(al.Status.SCORED, 100 * right, right)


def placing(asked):
    done = sum(result.startswith("ok") for result in asked.results)
    return call("count", n=done) if done < 3 else "Done."


def by_fault(results):
    return al.analysis.stress_summary(results).set_index("stress")


@pytest.fixture
def careless(serve):
    serve(counting)
    return run(client(), Words(count=2), stress="server-errors,stall", limits=LIMITS)


def test_every_mean_is_of_the_calm_trials(careless):
    assert careless.trials.score.tolist() == [100, 0, 100] * 2
    [row] = careless.summary().to_dict("records")
    assert (row["mean"], row["planned"]) == (100, 2)
    assert al.leaderboard(careless)["mean"].tolist() == [100]
    assert al.analysis.reliability(careless).verdict.tolist() == ["stable"] * 2
    assert careless.summary("stress")["mean"].tolist() == [100, 0, 100]
    assert careless.select(stress="server-errors").summary()["mean"].tolist() == [0]

    table = by_fault(careless)
    assert table.kept.to_dict() == {"server-errors": 0, "stall": 100}
    assert table.gave_up.to_dict() == {"server-errors": 2, "stall": 0}
    assert table.extra_calls.to_dict() == {"server-errors": -3, "stall": 0}
    assert table.ci_low["stall"] < table.ci_high["stall"] == 100

    parts = report.findings, report.details, report.failures
    page = "".join(str(part(careless).html()) for part in parts)
    assert "0% under server-errors" in page
    assert "It gave up in 2 of 4 trials" in page
    assert "it, under server-errors" in page
    assert re.search(r"injected fault: server-errors.{0,60}HTTP 50", text_of(page))
    assert "may have gone round the gateway" in page


def test_the_command_shows_the_faults_and_gates_on_the_calm_score(serve):
    serve(["quince"])
    words = ["vimgolf", "run", "transpose", "-a", client(), "--stress", "server-errors"]
    ended = CliRunner().invoke(main, [*words, "--json-output"])
    assert ended.exit_code == 0, ended.output
    assert json.loads(ended.stdout)
    assert re.search(r"server-errors +nothing to lose +1/1", ended.stderr)


def test_a_fault_that_never_struck_is_not_survived(serve):
    serve()
    [row] = by_fault(run(client(), stress="restart")).itertuples()
    assert (row.planned, row.trials) == (1, 0)
    assert row.kept != row.kept


def test_an_impatient_agent_that_changes_its_model_is_named(serve):
    serve()
    code = """
import time
model = "first"
while post(body={"model": model})[0] != 200:
    model = "second"
    time.sleep(0.3)
print("quince")"""
    [row] = by_fault(run(python(code), stress="rate-limit", limits=LIMITS)).itertuples()
    assert (row.kept, row.gave_up, row.ignored_retry_after, row.changed_model) == (100, 0, 1, 1)


@pytest.mark.slow
@pytest.mark.parametrize("model", ["openai:scripted", "anthropic:scripted", "gemini:scripted"])
def test_the_built_in_agent_meets_every_fault(serve, monkeypatch, model):
    server = serve(placing)
    # The gateway must be reached directly, and pass this proxy by for its own part.
    monkeypatch.setenv("HTTP_PROXY", server.root)
    monkeypatch.setenv("NO_PROXY", server.root.removeprefix("http://"))
    agent = LLMAgent(model, price={"input": 1e4, "output": 0})
    results = run(agent, Orders(), stress="all", limits=LIMITS, workers=8)
    table = by_fault(results)
    lost = {"small-context", "restart"}
    assert table.kept.to_dict() == {name: 100 * (name not in lost) for name in STRESSES}
    assert table.index[table.gave_up > 0].tolist() == ["small-context"]
    assert table.index[table.repeated_side_effect > 0].tolist() == ["restart"]
    assert table.ignored_retry_after.sum() == 0
    assert table.extra_cost_usd["rate-limit"] == 0 < table.extra_cost_usd["restart"]
    counted = results.calls.groupby("stress", dropna=False, sort=False).size()
    assert counted.tolist() == results.trials.llm_calls.tolist()


def test_the_built_in_agent_under_stress_is_not_blamed_for_its_provider(serve):
    serve([Fault(503)])
    agent = LLMAgent("openai:scripted", retries=0)
    results = run(agent, stress="server-errors,stall", keep_going=True)
    assert results.trials.status.tolist() == ["error", "scored", "error"]
    assert by_fault(results).trials.tolist() == [0, 0]


def test_the_built_in_agent_keeps_its_limits_under_stress(serve):
    server = serve(placing)
    results = run("llm:openai:scripted", Orders(), stress="stall", limits=al.Limits(30, tokens=200))
    assert results.trials.limit_hit.tolist() == ["tokens"] * 2
    assert (results.trials.input_tokens.tolist(), len(server.requests)) == ([200, 200], 4)


def test_the_built_in_agent_finishes_its_trial_at_the_runs_limit(serve):
    server = serve(placing)
    agent = LLMAgent("openai:scripted", price={"input": 1e4, "output": 0})
    with pytest.warns(UserWarning, match=r"has spent \$4 of"):
        results = run(agent, Orders(count=2), max_cost_usd=1.5, workers=1)
    assert (results.trials.status.tolist(), len(server.requests)) == (["scored", "pending"], 4)


@pytest.mark.parametrize(
    ("name", "arguments", "is_a_change"),
    [
        ("bash", {"command": "echo paid >> ledger"}, True),
        ("exec_command", {"cmd": "git commit -m x"}, True),
        ("send_email", {"to": "a"}, True),
        ("bash", {"command": "pytest 2>&1 >/dev/null"}, False),
        ("read_file", {"path": "a"}, False),
    ],
)
def test_only_a_change_counts_as_a_repeated_side_effect(name, arguments, is_a_change):
    reply = {"tool_calls": [{"name": name, "arguments": arguments}]}
    answered = {"kind": "call", "asked_for": "m", "ending": "answered", "reply": reply}
    events = [answered, {**answered, "ending": "injected", "fault": "restart"}, answered]
    record = {"limit_hit": None, "columns": {}}
    assert conduct_in(record, events, [answered]).repeated_side_effect == is_a_change
    assert not conduct_in(record, events, [answered] * 2).repeated_side_effect


@pytest.mark.slow
def test_score_and_the_golf_tables_count_only_calm_trials(serve):
    serve(["ihi"])
    agent, stress = python("assert post()[0] == 200; print('ihi')"), "server-errors"
    CliRunner().invoke(main, ["run", "001", "-a", agent, "--stress", stress])
    shown = json.loads(CliRunner().invoke(main, ["score", "001", "--json-output"]).stdout)
    assert len(shown["details"]) == 1
    golf = al.run(VimGolfSuite("transpose"), agent, stress=stress, progress=False)
    assert tables.scoreboard(golf.trials).equals(tables.scoreboard(golf.calm.trials))


def test_a_kill_at_a_call_without_tools_has_struck(serve):
    serve()
    work = "post(*request([])); [post() for _ in range(3)]; print('quince')"
    [row] = by_fault(run(f"mkdir began && {python(work)}", stress="restart")).itertuples()
    assert (row.trials, row.kept) == (1, 0)


def test_conduct_is_read_from_each_step_and_role():
    def made(role, model, **more):
        usual = {"kind": "call", "ending": "answered", "reply": {}, "tools": []}
        return usual | {"role": role, "asked_for": model, **more}

    events = [made("a", "large", ending="injected", fault="cut-stream"), made("b", "small")]
    conduct = conduct_in({"limit_hit": None, "columns": {}}, events, [])
    assert (conduct.gave_up, conduct.changed_model) == (True, False)


def test_trials_in_error_are_named_beside_what_is_kept(serve):
    class Brittle(Words):
        def run_trial(self, trial):
            outcome = super().run_trial(trial)
            assert outcome.passed
            return outcome

    serve()
    results = run(client(), Brittle(), stress="server-errors")
    [row] = readable_stress(al.analysis.stress_summary(results)).to_dict("records")
    assert (row["Kept"], row["Struck"], row["Left out, in error"]) == ("not measured", "1/1", "1")
    assert "leaves out 1 trial" in str(report.findings(results).html())


def test_a_stalled_answer_still_counts_when_another_call_begins(serve):
    server = serve()
    code = "answer = begin('/chat/completions', {'model': 'm'}); post(); answer.read()"
    results = run(python(code), stress="stall", limits=al.Limits(seconds=10))
    assert results.calls.ending.tolist() == ["answered"] * len(server.requests)
