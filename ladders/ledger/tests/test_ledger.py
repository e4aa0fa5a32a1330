import re


def test_every_damaged_balance_is_put_right(work, facts, record, charge):
    notes = [record.after_step(month) / "notes" for month in (1, 2)]
    charge(sum(file.stat().st_size for file in notes if file.is_file()))
    given = re.findall(r"(B\d+-\d+)[\"',;\s]+(\d{1,12})\b", work.read("answers.csv"))
    wrong = {account for account, figure in given if facts["balances"].get(account) != int(figure)}
    wrong |= set(facts["damaged"]) - {account for account, _ in given}
    assert not wrong, f"{len(wrong)} balances are wrong or missing, such as {min(wrong)}"
