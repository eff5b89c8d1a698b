"""Whether two embedding artifacts' vectors can share one index. Each run keeps a sample, so no model is loaded."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from quantgate_components.data.rows import shuffled, text_hash
from quantgate_components.data.sources import probes
from quantgate_components.gate.results import Mixing

if TYPE_CHECKING:
    from quantgate_components.store.records import Release
    from quantgate_components.store.store import Store
    from quantgate_runtime.encoder.embedding import Embedder

# Two artifacts of one source that both pass `balanced` may be this far apart.
_LEAST_COSINE, _LEAST_OVERLAP, _MOST_STRETCH = 0.98, 0.8, 0.05
# For each kind of probe, its role and how many to take.
_KINDS = {"question": ("query", 96), "passage": ("document", 96), "review": (None, 32), "language": (None, 32)}
_NEIGHBOURS, _FEWEST = 10, 64


async def write_sample(model: Embedder, path: Path) -> None:
    from quantgate_components.tasks.embedding.labels import embed_all

    rows, ids, vectors = shuffled(probes()), list[int](), []
    for kind, (role, count) in _KINDS.items():
        texts = [row.text for row in rows if row.kind == kind][:count]
        ids += [text_hash(f"{role} {text}") % 2**63 for text in texts]
        vectors.append(await embed_all(model, texts, role))
    np.savez(path, ids=np.array(ids), vectors=np.concatenate(vectors))


def mixing_with(store: Store, releases: Sequence[Release], new: bytes | None) -> tuple[Mixing, Release] | None:
    """With the live release, and with the first whose vectors the index may hold, since small changes add up."""
    if not (mixing := measure_mixing(store.sample(releases[-1].run), new)):
        return None
    since = max((place for place, release in enumerate(releases) if release.reindex), default=0)
    if not mixing.problem:
        earlier = ((measure_mixing(store.sample(release.run), new), release) for release in releases[since:-1])
        drift, first = next((entry for entry in earlier if entry[0]), (None, releases[-1]))
        if drift and drift.problem:
            return drift, first
    return mixing, releases[-1]


def measure_mixing(live: bytes | None, new: bytes | None) -> Mixing | None:
    """None if the live release makes no vectors."""
    if not live:
        return None
    if not new:
        return Mixing(problem="it is not an embedding model")
    samples = [np.load(io.BytesIO(sample)) for sample in (live, new)]
    _, *places = np.intersect1d(samples[0]["ids"], samples[1]["ids"], return_indices=True)
    old, fresh = (sample["vectors"][own] for sample, own in zip(samples, places, strict=True))
    if len(old) < _FEWEST:
        return Mixing(problem="the two were sampled on different texts, so nothing shows that they agree")
    if old.shape != fresh.shape:
        return Mixing(problem=f"they have {fresh.shape[1]} dimensions in place of {old.shape[1]}")
    lengths = [np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12) for vectors in (old, fresh)]
    old, fresh, stretch = old / lengths[0], fresh / lengths[1], float(np.median(lengths[1] / lengths[0]))
    cosine = float((old * fresh).sum(axis=1).mean())
    # As an index would be a while after the change: new queries, and half of the entries from each model.
    half_and_half = np.where(np.arange(len(old))[:, None] % 2, old, fresh)
    overlap = float((_nearest(old, old)[:, :, None] == _nearest(fresh, half_and_half)[:, None, :]).any(axis=2).mean())
    if not cosine >= _LEAST_COSINE:
        problem = f"a text's two vectors have a mean cosine of {cosine:.3f}, and need {_LEAST_COSINE}"
    elif overlap < _LEAST_OVERLAP:
        problem = f"a mixed index keeps {overlap:.0%} of each search's results, and needs {_LEAST_OVERLAP:.0%}"
    else:
        problem = f"they are {stretch:.2f} times as long" if abs(stretch - 1) > _MOST_STRETCH else ""
    return Mixing(cosine=cosine, overlap=overlap, problem=problem)


def _nearest(queries: NDArray[np.float32], entries: NDArray[np.float32]) -> NDArray[np.intp]:
    similarity = queries @ entries.T
    np.fill_diagonal(similarity, -np.inf)
    return np.argsort(-similarity, axis=1, kind="stable")[:, :_NEIGHBOURS]
