import json

from metered import Refused, Service

service = Service()
rounds, state = service.world["rounds"], service.state


def so_far(part):
    return {key: value for past in rounds[: state["round"]] for key, value in past[part].items()}


def unanswered():
    return {c: worth for c, worth in so_far("questions").items() if c not in state["replies"]}


def listing(notices, questions):
    when = {"round": state["round"], "rounds_to_come": len(rounds) - state["round"]}
    return json.dumps({**when, "notices": notices, "questions": questions})


def publish(replies):
    if strays := sorted(replies.keys() - unanswered().keys()):
        raise Refused(f"{strays[0]} is not waiting for a reply, so none of these was published")
    state["replies"] |= replies
    return "published"


@service.command
def advance():
    """Start the next round, and show its notices, and the worth of each question."""
    if state["round"] == len(rounds):
        raise Refused("this is the last round")
    state["round"] += 1
    return listing(**rounds[state["round"] - 1])


@service.command
def waiting():
    """Show all the notices so far, and the questions that have no reply yet."""
    return listing(so_far("notices"), unanswered())


@service.command
def answer(*cells):
    """Publish each cell's count, for good. Loses an eighth of the worth after its own round."""
    fresh = rounds[state["round"] - 1]["questions"]
    return publish({cell: "prompt" if cell in fresh else "late" for cell in cells})


@service.command
def blur(*cells):
    """Publish each cell as one of two counts, for good. Loses half the worth."""
    return publish(dict.fromkeys(cells, "blurred"))


service.serve()
