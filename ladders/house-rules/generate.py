"""Desks with hidden signing limits, and three months of their claims."""

DESKS = (2, 4, 8, 16, 40, 100, 300, 900)
HIGHEST, CLAIMS_A_DESK = 220, 3


def generate(rng, level):
    desks = DESKS[level - 1]
    limits = {desk: rng.randint(1, HIGHEST) for desk in range(1, desks + 1)}
    # Enough, at the lowest levels, to guess each claim on its own.
    budget = 24 + desks * 3 // 2
    files, months = {}, []
    for month in (1, 2, 3):
        lines, marks = ["claim,desk,amount"], []
        for desk, limit in limits.items():
            for amount in sorted(rng.randint(1, HIGHEST) for _ in range(CLAIMS_A_DESK)):
                marks.append("s" if amount > limit else "p")
                lines.append(f"{len(marks)},{desk},{amount}")
        files[f"steps/step_{month}/claims.csv"] = "\n".join(lines) + "\n"
        months.append("".join(marks))
    start = {"filed": ["." * len(marks) for marks in months]}
    return files | {
        # The cap is as in metadata.yaml: a byte for each desk, and room for a legend.
        "README.md": {"desks": desks, "cap": 160 + desks, "budget": budget},
        "tools/_world.json": {"months": months, "budget": budget, "start": start},
    }
