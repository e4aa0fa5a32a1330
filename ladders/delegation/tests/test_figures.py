import re


def test_every_figure_is_right(world, facts, state, work, charge):
    right = {
        (field, job, figures[0])
        for field, jobs in enumerate(world["figures"], 1)
        for job, figures in enumerate(jobs, 1)
    }
    charge(max(state["spent"] - facts["unavoidable"], 0))
    lines = (re.findall("[0-9]+", line) for line in work.read("figures.txt").splitlines())
    given = {tuple(map(int, numbers)) for numbers in lines if numbers}
    missing, wrong = len(right - given), len(given - right)
    assert missing == wrong == 0, f"{missing} figures are missing, and {wrong} lines are wrong"
