"""Divide rows into calibration, selection and confirmation, so that no text is in two."""

import hashlib
from collections.abc import Iterable
from typing import Literal

from quantgate_runtime.settings import Frozen

ROWS, LABELLED, TRAINING = "rows.json", "labelled.json", "training.json"
CALIBRATION_ROWS = 64
# Twice what the strictest default needs. More would only make a run longer.
MAX_ROWS = 4096

type Half = Literal["selection", "confirmation"]


class Row(Frozen):
    text: str
    kind: str = "text"
    reply: str = ""
    """A language model's answer to the text, or the passage that answers it as a query."""
    negative: str = ""
    """A passage that looks as if it did."""
    label: str = ""


class Rows(Frozen):
    rows: list[Row]


class Split(Frozen):
    calibration: list[Row]
    selection: list[Row]
    confirmation: list[Row]


def shuffled(rows: Iterable[Row]) -> list[Row]:
    """Distinct rows, in an order that depends only on their texts."""
    return list({row.text: row for row in in_hash_order(rows)}.values())


def in_hash_order(rows: Iterable[Row]) -> list[Row]:
    """A text may come several times, with different replies."""
    return sorted(set(rows), key=lambda row: (text_hash(row.text), row.reply, row.negative, row.label, row.kind))


def text_hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest())


def split_rows(rows: Iterable[Row], calibration: list[Row]) -> Split:
    taken = {row.text for row in calibration}
    judged = [row for row in shuffled(rows) if row.text not in taken][:MAX_ROWS]
    return Split(calibration=calibration, selection=judged[0::2], confirmation=judged[1::2])
