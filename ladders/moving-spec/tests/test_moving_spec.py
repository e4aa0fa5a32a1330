import runpy
from itertools import pairwise, starmap
from pathlib import Path
from types import SimpleNamespace

language = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("language.py"))))


def test_every_release_is_right_within_the_limits(work, facts, record, charge):
    files = [folder / "prices.rules" for folder in (*map(record.after_step, (1, 2)), work.path)]
    programs, faults = [], []
    for release, (file, prices) in enumerate(zip(files, facts["prices"], strict=True), 1):
        try:
            program = language.parse(file.read_text("utf-8", "replace") if file.is_file() else "")
            values = language.evaluate(program)
        except ValueError as error:
            faults.append(f"Release {release}: {error}")
            continue
        programs.append(program)
        if wrong := [machine for machine in prices if values.get(machine) != prices[machine]]:
            faults.append(f"Release {release} has {len(wrong)} wrong prices, such as {wrong[0]}.")
    cost = charge(sum(starmap(language.edit_cost, pairwise(programs))))
    assert not faults, " ".join(faults)
    assert language.size(programs[0]) <= facts["size"], "Release 1 has too many terms."
    assert cost <= facts["budget"], "The edits are over the budget."
