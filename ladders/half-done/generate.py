"""A batch of loads and reports, run until it crashes."""

LOST_LINES = 4
REPORT_SHARE = 0.25
WIDEST_REPORT = 64


def generate(rng, level):
    workers, turns = 4 + 2**level, min(14, 2 + 2 * level)
    earliest, latest = 5 * turns + 10, 8 * turns + 15
    while True:
        jobs = make_jobs(rng, workers, turns)
        add_closing_reports(rng, jobs, workers)
        ended = run_until(rng, jobs, rng.randint(earliest, latest))
        logs = make_logs(rng, jobs, ended, workers)
        # A small batch may happen to leave nothing in doubt.
        last_seen = max([earliest, *(end for log in logs for end in log.values())])
        late = [job for job, end in ended.items() if end > last_seen and "rows" in jobs[job]]
        undone = [job for job in jobs if job not in ended and "rows" in jobs[job]]
        if workers > 12 or min(len(late), len(undone)) >= 3:
            break
    rules = {"workers": workers, "earliest": earliest, "latest": latest, "lost_lines": LOST_LINES}
    budget = 2 * workers + 24
    rows = {}
    for name, job in jobs.items():
        rows[name] = job.get("rows") or sum(rows[need] for need in job["needs"])
    outputs = {job: [end, rows[job]] for job, end in ended.items()}
    return {
        "README.md": rules | {"budget": budget},
        "setup/batch.json": rules | {"jobs": jobs},
        "setup/logs.json": logs,
        "tests/facts.json": rows,
        "tools/_world.json": {
            "jobs": jobs,
            "budget": budget,
            "start": {"outputs": outputs, "spoilt": []},
        },
    }


def make_jobs(rng, workers, turns):
    """Give every worker a job in each turn. A job needs only jobs of the few turns before."""
    jobs = {}
    for _ in range(turns):
        recent = list(jobs)[-4 * workers :]
        loads = [name for name in recent if jobs[name]["kind"] == "load"]
        reports = [name for name in recent if jobs[name]["kind"] == "report"]
        for worker in range(workers):
            if loads and rng.random() < REPORT_SHARE:
                needs = rng.sample(loads, min(len(loads), rng.randint(2, 6)))
                needs += rng.sample(reports, min(len(reports), rng.choice([0, 0, 1, 2])))
                add_job(rng, jobs, worker, kind="report", needs=needs)
            else:
                needs = [rng.choice(loads)] if loads and rng.random() < 0.2 else []
                add_job(rng, jobs, worker, kind="load", needs=needs, rows=rng.randint(10, 299))
    return jobs


def add_closing_reports(rng, jobs, workers):
    """End the batch with small reports that cover every load, and wide ones that cover those."""
    sources = [name for name, job in jobs.items() if job["kind"] == "load"]
    for width in (3, WIDEST_REPORT):
        rng.shuffle(sources)
        groups = [sources[first : first + width] for first in range(0, len(sources), width)]
        sources = [
            add_job(rng, jobs, index % workers, kind="report", needs=needs)
            for index, needs in enumerate(groups)
        ]


def add_job(rng, jobs, worker, **facts):
    name, least = f"j{len(jobs) + 1}", rng.randint(1, 4)
    jobs[name] = {"worker": worker, "seconds": [least, least + rng.randint(8, 30)], **facts}
    return name


def run_until(rng, jobs, crash):
    """Give the second at which each finished job ended."""
    ends, free_at = {}, {}
    for name, job in jobs.items():
        start = max([free_at.get(job["worker"], 0), *(ends[need] for need in job["needs"])])
        ends[name] = free_at[job["worker"]] = start + rng.randint(*job["seconds"])
    return {name: end for name, end in ends.items() if end <= crash}


def make_logs(rng, jobs, ended, workers):
    logs = [[] for _ in range(workers)]
    for name, end in ended.items():
        logs[jobs[name]["worker"]].append((name, end))
    return [dict(log[: max(0, len(log) - rng.randint(0, LOST_LINES))]) for log in logs]
