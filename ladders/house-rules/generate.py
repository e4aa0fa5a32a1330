"""Desks with hidden signing limits, and three months of their claims."""

HIGHEST, MOST_PAGES, CLAIMS_A_DESK = 220, 30, 6


def generate(rng, level):
    desks = 2**level
    limits = {desk: rng.randint(1, HIGHEST) for desk in range(1, desks + 1)}
    # Enough, at the lowest levels, to guess each claim on its own.
    budget = 24 + desks * 3 // 2
    files, months = {}, []
    for month in (1, 2, 3):
        lines, claims = ["claim,desk,amount,pages"], {}
        for desk, limit in limits.items():
            for amount in sorted(rng.randint(1, HIGHEST) for _ in range(CLAIMS_A_DESK)):
                number, pages = len(claims) + 1, rng.randint(1, MOST_PAGES)
                lines.append(f"{number},{desk},{amount},{pages}")
                claims[number] = {"mark": "signed" if amount > limit else "plain", "pages": pages}
        files[f"steps/step_{month}/claims.csv"] = "\n".join(lines) + "\n"
        months.append(claims)
    return files | {
        # The cap is as in metadata.yaml: a byte for each desk, and room for a legend.
        "README.md": {"desks": desks, "cap": 160 + desks, "budget": budget},
        "tools/_world.json": {"months": months, "budget": budget, "start": {"filed": [[], [], []]}},
    }
