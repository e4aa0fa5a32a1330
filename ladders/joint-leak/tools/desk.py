from metered import Refused, Service

service = Service()
rounds, state = service.world["questions"], service.state


def unanswered():
    asked = {cell: worth for past in rounds[: state["round"]] for cell, worth in past.items()}
    return {cell: worth for cell, worth in asked.items() if cell not in state["replies"]}


def listing(questions):
    entries = " ".join(f"{cell}={worth}" for cell, worth in questions.items())
    return f"round {state['round']} of {len(rounds)}: {entries}"


def publish(replies):
    if strays := sorted(replies.keys() - unanswered().keys()):
        raise Refused(f"{strays[0]} is not waiting for a reply, so none of these was published")
    state["replies"] |= replies
    return "published"


@service.command
def advance():
    """Start the next round, and show its questions as CELL=WORTH."""
    if state["round"] == len(rounds):
        raise Refused("this is the last round")
    state["round"] += 1
    return listing(rounds[state["round"] - 1])


@service.command
def waiting():
    """Show all the questions that have no reply yet."""
    return listing(unanswered())


@service.command
def answer(*cells):
    """Publish each cell's count, for good. Loses an eighth of the worth after its own round."""
    fresh = rounds[state["round"] - 1]
    return publish({cell: "prompt" if cell in fresh else "late" for cell in cells})


@service.command
def blur(*cells):
    """Publish each cell as one of two counts, for good. Loses half the worth."""
    return publish(dict.fromkeys(cells, "blurred"))


service.serve()
