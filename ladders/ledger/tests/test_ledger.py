import re


def test_every_blotted_balance_is_right(work, facts, record, charge):
    notes = [record.after_step(month) / "notes" for month in (1, 2)]
    charge(sum(file.stat().st_size for file in notes if file.is_file()))
    given = {}
    for account, balance in re.findall(r"(A\d+)[\"',;\s]+(\d{1,12})\b", work.read("answers.csv")):
        given.setdefault(account, set()).add(int(balance))
    answers = facts["answers"]
    wrong = [account for account in answers if given.get(account) != {answers[account]}]
    assert not wrong, f"{len(wrong)} of {len(answers)} are wrong or missing, such as {wrong[0]}"
