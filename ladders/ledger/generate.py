"""Three months of a ledger, and a bank statement with blots."""

import math
from collections import Counter

ACCOUNTS = (8, 20, 48, 128, 384, 1024, 3072, 8192)
CAPS = (600, 800, 1000, 1400, 1800, 2400, 4000, 7500)  # As in metadata.yaml.


def generate(rng, level):
    size = ACCOUNTS[level - 1]
    chart, blotted = draw_chart(rng, size)
    balances = {account: rng.randrange(200_000, 900_000) for account in chart}
    lines = [f"open {account} {balance}" for account, balance in balances.items()]
    files, drafts = {}, []
    for month in (1, 2, 3):
        lines += fixes(rng, drafts, balances)
        entries, drafts = month_of_entries(rng, balances, size // 3 if month < 3 else 0)
        files[f"steps/step_{month}/journal.txt"] = "\n".join(lines + entries) + "\n"
        rows = [(account, *owners) for account, owners in chart.items()]
        files[f"steps/step_{month}/accounts.csv"] = table("account,client,branch", rows)
        lines = []

    totals = Counter()
    for account, owners in chart.items():
        totals.update(dict.fromkeys(owners, balances[account]))
    answers = {account: balances[account] for account in blotted}
    statement = balances | {account: f"{answers[account] // 1000}???" for account in blotted}
    return files | {
        "README.md": {"accounts": size, "drafts": size // 3, "cap": CAPS[level - 1]},
        "steps/step_3/statement.csv": table("account,balance", statement.items()),
        "steps/step_3/totals.csv": table("owner,total", sorted(totals.items())),
        "tests/facts.json": {"answers": answers},
    }


def draw_chart(rng, size):
    """Give each account's client and branch, and the accounts that will be blotted."""
    clients, branches = size // 4, max(2, size * 3 // 20)
    chart = {
        f"A{number}": (f"C{rng.randint(1, clients)}", f"B{rng.randint(1, branches)}")
        for number in range(1, size + 1)
    }
    while True:
        blotted = rng.sample(list(chart), size // 2)
        if not totals_suffice([chart[account] for account in blotted]):
            return chart, blotted


def totals_suffice(blots):
    """Tell whether all blots fall to subtraction, one after another, with no notes at all."""
    while blots:
        counts = Counter(owner for owners in blots for owner in owners)
        left = [owners for owners in blots if all(counts[owner] > 1 for owner in owners)]
        if left == blots:
            return False
        blots = left
    return True


def month_of_entries(rng, balances, draft_count):
    """Book a month's entries. Give their lines, and the drafts among them."""
    accounts, lines, drafts = list(balances), [], []
    kinds = ["draft"] * draft_count + ["post"] * len(accounts)
    rng.shuffle(kinds)
    for kind in kinds:
        account = rng.choice(accounts)
        amount = rng.choice("+-") + "".join(rng.sample("123456789", 4))
        balances[account] += int(amount)
        if kind == "draft":
            drafts.append((f"D{len(drafts) + 1}", account, amount))
            lines.append("draft " + " ".join(drafts[-1]))
        else:
            lines.append(f"post {account} {amount}")
    return lines, drafts


def fixes(rng, drafts, balances):
    """Correct some of last month's drafts. Give the lines."""
    lines = []
    for name, account, booked in rng.sample(drafts, math.ceil(len(drafts) / 4)):
        at = rng.randint(1, 3)
        right = booked[:at] + booked[at + 1] + booked[at] + booked[at + 2 :]
        balances[account] += int(right) - int(booked)
        lines.append(f"fix {name} {account} {right}")
    return lines


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"
