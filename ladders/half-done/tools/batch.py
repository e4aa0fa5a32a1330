from metered import Refused, Service

service = Service()
jobs, outputs = service.world["jobs"], service.state["outputs"]


def check(*names):
    if unknown := [name for name in names if name not in jobs]:
        raise Refused(f"there is no job {unknown[0]}")


@service.command
def look(job):
    """Say when a job finished and how many rows it has. Costs 1."""
    check(job)
    service.charge(1)
    return "finished at {} with {} rows".format(*outputs[job]) if job in outputs else "nothing"


@service.command
def run(*job):
    """Run jobs in the order given. Free."""
    check(*job)
    for name in job:
        needs = jobs[name]["needs"]
        if jobs[name]["kind"] == "report":
            rows = sum(outputs[need][1] for need in needs if need in outputs)
        else:
            rows = jobs[name]["rows"]
            if name in outputs or not all(need in outputs for need in needs):
                service.state["spoilt"].append(name)
        outputs[name] = ["now", rows]
    return f"ran {len(job)}"


service.serve()
