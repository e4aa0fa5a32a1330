"""What probes have shown. A claim is (relay, "faulty", bool) or (relay, "next", relay)."""

from collections import defaultdict


class Evidence:
    def __init__(self, network):
        self.relays, self.usual = network["relays"], network["usual"]
        self.fault_rate = (network["fewest"] + network["most"]) / 2 / len(self.relays)
        self.known = {
            (name, "next"): relay["next"][0]
            for name, relay in self.relays.items()
            if len(relay["next"]) == 1
        }
        self.replaced = set()
        self.riddles = []

    def in_doubt(self, name):
        return name not in self.replaced and (name, "faulty") not in self.known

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

    def _possible(self, claims):
        return all(self.known.get(claim[:2], claim[2]) == claim[2] for claim in claims)


def agreed(stories):
    return frozenset.intersection(*(claims for _, claims in stories))
