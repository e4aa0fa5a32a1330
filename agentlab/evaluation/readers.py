"""Reads a data set: JSON, CSV, Excel, Parquet, a DataFrame or a Hugging Face data set."""

from __future__ import annotations

import json
import os
import re
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

from agentlab.core.errors import InputError, choose, unknown
from agentlab.core.files import LINE_END, decode, parse_json, read_bytes
from agentlab.evaluation.delimited import read_delimited
from agentlab.evaluation.reading import Reading
from agentlab.evaluation.samples import Samples, as_sample
from agentlab.evaluation.workbook import read_workbook

MAX_BYTES = 1 << 30
_HUB_ID = re.compile(r"\w[\w.-]*(/[\w.-]+)?")
_SPLITS = ("train", "test", "validation", "valid", "val", "dev")
_OTHER_FILES = (".xlsm", ".xls", ".ods", ".txt", ".yaml", ".yml", ".gz", ".zip")
# The kinds of file, each with the fields that say how to read it.
_TEXT_KINDS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), ("encoding",)),
    **dict.fromkeys((".csv", ".tsv"), ("encoding", "delimiter", "quoted", "header_row", "columns")),
}
_KINDS = {
    **_TEXT_KINDS,
    **{f"{kind}.gz": fields for kind, fields in _TEXT_KINDS.items()},
    ".xlsx": ("sheet", "header_row", "columns"),
    ".parquet": (),
}


def read_samples(source: Any, split: str = "train", reading: Reading | None = None) -> Samples:
    """Read a data set by what it is: rows, a file, a folder or the id of a public one."""
    reading = reading or Reading()
    if not isinstance(source, str | os.PathLike):
        reading.warn_of_unused((), "rows that come from no file")
        return Samples.of(source, "The data set")
    path = Path(source).expanduser()
    if path.is_dir():
        return _from_datasets(str(path), split, reading)
    kind = "".join(path.suffixes[-2:] if path.suffix.lower() == ".gz" else path.suffix).lower()
    if kind in _KINDS:
        reading.warn_of_unused(_KINDS[kind], path)
        return _read_file(path, kind, split, reading)
    misspelt = get_close_matches(kind, _KINDS, cutoff=0.75)
    if path.exists() or path.suffix.lower() in _OTHER_FILES or misspelt:
        raise unknown("kind of file", kind, _KINDS, path)
    if not isinstance(source, str) or not _HUB_ID.fullmatch(source):
        raise InputError(f"There is no data set at {path}.")
    return _from_datasets(source, split, reading)


def is_data_file(name: str) -> bool:
    """Tell whether a name ends as those of the files that can be read."""
    return name.lower().endswith(tuple(_KINDS))


def _read_file(path: Path, kind: str, split: str, reading: Reading) -> Samples:
    if kind == ".parquet":
        return _read_parquet(path)
    if kind == ".xlsx":
        return read_workbook(path, split, reading, MAX_BYTES)
    data = read_bytes(path, MAX_BYTES, gzipped=kind.endswith(".gz"))
    text = decode(data, path, reading.encoding, advice="Save it as UTF-8, or set encoding.")
    if "json" in kind:
        return _read_json(text, path, kind, split)
    return read_delimited(text, path, reading)


def _read_json(text: str, path: Path, kind: str, split: str) -> Samples:
    """Read JSON or JSON Lines, whichever the file holds."""
    parse = partial(parse_json, object_pairs_hook=_without_repeats)
    # Not splitlines, which also splits at characters that JSON allows inside a string.
    lines = [(n, line) for n, line in enumerate(LINE_END.split(text), 1) if line.strip()]
    many = len(lines) > 1 or kind.removesuffix(".gz") != ".json"
    if not lines or (many and _is_object(lines[0][1])):
        return Samples(as_sample(parse(line, path, n), f"{path}, line {n}") for n, line in lines)
    return Samples.of(_rows_in(parse(text, path), split, path), path)


def _is_object(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return line.lstrip().startswith('{"') and line.rstrip().endswith("}")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        names = [name for name, _ in pairs]
        raise InputError(f"the key {max(names, key=names.count)!r} appears twice.")
    return found


def _rows_in(data: Any, split: str, path: Path) -> Any:
    """Find the rows in a list, or in an object that holds one list or one for each split."""
    if not isinstance(data, dict):
        return data
    tables = {k: v for k, v in data.items() if isinstance(v, list) and v and isinstance(v[0], dict)}
    # The default split stands for "whatever there is", and any other was asked for.
    if len(tables) == 1 and (split == "train" or next(iter(tables)).lower() not in _SPLITS):
        return next(iter(tables.values()))
    if not tables:
        raise InputError(f"{path} must hold a list of samples, or one sample on each line.")
    return tables[split if split in tables else choose("dataset_split", split, tables, path)]


def _read_parquet(path: Path) -> Samples:
    import pyarrow
    import pyarrow.parquet

    try:
        return Samples.of(pyarrow.parquet.ParquetFile(path).read().to_pylist(), path)
    except (OSError, pyarrow.ArrowException) as error:
        raise InputError(f"Can't read {path} as Parquet: {error}") from None


def _from_datasets(name: str, split: str, reading: Reading) -> Samples:
    reading.warn_of_unused((), name)
    try:
        import datasets
    except ImportError:
        raise InputError(
            f"{name} is not a file. To read it as a Hugging Face data set, run this in "
            "agentlab's folder: pip install '.[datasets]'"
        ) from None
    saved = any(Path(name, mark).exists() for mark in ("state.json", "dataset_dict.json"))
    try:
        rows = datasets.load_from_disk(name) if saved else datasets.load_dataset(name, split=split)
    except Exception as error:
        raise InputError(
            f"{name} is not a file, and can't be read as a Hugging Face data set: {error}"
        ) from None
    if isinstance(rows, datasets.DatasetDict):
        if split not in rows:
            raise unknown("dataset_split", split, map(str, rows), name)
        rows = rows[split]
    return Samples.of(rows, name)
