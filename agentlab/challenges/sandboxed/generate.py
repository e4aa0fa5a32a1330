"""Runs a challenge's `generate.py`, and writes what it returns into a copy of the challenge."""

import json
import os
import random
import re
import runpy
import sys
from collections.abc import Mapping
from pathlib import Path

_PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}")


def main(seed: str, *level: str) -> None:
    """Fill the copy, which is the working folder. Only a family is given a level."""
    sys.path.append(os.getcwd())
    if not (generate := runpy.run_path("generate.py").get("generate")):
        raise SystemExit("It must define generate(rng).")
    if not isinstance(files := generate(random.Random(int(seed)), *map(int, level)), Mapping):
        raise SystemExit(f"generate(rng) must return a dictionary, not {type(files).__name__}.")
    for name, content in files.items():
        file = Path(name)
        if file.suffix == ".json" and not isinstance(content, str | bytes):
            content = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
        elif isinstance(content, dict):
            content = _filled(file, content)
        elif not isinstance(content, str | bytes):
            raise SystemExit(f"{name} must be given text or bytes, not {type(content).__name__}.")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)


def _filled(file: Path, values: dict[str, object]) -> str:
    if not file.is_file():
        raise SystemExit(f"There is no file {file} to fill with values.")
    try:
        template = file.read_text()
    except UnicodeDecodeError:
        raise SystemExit(f"{file} can't be filled with values. Save it as UTF-8.") from None
    for name in _PLACEHOLDER.findall(template):
        if name not in values:
            raise SystemExit(f"It gives no value for {name!r} in {file}.")
    return _PLACEHOLDER.sub(lambda match: str(values[match[1]]), template)
