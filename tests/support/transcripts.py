"""Runs whose transcripts are given, for tests of whatever reads them."""

import agentlab as al


class Told(al.BaseSuite):
    """Writes the given events for each task, and fails it on a check that names its answer."""

    name = "told"

    def __init__(self, transcripts):
        self._transcripts = transcripts

    def tasks(self):
        return [al.Task(f"t{n}", "v1") for n in range(len(self._transcripts))]

    def run_trial(self, trial):
        for event in self._transcripts[int(trial.task.id[1:])]:
            trial.transcript.event(**event)
        check = al.Check("says_quince", False, "Expected quince.")
        return al.Outcome(al.Status.SCORED, 0, False, (check,), {"reason": "It is not quince."})


def told(*transcripts, agents=("a",), **options):
    players = {name: lambda prompt: "" for name in agents}
    return al.run(Told(transcripts), players, progress=False, **options)
