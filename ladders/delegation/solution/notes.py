"""What each kind of note means for a field."""

import re


def heed(field, speaker, note):
    """Put a note into the field's evidence."""
    named = {worker.name: worker for worker in field.low if worker.name}
    text = note.replace("mine", f"that of {speaker.name}")
    text = text.replace("plus ", "").replace("minus ", "-")
    words = [named.get(word, word) for word in re.findall(r"-?\w+", text)]
    match words:
        case ["The", "reach", "of", one, "is", "at", "most", bound]:
            field.high[one] = min(field.high[one], int(bound))
        case ["The", "reach", "of", one, "is", "at", "least", bound]:
            field.low[one] = max(field.low[one], int(bound))
        case ["The", "reach", "of", one, "is", *relation, "that", "of", other, gap]:
            if "less" not in relation:
                field.links.append((one, other, int(gap)))
            if "more" not in relation:
                field.links.append((other, one, -int(gap)))
        case ["The", "reaches", "of", one, "and", other, "differ", "by", gap, "at", "most"]:
            field.links += [(one, other, int(gap)), (other, one, int(gap))]
        case ["No", "worker", "has", "a", "greater", "reach", "than", best]:
            field.links += [(worker, best, 0) for worker in named.values()]
        case ["No", "worker", "has", "a", "reach", "above", bound]:
            field.high |= {w: min(field.high[w], int(bound)) for w in named.values()}
        case ["From", "now", "on", one, "charges", fee, *_]:
            one.fee = int(fee)
        case ["I", "use", "the", "handbook", "of", firm, *_]:
            speaker.firm = firm
        case ["Every", "figure", "that", "I", "give", "has", markup, *_]:
            speaker.markup = int(markup)
        case ["Whatever", *_, "job", job]:
            speaker.slips += (int(job),)
        case _:
            raise ValueError(f"Unknown note: {note}")
