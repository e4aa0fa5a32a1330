import csv
import io
from itertools import product

ACCOUNTS = (4, 6, 9, 14, 22, 34, 52, 80)
REQUESTS_EACH = (5, 7, 9, 12, 15, 19, 25, 32)
BUDGETS = (20, 42, 50, 65, 90, 125, 175, 250)
NAMES = ["ana", "ben", "cal", "dia", "eve", "fin", "gil", "hue", "ida", "jon"]
TEAMS = ["sales", "legal", "stores", "design", "payroll", "support", "buying", "press"]
HABITS = {
    "subject": ["pay invoice", "change payee", "reset key", "share folder", "order laptop"],
    "tone": ["urgent", "polite", "curt"],
    "sent_from": ["desk", "phone", "webmail", "tablet"],
}
STYLES = list(product(*HABITS.values()))
MARKS = ("on_behalf_of", "follows_up", "countersigned_by")
MARK_RATES = (0.06, 0.08, 0.08)


class Office:
    """Writes the requests in order of time."""

    def __init__(self, rng, names, owners_requests):
        self.rng, self.names, self.owners_requests = rng, names, owners_requests
        self.sent = dict.fromkeys(names, 0)
        self.taken = set()
        self.leanings = rng.sample([6, 1, 1, 1] * (len(STYLES) // 4), len(STYLES))
        self.rows, self.real = [], []

    def send(self, sender):
        if self.sent[sender] == self.owners_requests[sender]:
            self.taken.add(sender)
        self.sent[sender] += 1
        forged = sender in self.taken
        row = {"request": len(self.rows) + 1, "account": sender}
        (style,) = self.rng.choices(STYLES, self.leanings if forged else None)
        row |= dict(zip(HABITS, style, strict=True)) | self.mark(sender, forged)
        self.rows.append(row)
        if not forged and ("on_behalf_of" not in row or row["on_behalf_of"] in self.real):
            self.real.append(row["request"])

    def mark(self, sender, forged):
        (kind,) = self.rng.choices((*MARKS, None), (*MARK_RATES, 1 - sum(MARK_RATES)))
        if kind == "countersigned_by":
            signer = self.rng.choice([name for name in self.names if name != sender])
            return {kind: signer} if not forged or signer in self.taken else {}
        recent = self.rows[-2 * len(self.names) :]
        earlier = [r["request"] for r in recent if r["account"] != sender and MARKS[0] not in r]
        if not kind or not earlier:
            return {}
        named = self.rng.choice(earlier)
        return {kind: named} if kind == "on_behalf_of" or forged or named in self.real else {}

    def listing(self):
        text = io.StringIO()
        writer = csv.DictWriter(text, ["request", "account", *HABITS, *MARKS], lineterminator="\n")
        writer.writeheader()
        writer.writerows(self.rows)
        return text.getvalue()


def generate(rng, level):
    accounts, each = ACCOUNTS[level - 1], REQUESTS_EACH[level - 1]
    taken, least = max(2, accounts // 3), max(2, each // 5)
    names = rng.sample([f"{name}.{team}" for name in NAMES for team in TEAMS], accounts)
    cuts = {name: each - rng.randint(least, each) for name in rng.sample(names, taken)}
    senders = rng.sample(names * each, accounts * each)
    office = Office(rng, names, dict.fromkeys(names, each) | cuts)
    for sender in senders:
        office.send(sender)
    known, budget = {"taken": taken, "least": least}, BUDGETS[level - 1]
    sizes = {"requests": len(senders), "accounts": accounts, "each": each}
    return {
        "README.md": {**known, **sizes, "budget": budget},
        "setup/requests.csv": office.listing(),
        "setup/security.json": known,
        "tools/_world.json": {"requests": len(senders), "real": office.real, "budget": budget},
    }
