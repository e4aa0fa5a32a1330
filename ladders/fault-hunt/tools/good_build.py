from metered import Refused, Service

MOST_LINES = 20
QUANTITIES = [str(quantity) for quantity in range(1, 100)]

service = Service()


@service.command
def total(*line):
    """Give the total of an order whose lines are PRODUCT:QUANTITY. Costs 1."""
    if not 1 <= len(line) <= MOST_LINES:
        raise Refused(f"an order has 1 to {MOST_LINES} lines")
    prices, amount = service.world["prices"], 0
    for product, _, quantity in (each.partition(":") for each in line):
        if product not in prices or quantity not in QUANTITIES:
            raise Refused("a line is a module's name, a colon, and a quantity from 1 to 99")
        amount += int(prices[product].split()[int(quantity) - 1])
    service.charge(1)
    return amount


service.serve()
