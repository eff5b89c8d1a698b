"""The files in which the source model's answers reach the later steps."""

import hashlib
from collections.abc import Sequence
from typing import Literal

from quantgate_runtime.settings import EmbeddingSettings, Frozen

REFERENCE = "reference.json"
VECTORS = "vectors.npz"

type Group = Literal["calibration", "selection", "confirmation", "conversion", "overlong", "known"]


class Case(Frozen):
    text: str
    kind: str
    prompt_name: str | None
    tokens: str
    """The `token_hash` of what the source's tokenizer made of it."""
    length: int


class Reference(Frozen):
    settings: EmbeddingSettings
    cases: dict[Group, list[Case]]


def token_hash(ids: Sequence[int], type_ids: Sequence[int]) -> str:
    return hashlib.sha256(repr((list(ids), list(type_ids))).encode()).hexdigest()[:16]
