"""How close a model grader comes to the ideal wall time: python benchmarks/grader.py

A run keeps its replies, and `al.regrade` has a loopback model with a fixed delay grade them all.
The ideal is the delay times the rounds that the workers need, and the target is a ratio of at most
1.5. The server has its own process. The clock covers all of `al.regrade`, after a small run has
loaded the libraries.
"""

import argparse
import math
import multiprocessing
import os
import re
import sys
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path

import agentlab as al
from agentlab.evaluation.simple import Simple

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.model_server import Asked, ModelServer

TARGET = 1.5


def verdict(asked: Asked) -> str:
    mark = re.findall(r"VERDICT-\w+", asked.prompt)[-1]
    return f"I have compared them.\n{mark}: {'FAIL' if 'Wrong' in asked.prompt else 'PASS'}"


def serve(delay: float, pipe: Connection) -> None:
    with ModelServer(verdict, delay=delay) as server:
        pipe.send(server.url)
        pipe.recv()
        pipe.send((len(server.requests), server.most_at_once))


def timed_grading(replies: int, workers: int) -> tuple[float, float]:
    """Give the wall and CPU seconds of grading a run's kept replies."""
    rows = [
        {"q": f"Question {n}?", "a": "Right", "r": ("Wrong. " if n % 2 else "Right. ") * 100}
        for n in range(replies)
    ]
    own = {"dataset_path": rows, "prompt": "{q}", "answer": "a", "reply": "r"}
    with tempfile.TemporaryDirectory() as folder:
        run = Simple(**own, output_dir=f"{folder}/run", log_level="ERROR").run().path
        graded = Simple(**own, scorer="model_graded", model_grader="openai:scripted")
        wall, cpu = time.perf_counter(), time.process_time()
        table = al.regrade(run, suite=graded, workers=workers)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    assert list(table["after"]) == [100 * (int(n) % 2) for n in table["task_id"]]
    return wall, cpu


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replies", type=int, default=1000)
    parser.add_argument("--workers", type=int, default=32)
    parser.add_argument("--delay", type=float, default=1, help="seconds for each answer")
    options = parser.parse_args()
    ours, theirs = multiprocessing.Pipe()
    spawn = multiprocessing.get_context("spawn")
    spawn.Process(target=serve, args=(options.delay, theirs), daemon=True).start()
    os.environ["OPENAI_BASE_URL"] = ours.recv()
    timed_grading(1, 1)
    wall, cpu = timed_grading(options.replies, options.workers)
    ours.send("stop")
    calls, at_once = ours.recv()
    assert calls == options.replies + 1
    ideal = options.delay * math.ceil(options.replies / options.workers)
    print(
        f"{options.replies:,} replies, {at_once} at once: {wall:.1f} s against an ideal {ideal:g} "
        f"s, ratio {wall / ideal:.2f} (target {TARGET}), {cpu:.1f} s of CPU in this process"
    )
    return int(wall / ideal > TARGET)


if __name__ == "__main__":
    sys.exit(main())
