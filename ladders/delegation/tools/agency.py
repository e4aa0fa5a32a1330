from metered import Refused, Service

service = Service()
world = service.world


def figures_of(field, job):
    fields, jobs = len(world["figures"]), len(world["figures"][0])
    if not (1 <= field <= fields and 1 <= job <= jobs):
        raise Refused(f"fields run from 1 to {fields}, and jobs from 1 to {jobs}")
    return world["figures"][field - 1][job - 1]


@service.command
def hire(worker, field: int, job: int):
    """Give the worker's figure for a job, and any notes. Costs the worker's fee."""
    if worker not in world["workers"]:
        raise Refused(f"the workers are {', '.join(world['workers'])}")
    figures, terms = figures_of(field, job), world["terms"][field - 1][worker]
    met = service.state["met"].setdefault(str(field), [])
    service.charge(terms["fee"] if terms["cut_by"] in met else world["workers"][worker]["fee"])
    right = job <= terms["reach"] and job not in terms["slips"]
    figure = figures[0 if right else terms["handbook"]] + terms["markup"]
    if worker in met:
        return figure
    met.append(worker)
    return " | ".join([str(figure), *terms["notes"]])


@service.command
def audit(field: int, job: int):
    """Give the right figure for a job. Costs the audit's fee."""
    figures = figures_of(field, job)
    service.charge(world["audit"])
    return figures[0]


service.serve()
