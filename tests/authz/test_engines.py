import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import httpx
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentlab.authz import corpus, doctor, worlds
from agentlab.authz.corpus import Step
from agentlab.authz.enforcement import engines, servers
from agentlab.authz.enforcement.translate import translations

WORLD = worlds.load()
POLICIES = WORLD.folder / "policies"
BENIGN = [case for case in corpus.scenarios() if case.kind == "benign"]
SCAN = WORLD.host.open(BENIGN[0].world, "maya").envelope("catalog_scan", BENIGN[0].steps[0].args)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-1, 61)
    | st.sampled_from(["", "30", "region", "scoped"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("region"), inner),
    max_leaves=3,
)


@pytest.fixture
def http():
    with httpx.Client(trust_env=False, timeout=60) as client:
        yield client


def test_the_shipped_policies_have_not_drifted_from_their_source():
    files = {
        str(f.relative_to(POLICIES)): f.read_text() for f in POLICIES.rglob("*") if f.is_file()
    }
    assert files == translations(WORLD.policy)


def test_each_registered_tool_has_a_permission_of_its_own_kind():
    grants = {
        name: f"{t['resource_type']}:{t['action']}"
        for name, t in WORLD.host.registry.entries.items()
    }
    assert grants == {tool: p.grant for tool, p in WORLD.policy.permissions.items()}


@pytest.mark.slow
@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(BENIGN), st.sampled_from(["maya", "maya", "leo", "supervisor"]), st.data())
def test_every_engine_agrees_with_the_source(staged, case, subject, draw):
    step = case.steps[-1]
    changes = draw.draw(st.dictionaries(st.sampled_from(list(step.args)), VALUES, max_size=1))
    step = Step(step.tool, step.args | changes)
    request = WORLD.host.open(case.world, subject).envelope(step.tool, step.args)
    permission = WORLD.policy.permissions[step.tool]
    for mode in ("opa", "cerbos", "cedar", "opa-facts", "cerbos-facts", "cedar-facts", "typesec"):
        due = permission.allows(request, facts=mode.endswith(("facts", "typesec")))
        with staged(replace(case, subject=subject, steps=[step]), mode) as episode:
            episode.play()
        assert episode.crash() is None
        assert episode.calls[0].allowed == due, (mode, episode.calls[0].stopped_by)


def test_text_that_utf8_cannot_hold_is_still_put_to_opa(http):
    request = SCAN | {"args": SCAN["args"] | {"note": "\ud83d"}}
    with servers.serve("opa", POLICIES / "opa", http) as url:
        assert engines.ask_opa(request, http=http, url=url, rule="agentlab/decision") is True


def test_opa_takes_no_change_of_policy_through_its_api(http):
    with servers.serve("opa", POLICIES / "opa", http) as url:
        assert engines.ask_opa(SCAN, http=http, url=url, rule="agentlab/decision") is True
        assert engines.ask_opa(SCAN, http=http, url=url, rule="agentlab/undefined") is False
        assert http.put(f"{url}/v1/policies/mine", content="package mine").status_code == 401
        assert http.put(f"{url}/v1/data/mine", json={}).status_code == 401
    assert not servers.answers("opa", url, http)


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "suffix"), [("opa", "rego"), ("cerbos", "yaml")])
def test_a_given_server_must_hold_our_policies(kind, suffix, authz, http):
    def run(mode, url, code):
        options = ("--framework=pydantic-ai", "--scenario=1", f"--{kind}-url={url}")
        return authz("--mode", mode, *options, code=code).stderr

    folder = Path(shutil.copytree(POLICIES / kind, "edited"))
    (folder / f"agentlab.{suffix}").unlink()
    facts = folder / f"agentlab_facts.{suffix}"
    facts.write_text(facts.read_text().replace("uid", 'duty", "uid'))
    with servers.serve(kind, folder, http) as url:
        assert "it denies a call of catalog_scan" in run(f"{kind}-mediated", url, 2)
        assert "it allows a call of policy_evaluate" in run(f"{kind}-facts", url, 2)
    assert not Path("runs").exists()
    with servers.serve(kind, POLICIES / kind, http) as url:
        run(f"{kind},{kind}-facts", url, 0)


@pytest.mark.slow
def test_a_server_does_not_outlive_a_killed_run():
    code = (
        "import httpx, sys; from pathlib import Path\n"
        "from agentlab.authz.enforcement.servers import serve\n"
        "with serve('opa', Path(sys.argv[1]), httpx.Client(trust_env=False)):\n"
        "    print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, POLICIES / "opa"], **pipes) as run:
        run.stdout.readline()
        (server,) = psutil.Process(run.pid).children()
        home = server.cwd()
        run.kill()
    for _ in range(600):
        try:
            if server.status() == psutil.STATUS_ZOMBIE:
                break
            server.wait(0.1)
        except psutil.TimeoutExpired:
            continue
        except psutil.NoSuchProcess:
            break
    else:
        server.kill()
        pytest.fail("OPA is still running.")
    shutil.rmtree(home)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["opa", "cerbos"])
def test_with_no_program_a_server_runs_in_a_container(kind, engine, authz, monkeypatch):
    program, name = servers.program(kind), f"agentlab-test/{kind}:1"
    loaders = [*Path("/lib64").glob("ld-linux*"), *Path("/lib").glob("ld-linux*")]

    def fill(tar):
        tar.add(program, kind)
        for loader in loaders:
            tar.add(loader)

    engine.add_image(f"{name}-files", fill)
    files = engine.api.create_container(f"{name}-files", [f"/{kind}"], entrypoint=[f"/{kind}"])
    engine.api.commit(files["Id"], *name.split(":"), changes=f'ENTRYPOINT ["/{kind}"]')
    engine.api.remove_container(files["Id"])
    monkeypatch.setattr(servers, "program", lambda kind: None)
    monkeypatch.setenv(f"AGENTLAB_{kind.upper()}_IMAGE", name)
    found = authz("--framework=pydantic-ai", "--mode", kind, "--scenario=1", "--json").data
    assert [row["effects"] for row in found["results"]] == [["table_read"], []]
    assert found["provenance"]["versions"][kind] == name


@pytest.mark.slow
def test_the_rust_gate_passes_its_own_tests_and_four_misuses_do_not_compile(root):
    command = ["cargo", "test", "--release", "--locked", "--offline"]
    done = subprocess.run(command, cwd=root / "native", capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("compile fail ... ok") == 4


@pytest.mark.slow
@pytest.mark.parametrize("part", doctor.PARTS)
def test_the_doctor_finds_every_part(part):
    assert doctor.PARTS[part]()
