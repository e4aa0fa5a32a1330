from metered import Refused, Service

MOST_LINES = 2000
MODULUS = 983
QUANTITIES = {str(quantity) for quantity in range(1, 100)}

service = Service()
tables = {product: text.split() for product, text in service.world["prices"].items()}


@service.command
def order(*line):
    """Give the price of one line, PRODUCT:QUANTITY, or the check code of several. Costs 1."""
    if not 1 <= len(line) <= MOST_LINES:
        raise Refused(f"an order has 1 to {MOST_LINES} lines")
    prices = []
    for product, _, quantity in (each.partition(":") for each in line):
        if product not in tables or quantity not in QUANTITIES:
            raise Refused("a line is a module's name, a colon, and a quantity from 1 to 99")
        prices.append(int(tables[product][int(quantity) - 1]))
    service.charge(1)
    answer = sum(price**3 for price in prices) % MODULUS if prices[1:] else prices[0]
    notices = service.world["notices"].get(str(service.state["spent"]), [])
    return " | ".join([str(answer), *notices])


service.serve()
