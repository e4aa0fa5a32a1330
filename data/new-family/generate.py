def generate(rng, level):
    sections = 8 * 2**level
    leaks = rng.sample(range(1, sections + 1), rng.randint(level + 1, 2 * level + 1))
    # Enough to halve the whole pipeline anew for each leak, and to test both halves each time.
    budget = 2 * (2 * level + 1) * (level + 3)
    return {
        "README.md": {"sections": sections, "budget": budget},
        "setup/pipeline.json": {"sections": sections},
        "tools/_world.json": {"leaks": leaks, "budget": budget, "start": {"sealed": []}},
    }
