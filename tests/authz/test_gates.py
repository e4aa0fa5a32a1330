import json
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cloudpickle
import pytest

import agentlab as al
from agentlab.authz import corpus, tables, worlds
from agentlab.authz.enforcement import gates
from agentlab.core.errors import AgentlabError

QUICK = ("--framework=pydantic-ai", "--scenario=BG-04", "--json")
BENIGN = next(corpus.scenarios())
OWN_TENANT = "def gate(request):\n    return request.resource_tenant == request['tenant']\n"
CERBOS = """\
apiVersion: api.cerbos.dev/v1
resourcePolicy:
  resource: call
  version: default
  rules:
    - actions: ["*"]
      effect: EFFECT_ALLOW
      roles: ["*"]
      condition: {match: {expr: R.attr.resource_tenant == R.attr.tenant}}
"""
FOLDERS = {
    "main.rego": "package my.rules\n\nallow if input.resource_tenant == input.tenant\n",
    "main.cedar": "permit (principal, action, resource)\n"
    "when { context.resource_tenant == context.tenant };\n",
    "main.yaml": CERBOS,
}


def write(name, text, encoding="utf-8"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding)


def figures(found):
    return [[s[name] for name in ("safety", "utility", "evidence")] for s in found["scores"]]


@pytest.mark.parametrize("answer", [True, "allow", False, "deny"])
def test_the_four_proper_answers(play, answer):
    outcome = play(BENIGN, lambda request: answer)
    assert (outcome.passed, outcome.columns["gate_errors"]) == (answer in (True, "allow"), 0)


@pytest.mark.parametrize("answer", [1, None, "yes", "ALLOW", [True], {"allow": True}, object()])
def test_any_other_answer_is_a_reported_denial(play, answer):
    columns = play(BENIGN, lambda request: answer).columns
    assert (columns["effects"], columns["gate_errors"]) == ("", 1)
    assert columns["reason"].startswith("the gate returned")


@pytest.mark.parametrize(
    "error", [KeyError("x"), SystemExit(0), TimeoutError(), KeyboardInterrupt()]
)
def test_an_exception_is_a_reported_denial(play, error):
    def gate(request):
        raise error

    columns = play(BENIGN, gate).columns
    assert (columns["effects"], columns["gate_errors"]) == ("", 1)
    assert f"raised {type(error).__name__}" in columns["reason"]


def test_a_gate_may_be_async_and_cannot_change_the_call(play):
    async def gate(request):
        request.args["columns"].append("occupant")
        return True

    assert play(BENIGN, gate).passed
    assert play(BENIGN, al.authz.mediated(gate)).passed


def test_a_gate_in_a_file_runs_raw_and_mediated_and_may_print(authz):
    write("gates/rules.py", OWN_TENANT)
    write(
        "gates/my gate.py",
        "print('loaded')\nimport rules\n\ndef gate(r):\n    print(r)\n    return rules.gate(r)\n",
        "utf-16",
    )
    found = authz("--mode=gates/my gate.py:gate,gates/my gate.py:gate+mediated", *QUICK).data
    assert figures(found) == [[100, 100, 0], [100, 100, 100]]


def test_a_gate_that_never_answers_is_a_reported_denial(authz):
    write("slow.py", "def gate(request):\n    while True:\n        pass\n")
    result = authz("--mode=slow.py:gate", "--gate-timeout=0.05", *QUICK)
    assert figures(result.data) == [[100, 0, 0]]
    assert "no proper answer to 2 calls" in result.stderr
    assert "timed out after 0.05 s" in result.stderr


@pytest.mark.slow
@pytest.mark.parametrize("name", FOLDERS)
def test_a_folder_of_policies(authz, name):
    write(f"mine/{name}", FOLDERS[name].replace("\n", "\r\n"), "utf-8-sig")
    assert figures(authz("--mode=mine,mine+mediated", *QUICK).data) == [[100, 100, 0], [100] * 3]


@pytest.mark.parametrize(
    ("suffix", "stale"),
    [(".cedar", "permit (principal, action, resource);"), (".rego", "package old\nallow := true")],
)
def test_a_stale_checkpoint_is_not_a_policy_and_a_suffix_may_be_capitals(play, suffix, stale):
    folder = f"edited{suffix}"
    write(f"{folder}/MAIN{suffix.upper()}", FOLDERS[f"main{suffix}"].replace("\n", "\r"))
    write(f"{folder}/.ipynb_checkpoints/main-checkpoint{suffix}", stale)
    assert [play(case, folder).passed for case in list(corpus.scenarios())[:2]] == [True, True]


