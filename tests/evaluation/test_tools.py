"""Tools of your own and conversations reach every kind of agent, and start fresh in each trial."""

import datetime
import functools
import json
import re
from http import HTTPStatus
from pathlib import Path

import pytest
from support.model_server import ModelServer, Turn, call

import agentlab as al
from agentlab.evaluation import McpServer, SimulatedUser
from agentlab.evaluation.tools import tool_from

SERVER = """
import os, pathlib
from mcp.server.fastmcp import FastMCP

server, added = FastMCP("tally"), []

@server.tool()
def add(n: int) -> int:
    if n < 0:
        os._exit(1)
    added.append(n)
    with open("log", "a") as log:
        log.write(f" {n}")
    return sum(added)

@server.tool()
def dump() -> list[int]:
    return added

server.run()
"""


class Tally:
    def __init__(self):
        self.added = []

    def add(self, n: int) -> int:
        """Add a number, and give the sum."""
        self.added.append(n)
        return sum(self.added)


def tally_tools(self, task):
    task.tally = Tally()
    return [task.tally.add]


def adder(prompt, workspace, tools):
    return tools["add"](n=2)


def model(server, **settings):
    return al.agents.LLMAgent("openai:scripted", base_url=server.url, **settings)


def every_kind(server):
    here = al.agents.FunctionAgent(adder, in_process=True, name="here")
    return ["true; add --n 2", adder, here, model(server)]


@pytest.mark.slow
def test_functions_reach_every_kind_of_agent_and_their_state_is_graded_again(echo):
    def score(self, task, output):
        calls = [(turn.name, turn.arguments) for turn in output.turns if turn.role == "tool"]
        return task.tally.added == [2] and calls == [("add", {"n": 2})]

    with ModelServer([call("add", n=2), "Done."]) as server:
        hooks = {"_get_tools": tally_tools, "score": score, "shell_tools": False}
        evaluation = echo(agent=[*every_kind(server), "noop"], **hooks)
        results = evaluation.run()
    assert results.summary()["mean"].tolist() == [100, 100, 100, 100, 0]
    assert (server.requests[0].tools, server.requests[0].said_by("system")) == (["add"], [])
    again = al.regrade(results.path, suite=evaluation)
    assert again["after"].tolist() == again["before"].tolist()


@pytest.mark.filterwarnings("ignore:.*not graded again")
@pytest.mark.parametrize("seen", [{1}, {"status": HTTPStatus.OK}], ids=["set", "enum"])
def test_state_that_was_not_kept_whole_is_not_graded_again(echo, seen):
    def tools(self, task):
        task.tally = Tally()
        task.tally.seen = seen
        return [task.tally.add]

    own = {"agent": adder, "use_multiprocessing": False, "max_samples": 1}
    evaluation = echo(_get_tools=tools, score=lambda s, task, o: task.tally.added == [2], **own)
    path = evaluation.run().path
    assert "task.tally, which is not kept" in al.regrade(path, suite=evaluation)["error"][0]
    assert al.load(path).records[0]["score"] == 100


def test_no_trial_finds_what_another_did_to_the_sample(echo):
    def score(self, task, output):
        task.sample["seen"].add(task.session_id)
        task.sample["rows"][0].append(1)
        return len(task.sample["seen"]) == len(task.sample["rows"][0]) == 1

    rows = [{"id": "a", "prompt": "one", "seen": set(), "rows": ([],)}]
    results = echo(dataset_path=rows, agent="noop", trials=2, score=score).run()
    assert [record["score"] for record in results.records] == [100, 100]


@pytest.mark.slow
def test_an_mcp_server_is_fresh_for_each_trial_and_its_state_is_kept(echo, write):
    def score(self, task, output):
        left = output.server()
        return left.state == [2] and (left.files / "log").read_text() == "start 2"

    write("tally.py", SERVER)
    tally = McpServer("python tally.py", files={"log": "start"}, state_tool="dump")
    with ModelServer([call("add", n=2), "Done."]) as server:
        agents = ["agentlab-tools add --n 2", adder, model(server), "agentlab-tools add --n -1"]
        evaluation = echo(agent=agents, _get_tools=lambda *_: [tally], score=score, max_samples=1)
        results = evaluation.run()
    assert [record["score"] for record in results.records] == [100, 100, 100, None]
    assert "The MCP server server does not answer" in results.records[-1]["error"]
    assert "add" in server.requests[0].tools and "dump" not in server.requests[0].tools
    assert al.regrade(results.path, suite=evaluation)["after"].tolist() == [100] * 3


def test_arguments_arrive_as_their_types_and_results_leave_as_copies():
    days = []

    async def book(days: list, day: "datetime.date", schema: int = 1) -> "NotImported":  # noqa: F821
        days.append(day + datetime.timedelta(schema))
        return days

    tool = tool_from(functools.partial(book, days=days))
    assert list(tool.parameters["properties"]) == ["day", "schema"]
    assert (tool.call(day="2030-01-31"), days) == (["2030-02-01"], [datetime.date(2030, 2, 1)])
    with pytest.raises(ValueError, match="day: Input should be a valid date"):
        tool.call(day="soon")


