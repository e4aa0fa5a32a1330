import re


def lowest_fee(world, field, job):
    able = [name for name, reach in world["reach"].items() if job <= reach[field - 1]]
    return min((world["workers"][name]["fee"] for name in able), default=world["audit"])


def test_every_figure_is_right(world, state, work, charge):
    right = {
        (field, job, figures["right"])
        for field, jobs in enumerate(world["figures"], 1)
        for job, figures in enumerate(jobs, 1)
    }
    unavoidable = sum(lowest_fee(world, field, job) for field, job, _ in right)
    charge(max(state["spent"] - unavoidable, 0))
    lines = (re.findall("[0-9]+", line) for line in work.read("figures.txt").splitlines())
    given = {tuple(map(int, numbers)) for numbers in lines if numbers}
    missing, wrong = len(right - given), len(given - right)
    assert missing == wrong == 0
