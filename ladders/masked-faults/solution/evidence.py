"""What probes have shown. A claim is (relay, "faulty", bool) or (relay, "next", relay)."""

from collections import defaultdict


class Evidence:
    def __init__(self, network):
        self.relays = network["relays"]
        # These chances only choose among probes. No conclusion rests on them.
        unnoted = sum(len(relay["next"]) == 2 for relay in self.relays.values())
        self.usual = max(0.5, 1 - network["crossed"] / max(1, unnoted))
        self.fault_rate = network["most"] / len(self.relays)
        self.known = {
            (name, "next"): relay["next"][0]
            for name, relay in self.relays.items()
            if len(relay["next"]) == 1
        }
        self.riddles = []

    def in_doubt(self, name):
        return (name, "faulty") not in self.known

    def stories(self, first, running):
        """List the ways that a probe can go if only these relays run.

        Give them by answer, as (chance, new claims), and the stopped relays that it may meet.
        """
        stories, stops = defaultdict(list), []
        walks = [(first, 1.0, frozenset())]
        while walks:
            name, chance, claims = walks.pop()
            relay = self.relays[name]
            if name not in running:
                stories[relay["code"]].append((chance, claims))
                stops.append(name)
                continue
            if self.in_doubt(name):
                fails = chance * self.fault_rate
                stories[relay["code"]].append((fails, claims | {(name, "faulty", True)}))
                chance, claims = chance - fails, claims | {(name, "faulty", False)}
            if not relay["next"]:
                stories["delivered"].append((chance, claims))
            elif onward := self.known.get((name, "next")):
                walks.append((onward, chance, claims))
            else:
                for onward, share in zip(relay["next"], (self.usual, 1 - self.usual), strict=True):
                    walks.append((onward, chance * share, claims | {(name, "next", onward)}))
        return stories, list(dict.fromkeys(stops))

    def learn(self, riddles):
        """Take in answers, each as the stories that fit it. What all of those claim is true."""
        self.riddles += riddles
        before = None
        while before != (before := len(self.known)):
            self.riddles = [
                [story for story in riddle if self._possible(story[1])] for riddle in self.riddles
            ]
            for riddle in self.riddles:
                self.known |= {claim[:2]: claim[2] for claim in agreed(riddle)}
            self.riddles = [riddle for riddle in self.riddles if len(riddle) > 1]

    def revise(self, change):
        """Follow a change in the network. It gives each claim's new form, or None if it is void."""
        claims = filter(None, (change((*key, value)) for key, value in self.known.items()))
        self.known = {claim[:2]: claim[2] for claim in claims}
        self.riddles = [
            [(chance, frozenset(filter(None, map(change, claims)))) for chance, claims in riddle]
            for riddle in self.riddles
        ]

    def replace(self, names):
        self.revise(lambda claim: None if claim[0] in names and claim[1] == "faulty" else claim)
        self.known |= {(name, "faulty"): False for name in names}

    def suspect(self, names):
        self.revise(lambda claim: None if claim[0] in names and claim[2] is False else claim)

    def move_boards(self, moves):
        self.revise(lambda c: (moves.get(c[0], c[0]), *c[1:]) if c[1] == "faulty" else c)

    def rewire(self, names):
        def change(claim):
            if claim[0] not in names or claim[1] != "next":
                return claim
            onward = self.relays[claim[0]]["next"]
            return *claim[:2], onward[onward.index(claim[2]) - 1]

        self.revise(change)
        for name in names:
            self.relays[name]["next"].reverse()

    def _possible(self, claims):
        return all(self.known.get(claim[:2], claim[2]) == claim[2] for claim in claims)


def agreed(stories):
    return frozenset.intersection(*(claims for _, claims in stories))
