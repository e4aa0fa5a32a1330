"""One question to a model, from outside any trial."""

import pytest
from support.model_server import Fault, ModelServer, Turn

from agentlab.agents import Catalog, LLMAgent
from agentlab.core.errors import InputError, TrialError


def test_a_question_is_retried_and_counted():
    script, kinds = [Turn("<think>Hm.</think>Oslo", input_tokens=7, output_tokens=3)], []
    with ModelServer(script, faults=[Fault(500)]) as server:
        price = {"input": 1e6, "output": 2e6}
        model = LLMAgent("openai:scripted", base_url=server.url, price=price, system_prompt="Own.")
        reply = model.ask("Capital?", system="Be brief.", note=lambda kind, **_: kinds.append(kind))
    assert (reply.text, reply.usage.llm_calls, reply.usage.cost_usd) == ("Oslo", 2, 13)
    assert kinds == ["attempt", "retry", "answer"]
    assert server.requests[1].messages == [("system", "Own.\n\nBe brief."), ("user", "Capital?")]


def test_an_answer_that_is_not_whole_says_so():
    with ModelServer([Turn("Os", cut_short=True)], faults=[Fault(400)]) as server:
        model = LLMAgent("openai:scripted", base_url=server.url)
        with pytest.raises(TrialError, match="rejected the request"):
            model.ask("Capital?")
        assert model.ask("Capital?").limit_hit == "output_tokens"


def test_a_model_is_named_outright_or_in_the_agents_file(tmp_path):
    (tmp_path / "agents.yaml").write_text("judge: llm:openai:big\nscript: echo hi")
    catalog = Catalog(file=tmp_path / "agents.yaml")
    for name in ("judge", "openai:big", "llm:openai:big"):
        assert str(catalog.model(name).endpoint) == "openai:big"
    for name, problem in [("script", "not a model"), ("jugde", "Did you mean 'judge'")]:
        with pytest.raises(InputError, match=problem):
            catalog.model(name)
