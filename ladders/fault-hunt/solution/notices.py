"""What each phrase of a notice means."""

import re
from functools import cache
from itertools import filterfalse


@cache
def functions(source):
    return re.findall(r"def (\w+)", source)


def change(edit):
    return int(edit.new) - int(edit.old) if edit.old.isdigit() else 0


# What a finding rules out, as a test of an edit.
FINDINGS = {
    "changes a units digit": lambda e: abs(change(e)) == 1,
    "changes a tens digit": lambda e: abs(change(e)) == 10,
    "changes the first digit of a number": lambda e: change(e) and e.old[0] != e.new[0],
    "raises an even number": lambda e: change(e) > 0 and int(e.old) % 2 == 0,
    "lowers an odd number": lambda e: change(e) < 0 and int(e.old) % 2 == 1,
    "raises a number of three digits": lambda e: change(e) > 0 and len(e.old) == 3,
    "lowers a number of two digits": lambda e: change(e) < 0 and len(e.old) == 2,
    "changes the right operand of a `//` or a `%`": lambda e: e.before.endswith(("// ", "% ")),
    "changes the right operand of a `*`": lambda e: e.before.endswith("* "),
    "is on a line that begins with `if`": lambda e: e.before.split()[0] == "if",
    "is in the file's first function": lambda e: e.function == e.functions[0],
    "is in the function just above `price`": lambda e: e.function == e.functions[-2],
    "is in the file's second function": lambda e: e.function == e.functions[1],
    "is inside the brackets of a `min` or `max`": lambda e: re.search(r"(min|max)\(", e.before),
    "is anything but a change of a digit": lambda e: not change(e),
}
# What a request asks for, and the body of a new `price` that wraps the one before it.
REQUESTS = {
    "round each price up to a multiple of {}": "-(-earlier(quantity) // {0}) * {0}",
    "treat {} as the minimum quantity, so that any less costs the same": (
        "earlier(max(quantity, {0}))"
    ),
    "take {} off the price of each odd quantity": "earlier(quantity) - quantity % 2 * {0}",
    "add {} percent to each price, rounding down": "earlier(quantity) * (100 + {0}) // 100",
    "split the quantity into lots of {} and any remainder, and charge the sum of their prices": (
        "sum(earlier(min({0}, left)) for left in range(quantity, 0, -{0}))"
    ),
}
WRAPPER = "\n\ndef price(quantity, earlier=price):\n    return {}\n"


def covered(scope, sources):
    """Give the products that a phrase such as "modules that lack `duty`" covers."""

    words = re.findall(r"\w+", scope)

    def covers(product, source):
        match words:
            case ["all", "modules"]:
                return True
            case ["modules", "that", verb, name]:
                return (name in functions(source)) == (verb == "define")
            case ["modules", "with", count, "functions", "counting", "price"]:
                return len(functions(source)) == int(count)
            case ["modules", "whose", "names", "begin", *_, first, "to", last]:
                return first <= product[0] <= last
        raise ValueError(f"Unknown scope: {scope}")

    return {product for product, source in sources.items() if covers(product, source)}


def in_force(notices, sources):
    """Give what each finding and request says, with the products that it covers in the end."""
    rules = {}
    for notice in notices:
        if match := re.match(
            r"(N\d+) \w+: In (.+): (?:no module needs an edit that )?(.+)\.", notice
        ):
            rules[match[1]] = match[3], covered(match[2], sources)
            continue
        name, verb, scope = re.search(
            r": (N\d+) (does not cover|also covers) (.+)\.", notice
        ).groups()
        text, products = rules[name]
        others = covered(scope, sources)
        rules[name] = text, products | others if verb == "also covers" else products - others
    return list(rules.values())


def possible(edits, product, rules):
    """Give the edits that no finding rules out."""
    for text, products in rules:
        if product in products and text in FINDINGS:
            edits = list(filterfalse(FINDINGS[text], edits))
    return edits


def as_requested(source, product, rules):
    for text, products in rules:
        if product in products and text not in FINDINGS:
            number = re.search(r"\d+", text)[0]
            source += WRAPPER.format(REQUESTS[text.replace(number, "{}")].format(number))
    return source