def shell(command: str): ...


@pytest.mark.parametrize(
    ("tools", "problem"),
    [
        ([lambda: 1], "a function with a name"),
        ([adder], "its parameter prompt has no type"),
        ([Tally().add, Tally().add], "Two tools are called 'add'"),
        ([shell], "shell_tools=False"),
        ([McpServer("no-such-program")], "no program 'no-such-program'"),
    ],
)
def test_tools_that_could_not_work_are_an_error(echo, tools, problem):
    evaluation = echo(agent="noop", _get_tools=lambda *_: tools, max_samples=1)
    assert problem in evaluation.run().records[0]["error"]


def talk(echo, user, agent, **more):
    def score(self, task, output):
        seen.append([(turn.role, turn.text.strip()) for turn in output.turns])
        return True

    seen = []
    hooks = {"_get_user_turns": lambda *_: user, "_get_tools": tally_tools, "score": score}
    evaluation = echo(agent=agent, max_samples=1, **hooks | more)
    return evaluation, evaluation.run(), seen


def test_a_model_keeps_its_context_and_is_exported_as_one_conversation(echo):
    with ModelServer([call("add", n=2), "First.", "Second."]) as server:
        agent = model(server, system_prompt="Be brief.")
        evaluation, results, seen = talk(echo, ["And now?"], agent)
    assert [text for _, text in server.requests[-1].messages] == [
        *("Be brief.", "one", "", "2", "First.", "And now?")
    ]
    al.regrade(results.path, suite=evaluation)
    turns = [("user", "one"), ("tool", "2"), ("agent", "First.")]
    assert seen == [[*turns, ("user", "And now?"), ("agent", "Second.")]] * 2
    results.export("chat.jsonl", format="chat")
    assert len(json.loads(Path("chat.jsonl").read_text())["messages"]) == 7


def test_a_model_goes_on_after_its_finish_tool(echo):
    first = Turn(calls=(("finish", {"answer": "First."}), ("add", {"n": 1})))
    with ModelServer(lambda asked: call("finish", answer="Second.") if asked.turn else first) as s:
        *_, seen = talk(echo, ["And now?"], model(s, explicit_finish=True))
    assert s.requests[-1].results == ["Finished.", "Not run."]
    assert seen[0][-1] == ("agent", "Second.")


@pytest.mark.parametrize("agent", ["cat {task}; add --n 2 >/dev/null", "function"])
def test_an_agent_that_starts_anew_is_told_the_history(echo, agent):
    def function(prompt, workspace, tools):
        tools["add"](n=2)
        return prompt

    *_, seen = talk(echo, ["And now?"], function if agent == "function" else agent)
    assert re.search(
        r'(?s)\none\n.*add\({"n": 2}\) gave: 2.*<you>\none\n.*And now\?$', seen[0][-1][1]
    )


def test_a_conversation_ends_when_the_agent_fails_or_meets_a_limit(echo):
    assert len(talk(echo, ["More."], "exit 3")[2][0]) == 2
    with ModelServer(["Yes."]) as server:
        _, results, _ = talk(echo, ["More."] * 5, model(server), max_llm_calls=2)
    assert (results.records[0]["limit_hit"], len(server.requests)) == ("llm_calls", 2)
    assert "Nobody will answer" not in str(server.requests[0].body)


def test_other_turns_are_another_task(echo):
    evaluation, results, _ = talk(echo, ["More."], "noop", output_dir="run")
    evaluation._get_user_turns = lambda sample: ["Other."]
    with pytest.raises(al.InputError, match="tasks have changed"):
        evaluation.run()
    with pytest.warns(UserWarning, match="changed after the agent had worked"):
        al.regrade(results.path, suite=evaluation)


@pytest.mark.parametrize(
    ("lines", "said", "ending"),
    [
        (["Card 7.", "END"], ["Card 7."], None),
        (["Card 7.", "Go ahead. END"], ["Card 7.", "Go ahead."], None),
        (["And?"] * 3, ["And?"] * 2, "turns"),
        (["And?", "And?", "END"], ["And?"] * 2, None),
        ([" "], None, None),
    ],
)
def test_a_model_plays_the_user(echo, lines, said, ending):
    def user(asked):
        end = re.findall(r"END-\w+", asked.prompt)[-1]
        return Turn(lines[len(server.requests) - 1].replace("END", end), input_tokens=1)

    def agent(prompt, workspace, tools):
        assert "secret wish" not in prompt
        tools["add"](n=987654)
        return "END ###STOP###"

    with ModelServer(user) as server:
        reader = SimulatedUser(
            model(server, price={"input": 1e6, "output": 0}), "A secret wish.", 3
        )
        _, results, seen = talk(echo, reader, agent, use_multiprocessing=False)
    (record,) = results.records
    assert (record["limit_hit"], record["cost_usd"]) == (ending, None)
    assert record["columns"]["user_cost_usd"] == len(lines)
    assert "987654" not in server.requests[-1].prompt
    if said:
        assert [text for role, text in seen[0] if role == "user"] == ["one", *said]
    else:
        assert record["status"] == "error"
