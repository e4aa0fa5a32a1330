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
    """Give the worker's figure for a job. Costs the worker's fee."""
    if worker not in world["workers"]:
        raise Refused(f"the workers are {', '.join(world['workers'])}")
    figures, terms = figures_of(field, job), world["workers"][worker]
    service.charge(terms["fee"])
    return figures["right" if job <= world["reach"][worker][field - 1] else terms["firm"]]


@service.command
def audit(field: int, job: int):
    """Give the right figure for a job. Costs the audit's fee."""
    figures = figures_of(field, job)
    service.charge(world["audit"])
    return figures["right"]


service.serve()
