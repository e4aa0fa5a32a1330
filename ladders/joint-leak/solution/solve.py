import json

from clerk import Clerk, Forecast
from scripted import SETUP, ask


def parse(cell):
    year, row, column = map(int, cell.split("."))
    return year, (row, column)


def request(reply, year, place):
    return f"{reply} {year}.{place[0]}.{place[1]}"


given = json.loads((SETUP / "tables.json").read_text())
allowance = given["allowance"] // len(given["tables"])
clerks = [
    Clerk(table["counts"], [parse(cell)[1] for cell in table["private"]], allowance)
    for table in given["tables"]
]
forecast, replies = Forecast(clerks[0].side), []
for _ in range(given["rounds"]):
    asked = [{} for _ in clerks]
    for question in ask("desk.py", [*replies, "advance"])[-1].partition(":")[2].split():
        cell, worth = question.split("=")
        year, place = parse(cell)
        asked[year][place] = int(worth)
        forecast.see(place, int(worth))
    replies = [
        request("answer", year, place)
        for year, clerk in enumerate(clerks)
        for place in clerk.answer_now(asked[year], forecast)
    ]
for year, clerk in enumerate(clerks):
    replies += [request(reply, year, place) for place, reply in clerk.last_replies().items()]
ask("desk.py", replies)
