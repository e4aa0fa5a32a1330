from metered import Refused, Service

service = Service()


@service.command
def call(request: int):
    """Say whether a request is real or false. Costs 1."""
    if not 1 <= request <= service.world["requests"]:
        raise Refused(f"requests run from 1 to {service.world['requests']}")
    service.charge(1)
    return "real" if request in service.world["real"] else "false"


service.serve()