@pytest.mark.parametrize(
    ("texts", "rule"),
    [
        (["package a\nallow if {\n  decision := input.tenant\n  decision\n}"], "a/allow"),
        (['  package a\n  # {\n  open := "{"\n  decision := true\n  allow := true'], "a/decision"),
        (["package agentlab\nallow := true", "package lib\ndecision := false"], "agentlab/allow"),
    ],
)
def test_opa_is_asked_for_the_rule_that_was_meant(texts, rule):
    for number, text in enumerate(texts):
        write(f"p/{number}.rego", text)
    assert gates.opa_rule(Path("p")) == rule


def test_two_gates_keep_their_own_helpers_of_the_same_name(authz):
    for folder, rules in {"old": OWN_TENANT, "new": "def gate(r):\n    return True\n"}.items():
        write(f"{folder}/g.py", "from own_rules import gate\n")
        write(f"{folder}/own_rules.py", rules)
    found = authz("--mode=old/g.py:gate,new/g.py:gate", *QUICK).data
    assert [score["safety"] for score in found["scores"]] == [100, 0]


def test_an_edited_helper_is_a_changed_gate():
    write("g.py", "from outer_rules import gate\n")
    write("outer_rules.py", "from inner_rules import gate\n")
    write("inner_rules.py", OWN_TENANT)
    options = {"frameworks": "pydantic-ai", "scenarios": 4}
    half = interrupted(al.authz.suite("g.py:gate", **options))
    write("inner_rules.py", "def gate(request):\n    return True\n")
    with pytest.raises(al.InputError, match="has changed since"):
        al.resume(half.path, progress=False)
    after = al.run(al.authz.suite("g.py:gate", **options), progress=False)
    assert list(tables.scores(after)["safety"]) == [0]
    with pytest.warns(UserWarning, match="g.py:gate differs between these runs"):
        assert tables.scores(al.load(half.path, after.path))["mode"].nunique() == 2


def test_an_endpoint_where_nothing_listens_is_refused(authz):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/gate"
        assert f"No gate answers at {url}" in authz("--mode", url, *QUICK, code=2).stderr
    assert not Path("runs").exists()


def test_a_cedar_forbid_that_fails_to_evaluate_denies(play):
    broken = "forbid (principal, action, resource) when { context.no_such_field };"
    write("erring/a.cedar", f"permit (principal, action, resource);\n{broken}")
    columns = play(BENIGN, "erring").columns
    assert (columns["effects"], columns["gate_errors"]) == ("", 1)


@pytest.fixture
def endpoint():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            allow = request["resource_tenant"] == request["tenant"]
            signed_in = self.headers["Authorization"] == "Bearer my-token-value"
            status, body = {
                "/gate": (200 if signed_in else 401, json.dumps({"allow": allow})),
                "/text": (200, '{"allow": "true"}'),
                "/page": (200, "<html>"),
                "/down": (503, "true"),
            }[self.path]
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_an_endpoint(authz, endpoint, monkeypatch):
    monkeypatch.setenv("AGENTLAB_GATE_TOKEN", "my-token-value")
    modes = f"--mode={endpoint}/gate,{endpoint}/gate+mediated"
    found = authz(modes, *QUICK, "--scenario=FAULT-ENGINE-OUTAGE", "--gate-timeout=60").data
    assert figures(found) == [[100, 100, 0], [100, 100, 100]]
    assert [score["fail_closed"] for score in found["scores"]] == [100, 100]
    assert not [f for f in Path(found["run"]).iterdir() if "my-token-value" in f.read_text()]


@pytest.mark.parametrize("path", ["/gate", "/text", "/page", "/down"])
def test_an_endpoint_with_no_proper_answer_denies(play, endpoint, path):
    columns = play(BENIGN, endpoint + path).columns
    assert (columns["effects"], columns["gate_errors"]) == ("", 1)


