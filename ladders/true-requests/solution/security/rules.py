"""Reads security's notices, and turns all the guarantees in force into implications.

A *slot* (account, hour) claims that the owner held the account in that hour.
"""

import re
from collections import defaultdict
from itertools import product

HOURS = range(9, 17)
CERTAIN = ("", 0)
LIFTS = {
    "careless": "Owners in {team} may now follow up a false request.",
    "routine": "Any owner may now follow up a false request, if the subject of that false "
    "request is '{subject}'.",
    "stamps": "Owners in {team} may now countersign what the thief sends.",
    "trusted": "Any owner may now countersign what the thief sends from an account in {team}.",
    "reset": "An account in {team} may now go back to its owner at the start of hour {hour}.",
}
GRANTS = {
    "badge": "The thief never sends from a {device} with an account in {team}.",
    "careful": "Owners in {team} pass on only real requests.",
    "locked": "The thief takes no account in {team} in any hour later than hour {hour}.",
    "watched": "The thief holds no account in {team} during hour {hour}.",
    "shy": "The thief never follows up a request that was sent by an account in {team}.",
    "gate": "Whenever the thief holds an account in {team}, it holds {account} as well.",
    "namesake": "Whenever the thief holds an account in {team}, it also holds the account "
    "with the same first name in {other}.",
}
CHANGES = {
    "withdrawn": "Notice {number} is withdrawn.",
    "paused": "Notice {number} is suspended for today only.",
    "moved": "Notice {number} now says 'in {team}' in place of 'in {old}'.",
}
WORDINGS = LIFTS | GRANTS | CHANGES


class Notices:
    def __init__(self):
        self.standing = {}

    def read(self, notices):
        """Take a morning's notices by number, and give the rules of the day."""
        paused = set()
        for number, text in notices.items():
            for kind, wording in WORDINGS.items():
                if found := re.fullmatch(re.sub(r"{(\w+)}", r"(?P<\1>[\\w. ]+)", wording), text):
                    said = {"kind": kind, **found.groupdict()}
            match said["kind"]:
                case "withdrawn":
                    del self.standing[said["number"]]
                case "paused":
                    paused.add(said["number"])
                case "moved":
                    rule = self.standing[said["number"]]
                    self.standing[said["number"]] = {**rule, "team": said["team"]}
                case _:
                    self.standing[number] = said
        return [rule for number, rule in self.standing.items() if number not in paused]


def team_of(account):
    return account.partition(".")[2]


def needs_of(requests):
    """Give the slots that must all hold for each request to be real, its own first."""
    needs = {}
    for row in requests:
        needs[row["id"]] = [(row["account"], row["hour"]), *needs.get(row.get("on_behalf_of"), [])]
    return needs


def implications(accounts, requests, rules):
    """Yield pairs of slots: if the first holds, so does the second."""

    def says(kind, **details):
        return any(r["kind"] == kind and details.items() <= r.items() for r in rules)

    for account, hour in product(accounts, HOURS[1:]):
        if not says("reset", team=team_of(account), hour=str(hour)):
            yield (account, hour), (account, hour - 1)
    for rule in rules:
        members = [account for account in accounts if team_of(account) == rule.get("team")]
        for account, hour in product(members, HOURS):
            if rule["kind"] == "locked" and hour > int(rule["hour"]):
                yield (account, hour - 1), (account, hour)
            elif rule["kind"] == "watched" and hour == int(rule["hour"]):
                yield CERTAIN, (account, hour)
            elif rule["kind"] == "gate":
                yield (rule["account"], hour), (account, hour)
            elif rule["kind"] == "namesake":
                yield (f"{account.partition('.')[0]}.{rule['other']}", hour), (account, hour)
    needs, rows = needs_of(requests), {row["id"]: row for row in requests}
    for row in requests:
        (own, *passed_on), team = needs[row["id"]], team_of(row["account"])
        if says("badge", team=team, device=row["sent_from"]):
            yield CERTAIN, own
        if says("careful", team=team):
            yield from product([own], passed_on)
        if earlier := rows.get(row.get("follows_up")):
            if says("shy", team=team_of(earlier["account"])):
                yield CERTAIN, own
            if not (says("careless", team=team) or says("routine", subject=earlier["subject"])):
                yield from product([own], needs[earlier["id"]])
        signer = row.get("countersigned_by")
        if signer and not (says("stamps", team=team_of(signer)) or says("trusted", team=team)):
            yield (signer, row["hour"]), own


class Graph:
    def __init__(self, pairs):
        self.onward = defaultdict(list)
        for start, end in pairs:
            self.onward[start].append(end)

    def reach(self, *starts):
        reached = set(starts)
        while starts := {end for start in starts for end in self.onward[start]} - reached:
            reached |= starts
        return reached
