"""What every job holds now, for each way that the crash may have gone."""

import re
from collections import Counter

from progress import add


class Outputs:
    def __init__(self, jobs, progress):
        self.jobs, self.progress = jobs, progress
        self.held, self.before, self.cancelled, full = {}, {}, {}, {}
        for name, job in jobs.items():
            full[name] = job.get("rows") or sum(full[need] for need in job["needs"])
            self._set(name, lambda _, lead, rows=full[name]: rows * (lead > 0))

    def _set(self, name, rule):
        """Apply a rule to a job's rows, and to how many jobs its worker had done from it on."""
        (worker, place), old = self.progress.place[name], self.held.get(name, Counter())
        rows = {
            (worker, count): rule(old[None] + old[worker, count], count - place)
            for count in self.progress.counts[worker]
        }
        self.held[name] = Counter(rows if len({*rows.values()}) > 1 else {None: max(rows.values())})

    def present(self, load):
        """Give {True}, {False}, or both while it is in doubt whether a load has output."""
        worker, held = self.jobs[load]["worker"], self.held[load]
        return {held[None] + held[worker, count] > 0 for count in self.progress.counts[worker]}

    def wanted(self):
        cancelled = set().union(*self.cancelled.values())
        return [name for name, job in self.jobs.items() if "rows" in job and name not in cancelled]

    def run(self, report):
        self.held[report] = add(self.held[need] for need in self.jobs[report]["needs"])

    def obey(self, notice):
        number, *figures = map(int, re.findall(r"\d+", notice))
        if "is lifted" in notice:
            del self.cancelled[figures[0]]
            return
        first, last = map(int, re.search(r"workers (\d+) to (\d+)", notice).groups())
        names = [name for name, job in self.jobs.items() if first <= job["worker"] <= last]
        lone = [name for name in names if self.jobs[name].get("lone")]
        self.before[number] = {name: self.held[name] for name in lone}
        if "back as it was" in notice:
            self.held |= self.before[figures[-1]]
        elif "is cancelled" in notice:
            self.cancelled[number] = lone
        elif "every report" in notice:
            for name in names:
                if "rows" not in self.jobs[name]:
                    self.run(name)
        elif "We added" in notice:
            for name in names:
                if "rows" in self.jobs[name]:
                    self._set(name, lambda rows, _: rows and rows + figures[0])
        else:
            only = 0 if "first job" in notice else 1 if "last job" in notice else None
            for name in lone:
                self._delete_or_run(name, "deleted" in notice, only)

    def _delete_or_run(self, name, deleted, only):
        def rule(rows, lead):
            if only not in (None, lead):
                return rows
            return 0 if deleted else rows or self.jobs[name]["rows"]

        self._set(name, rule)
