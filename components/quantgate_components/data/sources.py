"""Read rows from the built-in probe set, or from a user's file."""

import io
import json
from importlib import resources
from pathlib import Path

import chardet

from quantgate_components.data.rows import CALIBRATION_ROWS, MAX_ROWS, Row, Split, shuffled, split_rows
from quantgate_runtime.errors import InputError

MAX_FILE_MB = 256
_MAX_CALIBRATION_ROWS = 512


def load_rows(data: str, calibration: str) -> tuple[Split, str]:
    """Return the split, and a description of where its rows came from."""
    rows = shuffled(read_texts(data) if data else probes())
    if calibration:
        calibrating = shuffled(read_texts(calibration))[:_MAX_CALIBRATION_ROWS]
    else:
        # A small file keeps its rows for the verdict, and the probes make up the difference.
        own = rows[: min(CALIBRATION_ROWS, len(rows) // 10)]
        theirs = {row.text for row in rows}
        calibrating = [*own, *(row for row in shuffled(probes()) if row.text not in theirs)][:CALIBRATION_ROWS]
    split = split_rows(rows, calibrating)
    if not split.confirmation:
        raise InputError(
            f"{data or 'The probe set'} leaves fewer than 2 distinct texts to judge with, after calibration: "
            "give about 1,000, one on each line."
        )
    origin = f"{Path(data).name}, {len(rows):,} distinct texts" if data else "the built-in, model-written probes"
    sampled = len(split.selection) + len(split.confirmation) == MAX_ROWS
    return split, f"{origin}, of which {MAX_ROWS:,} were sampled" if sampled else origin


def probes() -> list[Row]:
    folder = resources.files("quantgate_components.data") / "probes"
    lines = [
        line for path in folder.iterdir() if path.name.endswith(".jsonl") for line in path.read_bytes().splitlines()
    ]
    return [
        Row(text=entry["text"], kind=entry["kind"], reply=entry.get("reply", "")) for entry in map(json.loads, lines)
    ]


def read_texts(location: str) -> list[Row]:
    """One text on each line. Blank lines, and the space around a text, do not count."""
    path = Path(location).expanduser()
    if not path.is_file():
        raise InputError(f"{location} is not a file: give a text file with one text on each line.")
    if path.stat().st_size > MAX_FILE_MB << 20:
        raise InputError(f"{location} is over {MAX_FILE_MB} MiB: give a sample of a few thousand lines.")
    try:
        content = path.read_bytes()
        encoding = chardet.detect(content, max_bytes=len(content) + 1, prefer_superset=True)["encoding"]
        lines = io.TextIOWrapper(io.BytesIO(content), encoding or "utf-8")
        rows = [Row(text=text) for line in lines if (text := line.strip())]
    except OSError as error:
        raise InputError(f"{location} cannot be read ({error.strerror}): check its permissions.") from None
    except UnicodeError:
        encoding = None
    if not encoding:
        raise InputError(f"{location} is not text: save it as UTF-8, with one text on each line.")
    if not rows:
        raise InputError(f"{location} is empty: give one text on each line, or leave it out for the probe set.")
    return rows
