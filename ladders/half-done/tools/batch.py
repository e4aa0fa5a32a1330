from metered import Refused, Service

service = Service()
world, state = service.world, service.state
jobs, outputs = world["jobs"], state["outputs"]
given_before_this_call = len(state["before"])


def check(*names):
    if len(state["before"]) > given_before_this_call:
        raise Refused("read the notice first")
    if unknown := [name for name in names if name not in jobs]:
        raise Refused(f"there is no job {unknown[0]}")


def write(name):
    outputs[name] = jobs[name].get("rows") or sum(outputs.get(n, 0) for n in jobs[name]["needs"])


def carry_out(notice):
    """Do what a notice says, and keep the lone loads as they were in case it is undone."""
    kind, workers = notice["kind"], range(notice["first"], notice["last"] + 1)
    names = [name for name, job in jobs.items() if job["worker"] in workers]
    lone = [name for name in names if jobs[name].get("lone")]
    state["before"].append({name: outputs[name] for name in lone if name in outputs})
    if kind in ("resume", "retract"):
        edge = []
        for worker in workers:
            queue = [name for name in names if jobs[name]["worker"] == worker]
            count = world["counts"][worker]
            edge += queue[count:][:1] if kind == "resume" else queue[:count][-1:]
        lone = [name for name in lone if name in edge]
    if kind in ("delete", "retract", "restore"):
        for name in lone:
            outputs.pop(name, None)
    if kind == "restore":
        outputs.update(state["before"][notice["of"] - 1])
    elif kind in ("complete", "resume"):
        outputs.update({name: jobs[name]["rows"] for name in lone if name not in outputs})
    elif kind == "pad":
        outputs.update({n: outputs[n] + 7 for n in names if n in outputs and "rows" in jobs[n]})
    elif kind == "refresh":
        for name in names:
            if jobs[name]["kind"] == "report":
                write(name)
    elif kind == "cancel":
        state["cancelled"][str(notice["number"])] = lone
    elif kind == "lift":
        del state["cancelled"][str(notice["of"])]


@service.command
def look(job):
    """Say how many rows a job's output has. Costs 1."""
    check(job)
    service.charge(1)
    answer = f"{outputs[job]} rows" if job in outputs else "nothing"
    for notice in world["notices"]:
        if notice["look"] == state["spent"]:
            carry_out(notice)
            answer += f" | {notice['text']}"
    return answer


@service.command
def run(*job):
    """Run jobs in the order given. Free."""
    check(*job)
    cancelled = set().union(*state["cancelled"].values())
    for name in job:
        ready = name not in outputs and all(need in outputs for need in jobs[name]["needs"])
        if name in cancelled or (jobs[name]["kind"] == "load" and not ready):
            state["spoilt"].append(name)
        write(name)
    return f"ran {len(job)}"


@service.command
def notices():
    """Repeat the notices so far. Free."""
    check()
    return " | ".join(n["text"] for n in world["notices"][: len(state["before"])]) or "none"


service.serve()
