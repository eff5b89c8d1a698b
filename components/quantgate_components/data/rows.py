"""Divide rows into calibration, selection and confirmation, so that no text is in two."""

import hashlib
from collections.abc import Iterable
from typing import Literal

from quantgate_runtime.settings import Frozen

ROWS = "rows.json"
CALIBRATION_ROWS = 64
# Twice what the strictest default needs. More would only make a run longer.
MAX_ROWS = 4096

type Half = Literal["selection", "confirmation"]


class Row(Frozen):
    text: str
    kind: str = "text"
    reply: str = ""


class Split(Frozen):
    calibration: list[Row]
    selection: list[Row]
    confirmation: list[Row]


def shuffled(rows: Iterable[Row]) -> list[Row]:
    """Distinct rows, in an order that depends only on their texts."""
    distinct = {row.text: row for row in rows}
    return [distinct[text] for text in sorted(distinct, key=lambda text: hashlib.sha256(text.encode()).digest())]


def split_rows(rows: Iterable[Row], calibration: list[Row]) -> Split:
    taken = {row.text for row in calibration}
    judged = [row for row in shuffled(rows) if row.text not in taken][:MAX_ROWS]
    return Split(calibration=calibration, selection=judged[0::2], confirmation=judged[1::2])