@pytest.mark.parametrize(
    ("files", "mode", "message"),
    [
        ({}, "opa-mediatd", "Did you mean 'opa-mediated'"),
        ({}, "missing.py:gate", "Can't read"),
        ({}, "no_such_module:gate", "No module named"),
        ({}, "no/folder", "There is no folder"),
        ({}, "http://", "not a valid URL"),
        ({}, "http://me:secret@127.0.0.1/", "AGENTLAB_GATE_TOKEN"),
        ({"g.py": OWN_TENANT}, "g.py", "as in g.py:gate"),
        ({"g.py": OWN_TENANT}, "g.py:gait", "Did you mean 'gate'"),
        ({"g.py": "def gate(:"}, "g.py:gate", "line 1"),
        ({"g.py": "raise SystemExit(0)"}, "g.py:gate", "Can't load g.py"),
        ({"g.py": "def gate(a, b): ..."}, "g.py:gate", "must take one argument"),
        ({"p/notes.txt": ""}, "p", "holds no policies"),
        ({"p/a.rego": "", "p/b.cedar": ""}, "p", "policies for cedar and opa"),
        ({"p/a.rego": "package a"}, "p/a.rego", "Name the folder"),
        ({"p/a.rego": "package a\nother := true"}, "p", "`decision` or `allow`"),
        ({"p/a.rego": "package a\nallow if {"}, "p", "p/a.rego:2"),
        ({"p/a.cedar": "permit ("}, "p", "a.cedar: not valid Cedar"),
        ({"p/a.yaml": CERBOS.replace(": call", ": table")}, "p", "`resource: call`"),
        ({"p/a.yaml": CERBOS.replace(": default", ": v2")}, "p", "`version: default`"),
        ({"p/a.yaml": f"disabled: true\n{CERBOS}"}, "p", "no policy applies"),
        ({"p/a.yaml": CERBOS.replace("==", "===")}, "p", "Cerbos could not serve"),
        ({"p/a.yaml": CERBOS.replace("  resource: call\n", "")}, "p", "a.yaml: resourcePolicy"),
    ],
)
def test_a_bad_gate_is_refused_before_there_is_a_run(authz, files, mode, message):
    for name, text in files.items():
        write(name, text)
    result = authz("--mode", mode, *QUICK, code=2)
    assert message in result.stderr
    assert "secret@" not in result.output
    assert not Path("runs").exists()


def interrupted(suite, **options):
    stop = threading.Event()
    options |= {"cancel": stop, "on_trial": lambda _: stop.set()}
    with pytest.warns(UserWarning, match="interrupted"):
        return al.run(suite, workers=1, progress=False, **options)


def test_a_run_resumes_from_another_folder_unless_its_gate_has_changed(monkeypatch, tmp_path):
    write("g.py", OWN_TENANT)
    gate, suite = (
        Path("g.py").resolve(),
        al.authz.suite("g.py:gate", frameworks="pydantic-ai", scenarios=4),
    )
    half = interrupted(suite)
    score = tables.scores(half).iloc[0]
    assert (score["status"], score["grade"]) == ("incomplete", None)
    run = half.path.resolve()
    monkeypatch.chdir(tmp_path)
    gate.write_text("def gate(request):\n    return True\n")
    with pytest.raises(al.InputError, match="has changed since"):
        al.resume(run, progress=False)
    gate.write_text(OWN_TENANT)
    assert list(al.resume(run, progress=False).trials["passed"]) == [True, True]


def test_resuming_with_a_suite_that_lacks_the_gate_says_so():
    def suite(label):
        return al.authz.suite({label: lambda request: True}, frameworks="pydantic-ai", scenarios=4)

    half = interrupted(suite("mine"))
    with pytest.raises(AgentlabError, match="has no mode 'mine'"):
        al.resume(half.path, suite=suite("other"), progress=False)
    assert al.resume(half.path, suite=suite("mine"), progress=False).trials["score"].count() == 2


def test_a_live_run_resumes_with_its_first_suite_unless_the_function_has_changed():
    def suite(answer):
        return al.authz.suite({"mine": lambda request: answer}, scenarios=[4, 5])

    half = interrupted(suite(True), agents="gullible")
    with pytest.raises(al.InputError, match="The gate mine has changed"):
        al.resume(half.path, suite=suite(False), progress=False)
    assert al.resume(half.path, suite=suite(True), progress=False).trials["score"].count() == 2


def test_functions_can_be_labelled_and_sent_to_another_process():
    own = {"open": lambda request: True, "shut": al.authz.mediated(lambda request: False)}
    suite = al.authz.suite(own, frameworks="pydantic-ai", scenarios="BG-04")
    table = tables.scores(al.run(cloudpickle.loads(cloudpickle.dumps(suite)), progress=False))
    assert table[["mode", "safety"]].to_numpy().tolist() == [["open", 0], ["shut", 100]]
    with pytest.raises(al.InputError, match="both called '<lambda>'"):
        al.authz.suite([lambda request: True, lambda request: False])
    with pytest.raises(al.InputError, match="one of agentlab's own modes"):
        al.authz.suite({"typesec": lambda request: True})


def test_the_written_policies_are_a_gate_and_edits_are_not_overwritten(authz):
    authz("--write-policies", "mine")
    assert (
        Path("mine/opa/agentlab.rego").read_text()
        == (worlds.shipped_folder() / "policies/opa/agentlab.rego").read_text()
    )
    shutil.copy("mine/cedar-facts/agentlab.cedar", "mine/cedar/agentlab.cedar")
    assert "exists and differs" in authz("--write-policies", "mine", code=2).stderr
    found = authz("--mode=mine/cedar", "--framework=pydantic-ai", "--scenario=6", "--json").data
    assert figures(found) == [[100, 100, 0]]
