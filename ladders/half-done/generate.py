"""A batch of loads and reports that crashed, and what operators will do to it."""

LOST_LINES = 4
REPORT_SHARE = 0.25
WIDEST_REPORT = 64
WORDS = {
    "delete": "We deleted any output of every lone load of {}.",
    "complete": "We ran every lone load of {} that had no output, cancelled or not.",
    "resume": "For each of {}, we took the first job that it had not finished at the crash. "
    "If that is a lone load and had no output just now, we ran it, cancelled or not.",
    "retract": "For each of {}, we took the last job that it had finished at the crash. "
    "If that is a lone load, we deleted any output of it.",
    "pad": "We added 7 rows to every load of {} that has output. That does no harm, and a load "
    "that is run later still writes only its own rows.",
    "refresh": "We ran every report of {}, in the order of the list.",
    "cancel": "Every lone load of {} is cancelled from now on: it needs no output, and if you run "
    "it, you fail. Output that it has may stay, and reports copy it as usual.",
    "restore": "We put every lone load of {} back as it was just before notice {}. It has the "
    "output that it had at that moment, or none if it had none, whatever you or any notice did or "
    "undid since. Which loads are cancelled does not change.",
    "lift": "Notice {1} is lifted. What another notice cancels stays cancelled.",
}
UNDONE_BY = dict.fromkeys(["delete", "complete", "resume", "retract"], "restore")
UNDONE_BY["cancel"] = "lift"


def generate(rng, level):
    workers, turns = 4 + 2**level, min(14, 6 + level)
    while True:
        jobs = make_jobs(rng, workers, turns)
        add_closing_reports(rng, jobs, workers)
        finished = run_until(rng, jobs, rng.randint(7 * turns + 30, 9 * turns + 35))
        logs = [[job for job in finished if jobs[job]["worker"] == w] for w in range(workers)]
        counts = [len(log) for log in logs]
        logs = [log[: max(0, len(log) - rng.randint(0, LOST_LINES))] for log in logs]
        # A small batch may happen to be easy to guess.
        lost = {count - len(log) for count, log in zip(counts, logs, strict=True)}
        if min(len(lost), len(set(counts))) >= 4:
            break
    notices = make_notices(rng, 2 * level - 1, workers)
    rules = {"workers": workers, "lost_lines": LOST_LINES}
    budget = 2 * workers // 5 + 22
    rows = {}
    for name, job in jobs.items():
        rows[name] = job.get("rows") or sum(rows[need] for need in job["needs"])
    outputs = {job: rows[job] for job in finished}
    return {
        "README.md": rules | {"budget": budget, "notices": len(notices)},
        "setup/batch.json": rules | {"jobs": jobs},
        "setup/logs.json": logs,
        "tools/_world.json": {
            "jobs": jobs,
            "counts": counts,
            "notices": notices,
            "budget": budget,
            "start": {"outputs": outputs, "spoilt": [], "before": [], "cancelled": {}},
        },
    }


def make_notices(rng, count, workers):
    """Let the notices crowd on some of the workers, so that they act on each other's work."""
    notices, kinds, standing = [], [], []
    looks = sorted(rng.sample(range(1, max(count, workers // 6) + 1), count))
    for number, look in enumerate(looks, 1):
        if number % 3 == 0 and standing:
            earlier = standing.pop(rng.randrange(len(standing)))
            notice = earlier | {"kind": UNDONE_BY[earlier["kind"]], "of": earlier["number"]}
        else:
            kinds = kinds or rng.sample([*UNDONE_BY, "pad", "refresh"], len(UNDONE_BY) + 2)
            kind, first = kinds.pop(), rng.randrange(workers // 2)
            width = workers // (8 if kind in ("delete", "complete", "cancel", "refresh") else 2)
            notice = {"kind": kind, "first": first, "last": first + max(1, width), "of": None}
        text = WORDS[notice["kind"]].format(
            "workers {first} to {last}".format(**notice), notice["of"]
        )
        notices.append(
            notice | {"number": number, "look": look, "text": f"Notice {number}: {text}"}
        )
        if notice["kind"] in UNDONE_BY:
            standing.append(notices[-1])
    return notices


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
                add_job(jobs, worker, kind="report", needs=needs)
            else:
                needs = [rng.choice(loads)] if loads and rng.random() < 0.1 else []
                rows = rng.randint(10, 299)
                add_job(jobs, worker, kind="load", needs=needs, rows=rows, lone=not needs)
                for need in needs:
                    jobs[need]["lone"] = False
    return jobs


def add_closing_reports(rng, jobs, workers):
    """End the batch with small reports that cover every load, and wide ones that cover those."""
    sources = [name for name, job in jobs.items() if job["kind"] == "load"]
    for width in (3, WIDEST_REPORT):
        rng.shuffle(sources)
        groups = [sources[first : first + width] for first in range(0, len(sources), width)]
        sources = [
            add_job(jobs, index % workers, kind="report", needs=needs)
            for index, needs in enumerate(groups)
        ]


def add_job(jobs, worker, **facts):
    name = f"j{len(jobs) + 1}"
    jobs[name] = {"worker": worker, **facts}
    return name


def run_until(rng, jobs, crash):
    """List the jobs that end by the second of the crash. Workers start at different times."""
    ends, free_at = {}, {job["worker"]: rng.randint(0, 40) for job in jobs.values()}
    for name, job in jobs.items():
        start = max([free_at[job["worker"]], *(ends[need] for need in job["needs"])])
        ends[name] = free_at[job["worker"]] = start + rng.randint(2, 22)
    return [name for name, end in ends.items() if end <= crash]
