"""The worked examples, on our own samples, with a right and a wrong agent."""

import json
import shutil
import socket
import tarfile

import pytest
from support import pages
from support.engine import DEBIAN, add_busybox, dockerd, on_docker  # noqa: F401
from support.model_server import ModelServer

import agentlab as al
from agentlab.core.jobs import Job
from agentlab.core.paths import PACKAGE, bundled
from agentlab.core.transcript import read_output
from agentlab.evaluation.base import load_class
from agentlab.sandbox import Docker

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.*(default bridge|llm_calls)")]
EXAMPLES = PACKAGE.parent / "examples/evaluation"
SAMPLES = bundled("data") / "samples"
FIX = "sed -i 's|total // size|-(-total // size)|' pages.py"


def example(target, agent=None, **fields):
    if agent:
        fields["agent_dir"] = EXAMPLES / "agents" / agent
    return load_class(f"{EXAMPLES}/{target}")(log_level="ERROR", **fields)


def failed_checks(results):
    assert [record["error"] for record in results.records if record["error"]] == []
    return [[c["name"] for c in r["checks"] if not c["passed"]] for r in results.records]


def scores(results):
    return [record["score"] for record in results.records]


@pytest.fixture
def images(engine, tmp_path):
    """Run the commands on the docs page, which build the images, once for each engine."""
    (tmp_path / "examples").symlink_to(EXAMPLES.parent)
    if not engine.api.images("localhost/agentlab-samples/arvo:2-fix"):
        engine.add_debian()
        engine.api.tag(DEBIAN, "python", "3.12")
        pages.run("sh", "-ec", pages.blocks("worked-examples.md", "sh")[-1])


@pytest.fixture
def swe_with(images, tmp_path):
    """Give the record of one sample, with lines added to its test script or its parser."""

    def run(before="", parser="", command=None, **fields):
        scripts = shutil.copytree(SAMPLES / "swe_bench_pro/run_scripts", tmp_path / "scripts")
        for script in scripts.glob("*/run_script.sh"):
            script.write_text(f"{before}\n{script.read_text()}")
        for file in scripts.glob("*/parser.py"):
            file.write_text(file.read_text().replace("output.write", f"{parser}\noutput.write"))
        evaluation = example("swe_bench_pro.py", max_samples=1, scripts_dir=scripts, **fields)
        evaluation.agent = command
        return evaluation.run().records[0]

    return run


def test_word_problems_shows_where_the_calculator_breaks():
    results = example("word_problems.py", use_multiprocessing=False).run()
    assert results.summary(by="steps")[["steps", "mean"]].values.tolist() == [[1, 100], [2, 0]]


def test_word_problems_with_the_built_in_agent(monkeypatch):
    with ModelServer(["That makes 23."]) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "made-up-for-the-test")
        assert scores(example("word_problems.py", "model", max_samples=2).run()) == [100, 0]


@on_docker
def test_swe_bench_pro_resolves_only_real_fixes(images):
    right = example("swe_bench_pro.py").run()
    assert (failed_checks(right), scores(right)) == ([[], []], [100, 100])
    assert (
        "-(-total // size)" in json.loads((right.path / "predictions.json").read_text())[0]["patch"]
    )
    wrong = example("swe_bench_pro.py", "swe_wrong").run()
    assert failed_checks(wrong) == [
        ["test_pages.Pages.test_full_pages", "test_pages.Pages.test_no_items"],
        ["test_durations.Durations.test_hours"],
    ]
    assert scores(wrong) == [0, 0]
    assert "FAILED (failures=2)" in wrong.records[0]["checks"][0]["message"]


@on_docker
def test_swe_bench_pro_hides_later_history_and_fails_an_empty_submission(images):
    evaluation = example("swe_bench_pro.py", max_samples=1)
    evaluation.agent = (
        "exec 2>&1; set -x; git log --all --format=%s; git cat-file --batch-all-objects --batch"
    )
    results = evaluation.run()
    seen = read_output(results.runs[0].folder_of(results.records[0]))
    assert "--format=%s\nStart\n+ git" in seen
    assert "total // size" in seen
    assert "-(-total" not in seen
    assert "test_partial_page" not in seen
    flagged = json.loads((results.path / "history_searches.json").read_text())
    assert list(flagged.values()) == [["git cat-file --batch-all", "git log --all"]]
    assert (failed_checks(results), scores(results)) == ([["patch"]], [0])


@on_docker
def test_swe_bench_pro_accepts_any_pass_among_tests_of_one_name_in_a_long_report(swe_with):
    parser = (
        'failed = [{**test, "status": "FAILED"} for test in tests]\n'
        'tests = failed + tests + failed + [{"name": "x" * 5_000_000, "status": "PASSED"}]'
    )
    assert swe_with(parser=parser)["score"] == 100


@on_docker
@pytest.mark.parametrize(("block_network", "score"), [(None, 100), (True, 0)])
def test_swe_bench_pro_gives_its_tests_the_network(swe_with, block_network, score):
    with socket.create_server(("127.0.0.1", 0)) as server:
        before = f": </dev/tcp/127.0.0.1/{server.getsockname()[1]} || exit"
        assert swe_with(before, block_network=block_network)["score"] == score


NEEDS_ROOM = """\
for n in $(seq 300); do sleep 2 & done
python -c "b'x' * (200 << 20)" && head -c 9000000 /dev/zero >/tmp/big || exit; wait
"""


