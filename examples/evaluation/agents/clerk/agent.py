"""A scripted clerk that needs no model. It starts anew each turn, and reads what has been said."""

import re


def clerk(prompt: str, tools=None) -> str:
    said = prompt.partition("The reader says:")[2].lower()
    if not (card := re.search(r"\bc-\d+", said)):
        return "What is your card number?"
    if not (weeks := re.search(r"\b(one|two) weeks?\b", said)):
        return "For how long?"
    if "renew(" in said:
        return "Goodbye."
    for key, loan in tools["loans_of"](card=card[0].upper()).items():
        if loan["title"].lower() in said and not loan["waiting"]:
            tools["renew"](loan=key, weeks=1 if weeks[1] == "one" else 2)
    return "I have renewed those that nobody is waiting for."


def mk_agent():
    return clerk
