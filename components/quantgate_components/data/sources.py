"""Gather a run's rows from the user's files and the built-in probe set."""

import json
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from quantgate_components.data.rows import (
    CALIBRATION_ROWS,
    MAX_ROWS,
    Row,
    Split,
    in_hash_order,
    shuffled,
    split_rows,
    text_hash,
)
from quantgate_runtime.errors import InputError

_MAX_CALIBRATION_ROWS = 512
_HELD_OUT_ONE_IN = 5
_FEWEST_TO_TRAIN = 16


@dataclass(frozen=True)
class Data:
    split: Split
    labelled: list[Row]
    training: list[Row]
    origin: str
    """Where the rows came from, for people."""


def load_data(data: str = "", calibration: str = "", train: str = "", *, embeds: bool = True) -> Data:
    """For a model that `embeds`, a pair's passage is a text of its own."""
    from quantgate_components.data.tables import read_rows

    own = in_hash_order(read_rows(data)) if data else []
    training, origin = list[Row](), f"{Path(data).name}, {len(own):,} distinct rows" if data else ""
    if train:
        training, held_out = _hold_out(train, in_hash_order(read_rows(train)), own)
        own, origin = own or held_out, origin or f"{len(held_out):,} rows held out from {Path(train).name}, and "
    if not data:
        origin += "the built-in, model-written probes"
    rows = shuffled([*(_texts(own) if embeds else own), *(() if data else probes())])
    if calibration:
        given = read_rows(calibration)
        calibrating = shuffled(_texts(given) if embeds else given)[:_MAX_CALIBRATION_ROWS]
    else:
        # A small file keeps its rows for the verdict, and the probes make up the difference.
        taken, theirs = rows[: min(CALIBRATION_ROWS, len(rows) // 10)], {row.text for row in rows}
        calibrating = [*taken, *(row for row in shuffled(probes()) if row.text not in theirs)][:CALIBRATION_ROWS]
    split = split_rows(rows, calibrating)
    if not split.confirmation:
        raise InputError(
            f"{data or 'The probe set'} leaves fewer than 2 distinct texts to judge with, after calibration: "
            "give about 1,000."
        )
    if len(split.selection) + len(split.confirmation) == MAX_ROWS:
        origin += f", of which {MAX_ROWS:,} were sampled"
    return Data(split, [row for row in own if row.reply or row.label][:MAX_ROWS], training, origin)


def probes() -> list[Row]:
    folder = resources.files("quantgate_components.data") / "probes"
    lines = [
        line for path in folder.iterdir() if path.name.endswith(".jsonl") for line in path.read_bytes().splitlines()
    ]
    return [
        Row(text=entry["text"], kind=entry["kind"], reply=entry.get("reply", "")) for entry in map(json.loads, lines)
    ]


def _texts(rows: list[Row]) -> list[Row]:
    passages = [Row(text=text, kind="passage") for row in rows for text in (row.reply, row.negative) if text]
    return [*passages, *(Row(text=row.text, kind="question" if row.reply else row.kind) for row in rows)]


def _hold_out(train: str, rows: list[Row], judged: list[Row]) -> tuple[list[Row], list[Row]]:
    """By each text's own hash, so that as a file grows, no earlier release has trained on what is held out now."""
    if not (rows[0].reply or rows[0].label):
        raise InputError(f"{train} has only texts: give a table with columns query and passage, or text and label.")
    held_out = [] if judged else [row for row in rows if text_hash(row.text) % _HELD_OUT_ONE_IN == 0]
    taken = {row.text for row in judged or held_out}
    training = [row for row in rows if row.text not in taken and row.reply not in taken]
    if len(training) < _FEWEST_TO_TRAIN:
        raise InputError(
            f"{train} leaves {len(training)} rows to train on, once the gate's are held out: give some hundreds, "
            "and keep them apart from --data."
        )
    return training, held_out