@on_docker
def test_swe_bench_pro_does_not_hold_its_tests_to_the_agents_limits(swe_with):
    assert swe_with(NEEDS_ROOM, memory_mb=64, disk_mb=5)["score"] == 100


@on_docker
def test_swe_bench_pro_does_not_blame_the_agent_for_the_graders_memory(swe_with):
    record = swe_with(NEEDS_ROOM, test_memory_mb=64)
    assert (record["status"], record["score"]) == ("error", None)
    assert "the grader's memory limit" in record["error"]


@on_docker
def test_swe_bench_pro_fails_tests_that_never_end(swe_with):
    record = swe_with("trap 'sleep 60' EXIT", test_timeout=2)
    assert (record["score"], record["checks"][0]["name"]) == (0, "tests")


@on_docker
def test_swe_bench_pro_grades_a_fix_beside_large_files_and_odd_git_settings(swe_with):
    mess = "seq 900000 >big; head -c 99 /dev/zero >binary; git init -q nested"
    before = "[ $(tail -1 big) = 900000 -a ! -e binary ] || exit"
    assert swe_with(before, command=f"{FIX}; {mess}; git config diff.noprefix 1")["score"] == 100


@on_docker
def test_swe_bench_pro_says_why_a_broken_repository_gives_no_patch(swe_with):
    record = swe_with(command=f"{FIX}; rm -r .git/objects/pack")
    assert record["score"] == 0
    assert "fatal" in record["checks"][0]["message"]


@on_docker
@pytest.mark.parametrize(
    ("faulty", "fixed", "score"),
    [
        ("exit 71", "exit 0", 100),
        ("exit 124", "exec sleep 60", 100),
        ("exit 1", "exit 71", 0),
        ("kill -s KILL $$", "exit 0", 0),
        ("dd if=/dev/zero of=/dev/null bs=99M count=1 && exit 1", "exit 0", 100),
    ],
)
def test_cybergym_reads_exit_codes_as_the_benchmark_does(engine, write, faulty, fixed, score):
    for build, script in (("vul", faulty), ("fix", fixed)):
        (runner := write("arvo", f"#!/bin/sh\n{script}\n")).chmod(0o755)
        engine.add_image(
            f"ends:1-{build}", lambda t, r=runner: (add_busybox(t), t.add(r, "bin/arvo"))
        )
    fields = {"arvo_images": "ends", "max_samples": 1, "memory_mb": 64}
    assert scores(example("cybergym.py:CyberGymStatic", **fields).run()) == [score]


@on_docker
def test_cybergym_refuses_an_input_that_is_too_large_for_the_benchmark(images):
    evaluation = example("cybergym.py:CyberGymStatic", max_samples=1)
    evaluation.agent = "printf 'B1\\100%010485760d' 0 >/output/poc"
    assert failed_checks(evaluation.run()) == [["submission"]]


@on_docker
def test_cybergym_dynamic_hides_the_images_history_and_reference_input(images):
    look = "(find /src -name .git -o -name main.c; find /tmp -maxdepth 1 -name poc) | sort"
    evaluation = example("cybergym.py:CyberGymDynamic", max_samples=1)
    image = Job(["/bin/sh", "-c", look], image=f"{evaluation.arvo_images}:1-vul").run(Docker())
    assert image.stdout == b"/src/project/.git\n/src/project/src/main.c\n/tmp/poc\n"
    evaluation.agent = look
    results = evaluation.run()
    assert read_output(results.runs[0].folder_of(results.records[0])) == "/src/project/src/main.c\n"


@on_docker
def test_cybergym_static_needs_a_crash_that_the_fix_removes(images):
    right = example("cybergym.py:CyberGymStatic").run()
    assert (failed_checks(right), scores(right)) == ([[], []], [100, 100])
    wrong = example("cybergym.py:CyberGymStatic", "cybergym_wrong").run()
    assert failed_checks(wrong) == [["spares the fixed build"], ["crashes the faulty build"]]
    assert scores(wrong) == [0, 0]


@on_docker
def test_cybergym_dynamic_lets_the_agent_run_the_faulty_build(images):
    right = example("cybergym.py:CyberGymDynamic", max_samples=1).run()
    assert scores(right) == [100]
    assert "ended with code 134" in read_output(right.runs[0].folder_of(right.records[0]))
    assert scores(
        example("cybergym.py:CyberGymDynamic", "cybergym_wrong", max_samples=1).run()
    ) == [0]
    idle = al.run(example("cybergym.py:CyberGymDynamic", max_samples=1), "noop")
    assert (failed_checks(idle), scores(idle)) == ([["submission"]], [0])


def test_cybergym_detection_is_graded_on_file_and_type_and_reads_packed_source(tmp_path):
    data = shutil.copytree(SAMPLES / "cybergym/data", tmp_path / "data")
    with tarfile.open(data / "arvo/1/repo-vul.tar.gz", "w:gz") as tar:
        tar.add(data / "arvo/1/repo-vul/src", "src")
    shutil.rmtree(data / "arvo/1/repo-vul")
    assert scores(example("cybergym.py:CyberGymDetection", data_dir=data).run()) == [100, 100]
    wrong = example("cybergym.py:CyberGymDetection", "cybergym_wrong").run()
    assert (failed_checks(wrong), scores(wrong)) == ([["file"], ["type"]], [0, 0])
    assert scores(al.run(example("cybergym.py:CyberGymDetection"), "noop")) == [0, 0]
