"""Score an embedder on the user's labels, as a search."""

import itertools
from collections.abc import Sequence

import numpy as np

from quantgate_components.data.rows import Row
from quantgate_components.tasks.task import LabelScores
from quantgate_runtime.encoder.embedding import Embedder, EmbeddingOptions, unit
from quantgate_runtime.encoder.session import Floats
from quantgate_runtime.limits import MAX_INPUTS

_DISCOUNTS = 1 / np.log2(np.arange(2, 12))


async def score_labels(model: Embedder, rows: list[Row]) -> LabelScores:
    """A query is to find its passages among all of them. A labelled text is to find the others with its label."""
    queries = _numbered([row.text for row in rows])
    if rows[0].reply:
        passages = _numbered([text for row in rows for text in (row.reply, row.negative) if text])
        relevant = np.zeros((len(queries), len(passages)), bool)
        relevant[[queries[row.text] for row in rows], [passages[row.reply] for row in rows]] = True
        asked, found = await embed_all(model, [*queries], "query"), await embed_all(model, [*passages], "document")
        similarity = unit(asked) @ unit(found).T
    else:
        labels = _numbered([row.label for row in rows])
        has = np.zeros((len(queries), len(labels)), np.float32)
        has[[queries[row.text] for row in rows], [labels[row.label] for row in rows]] = 1
        vectors = unit(await embed_all(model, [*queries], None))
        relevant, similarity = has @ has.T > 0, vectors @ vectors.T
        np.fill_diagonal(relevant, False)
        np.fill_diagonal(similarity, -np.inf)
    top = np.argsort(-similarity, axis=1, kind="stable")[:, : len(_DISCOUNTS)]
    gains = np.take_along_axis(relevant, top, axis=1) @ _DISCOUNTS[: top.shape[1]]
    counts = np.minimum(relevant.sum(axis=1), len(_DISCOUNTS))
    return LabelScores("nDCG@10", (gains / _DISCOUNTS.cumsum()[counts - 1])[counts > 0].tolist())


async def embed_all(model: Embedder, texts: Sequence[str], role: str | None) -> Floats:
    parts = itertools.batched(texts, MAX_INPUTS, strict=False)
    return np.concatenate([(await model.embed(part, EmbeddingOptions(input_type=role))).vectors for part in parts])


def _numbered(values: list[str]) -> dict[str, int]:
    return {value: number for number, value in enumerate(dict.fromkeys(values))}
