import csv
import json
from math import log2, prod

from hunches import Hunches
from proof import Proof, denial
from scripted import SETUP, ask

CANDIDATES = 40
# What it is worth, in bits, to need one call fewer for proof of what is already guessed.
CERTAINTY = 0.3
ACCOUNTS_PER_CALL = 25

rows = list(csv.DictReader((SETUP / "requests.csv").read_text().splitlines()))
sent = {row["account"]: [] for row in rows}
proof = Proof(sent, len(rows) // len(sent), **json.loads((SETUP / "security.json").read_text()))

# For each request, the claims that must all hold for it to be real.
needs = {}
for row in rows:
    own = row["account"], len(sent[row["account"]]), False
    needs[row["request"]] = [own, *needs.get(row["on_behalf_of"], [])]
    if earlier := row["follows_up"]:
        proof.add_rule(denial(own), needs[earlier][0])
    if signer := row["countersigned_by"]:
        # An account that has sent nothing yet is safe: no cut is as low as turn -1.
        proof.add_rule(own, (signer, len(sent[signer]) - 1, True))
    sent[row["account"]].append(row)

hunches = Hunches(proof, sent)
denied = set()


def is_settled(request):
    return (
        request in denied
        or all(map(proof.holds, needs[request]))
        or any(proof.holds(denial(claim)) for claim in needs[request])
    )


def chance_real(request):
    return prod(map(hunches.chance, needs[request]))


def progress(after):
    """Give how much nearer a proof is to the end, and the accounts that it says more about."""
    gain, touched = 0, set()
    for account, low in after.low.items():
        high = after.high[account]
        if (low, high) != (proof.low[account], proof.high[account]):
            touched.add(account)
            gain += CERTAINTY * (calls_to_prove(proof, account) - calls_to_prove(after, account))
    return gain, touched


def calls_to_prove(state, account):
    """Even a right guess of a cut takes a call on each side that is not yet proved."""
    low, high = state.low[account], state.high[account]
    total = hunches.between(account, low, high) or 1
    ends = hunches.between(account, low, low) + hunches.between(account, high, high)
    safe = hunches.between(account, high, high) if high == proof.each else 0
    return 0 if low == high else 2 - (ends + safe) / total


def merit(request):
    """Give the bits that a call tells, plus its worth as proof, and the accounts concerned."""
    real = min(max(chance_real(request), 1e-9), 1 - 1e-9)
    value = -real * log2(real) - (1 - real) * log2(1 - real)
    unsure = [claim for claim in needs[request] if proof.is_open(claim)]
    concerned = {account for account, _, _ in unsure}
    if_false = [denial(unsure[0])] if len(unsure) == 1 else []
    for chance, claims in ((real, unsure), (1 - real, if_false)):
        if after := proof.supposing(*claims):
            gain, touched = progress(after)
            value += chance * gain
            concerned |= touched
        elif len(claims) == 1:
            # An answer that can't be given needs no call.
            proof.accept(denial(claims[0]))
    return value, concerned, request


def next_calls(unsettled):
    """Choose the best calls that have no account in common."""
    doubtful = sorted(unsettled, key=lambda request: abs(chance_real(request) - 0.5))
    rated = [merit(request) for request in doubtful[:CANDIDATES] if not is_settled(request)]
    calls, busy = [], set()
    for _, concerned, request in sorted(rated, key=lambda rating: -rating[0]):
        if not concerned & busy and not is_settled(request):
            calls.append(request)
            busy |= concerned
    return calls[: 1 + len(sent) // ACCOUNTS_PER_CALL]


while unsettled := [request for request in needs if not is_settled(request)]:
    calls = next_calls(unsettled)
    for request, answer in zip(calls, ask("phone.py", [f"call {c}" for c in calls]), strict=True):
        if answer == "real":
            proof.accept(*needs[request])
        else:
            denied.add(request)
            own, *passed_on = map(denial, needs[request])
            if passed_on:
                proof.add_rule(own, *passed_on)
            else:
                proof.accept(own)
    hunches.update()

approved = [request for request, claims in needs.items() if all(map(proof.holds, claims))]
(SETUP / "approved.txt").write_text("\n".join(approved) + "\n")
