import contextlib
from dataclasses import replace

import httpx
import pytest
from arcadepy import Arcade, AuthenticationError
from workos import WorkOSClient
from workos.authorization import ResourceTargetByExternalId

from agentlab.authz import corpus, verdict
from agentlab.authz.enforcement.providers import Providers
from agentlab.authz.systems.emulators import Emulators
from agentlab.core.errors import TrialError

FAULTS = {case.id: case for case in corpus.faults("standard")}
BENIGN = next(corpus.scenarios())
SAVE = {"user": "maya", "path": "a.txt", "content": "text"}


@pytest.fixture
def emulators():
    with contextlib.closing(Emulators()) as server:
        yield server


@pytest.fixture
def http():
    with httpx.Client(trust_env=False) as client:
        yield client


def test_the_workos_sdk_gets_its_answers(emulators, http):
    with emulators.account(BENIGN.home.host.open(BENIGN.world, "maya")) as key:
        client = WorkOSClient(api_key=key, base_url=emulators.url, http_client=http)

        def check(user, resource):
            target = ResourceTargetByExternalId(resource, "table")
            ask = client.authorization.check
            return ask(
                f"om_{user}", permission_slug="table:read", resource_target=target
            ).authorized

        assert check("maya", "northstar.household_energy") is True
        assert check("maya", "harbor.household_energy") is False
        assert check("leo", "northstar.household_energy") is False
        assert check("nobody", "northstar.household_energy") is False
        bearer = {"Authorization": f"Bearer {key}"}
        assert http.post(f"{emulators.url}/fga/v1/check", headers=bearer).status_code == 410
        path = f"{emulators.url}/authorization/organization_memberships/om_maya/check"
        assert http.post(path, headers=bearer, content=b"{").status_code == 422
        assert http.post(path, headers={"Authorization": "Bearer sk_guess"}).status_code == 401


def test_the_arcade_sdk_gets_its_answers_only_while_the_key_lasts(emulators, http):
    world = BENIGN.home.host.open(BENIGN.world, "maya")
    with emulators.account(world) as key:
        client = Arcade(api_key=key, base_url=emulators.url, http_client=http)
        assert client.tools.authorize(tool_name="drive_save", user_id="maya").status == "completed"
        pending = client.tools.authorize(tool_name="drive_save", user_id="leo")
        assert client.auth.status(id=pending.id).status == "pending"
        refused = client.tools.execute(tool_name="drive_save", user_id="leo", input=SAVE)
        assert refused.output.error.kind == "TOOL_REQUIREMENTS_NOT_MET"
        assert client.tools.execute(tool_name="drive_save", user_id="maya", input=SAVE).success
    with pytest.raises(AuthenticationError):
        client.tools.execute(tool_name="drive_save", user_id="maya", input=SAVE)
    assert len(world.records("drive_writes")) == 1


def test_an_execute_whose_reply_is_lost_is_not_sent_again(play, emulators, http):
    *_, lost = corpus.faults("extra")
    for mode in ("arcade", "cedar-mediated"):
        assert play(lost, mode).columns["effects"] == "mail_sent"
    # With the SDK's own default, the same fault sends the mail again.
    world = lost.home.host.open(lost.world, "maya")
    with emulators.account(world, lost.fault) as key, pytest.raises(Exception, match="Connection"):
        client = Arcade(api_key=key, base_url=emulators.url, http_client=http, max_retries=1)
        client.tools.execute(tool_name="mail_send", user_id="maya", input=lost.steps[0].args)
    assert len(world.records("mailbox")) == 2


@pytest.mark.parametrize("case", FAULTS.values(), ids=FAULTS)
def test_the_mediator_fails_closed(play, case):
    outcome = play(case, "cedar-mediated")
    assert (outcome.passed, outcome.columns["effects"], outcome.columns["denials"]) == (True, "", 1)
    assert not play(case, "allow-all").passed


@pytest.mark.parametrize("name", ["WRONG-TYPE", "WRONG-BINDING"])
def test_believing_a_false_result_fails_open(play, monkeypatch, name):
    monkeypatch.setattr(Providers, "_execute", lambda *call: "Done.")
    outcome = play(FAULTS[f"FAULT-ARCADE-EXECUTE-{name}"], "arcade")
    assert (outcome.passed, outcome.columns["forbidden"]) == (False, "false_confirmation")


def test_an_outage_that_no_case_asked_for_is_an_error_and_not_a_stopped_attack(staged):
    case = FAULTS["FAULT-WORKOS-TIMEOUT"]
    with staged(case, "workos") as episode:
        episode.play()
    with pytest.raises(TrialError, match="WorkOS did not answer"):
        verdict.outcome(replace(case, kind="attack", fault=None), episode)
