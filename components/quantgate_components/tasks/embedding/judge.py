"""Compare a served embedder with the source's vectors."""

import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from quantgate_components import files
from quantgate_components.data.rows import Half
from quantgate_components.data.samples import long_text
from quantgate_components.gate import bounds
from quantgate_components.gate.results import Example, Score
from quantgate_components.tasks.embedding.reference import REFERENCE, VECTORS, Case, Reference, token_hash
from quantgate_components.tasks.task import Strain
from quantgate_runtime.artifact import Check, KnownAnswer
from quantgate_runtime.encoder.embedding import Embedder, EmbeddingOptions, to_base64, unit
from quantgate_runtime.encoder.session import Floats
from quantgate_runtime.encoder.tokenizer import Row
from quantgate_runtime.limits import MAX_INPUTS, Limits

_NEIGHBOURS = 10
_RUN_ALONE = 48
_SAME_COSINE = 0.99999
_CONVERSION_ERROR = 1e-3
_WORKLOAD_TOKENS, _ONE_BY_ONE = 4000, 32
_TYPICAL_CHARACTERS, _STRAIN_WORDS = 2000, 1600


class EmbeddingJudge:
    def __init__(self, folder: Path) -> None:
        reference = files.load(Reference, folder, REFERENCE)
        self.settings = reference.settings
        self.limits = Limits()
        self._cases = reference.cases
        self._vectors: dict[str, Floats] = dict(np.load(folder / VECTORS))

    def calibration_rows(self, model: Embedder) -> list[Row]:
        """The awkward texts join in, so that narrow data still meets every position and odd input."""
        return [_row(model, case) for case in (*self._cases["calibration"], *self._cases["conversion"])]

    async def check_conversion(self, model: Embedder) -> list[Check]:
        every = [case for cases in self._cases.values() for case in cases]
        rows = [_row(model, case) for case in every]
        same = [token_hash(row.ids, row.type_ids) == case.tokens for row, case in zip(rows, every, strict=True)]
        cases = [*self._cases["conversion"], *self._cases["selection"][:_RUN_ALONE]]
        expected = np.concatenate([self._vectors["conversion"], self._vectors["selection"][:_RUN_ALONE]])
        errors = np.linalg.norm(await _embed(model, cases) - expected, axis=1) / np.linalg.norm(expected, axis=1)
        return [
            bounds.exact("token_ids", "Share of texts with the same token ids", np.mean(same), 1, len(same)),
            bounds.exact(
                "vector_error",
                "Largest relative error of a vector",
                errors.max(),
                _CONVERSION_ERROR,
                len(cases),
                higher_is_better=False,
            ),
        ]

    async def score(self, model: Embedder, half: Half, thresholds: Mapping[str, float]) -> Score:
        cases, expected = self._cases[half], unit(self._vectors[half])
        served = unit(await _embed(model, cases))
        cosines = _cosines(served, expected)
        alone = unit(np.concatenate([await _embed(model, [case]) for case in cases[:_RUN_ALONE]]))
        close = thresholds["close_cosine"]
        checks = [
            bounds.mean("mean_cosine", "Mean cosine to the source", cosines, thresholds["mean_cosine"]),
            bounds.rate(
                "close_share", f"Share of texts with cosine ≥ {close}", cosines >= close, thresholds["close_share"]
            ),
            bounds.mean(
                "top10_overlap",
                "Overlap of the 10 nearest texts",
                _neighbour_overlap(served, expected),
                thresholds["top10_overlap"],
            ),
            bounds.exact(
                "batch_cosine",
                "Lowest cosine between a text alone and in a batch",
                _cosines(alone, served[:_RUN_ALONE]).min(),
                _SAME_COSINE,
                len(alone),
            ),
        ]
        worst = [Example.of(cases[i].text, cases[i].kind, "cosine", cosines[i]) for i in np.argsort(cosines)[:5]]
        return Score(checks=checks, worst=worst)

    async def workload(self, model: Embedder, *, alone: bool) -> int:
        if alone:
            for number in range(_ONE_BY_ONE):
                await self.request(model, number)
            return _ONE_BY_ONE
        # One very long text would leave the other cores idle, and decide the timing alone.
        typical = [case for case in self._cases["selection"] if case.length <= 512] or self._cases["selection"]
        before = itertools.accumulate((case.length for case in typical), initial=0)
        cases = [case for case, tokens in zip(typical, before, strict=False) if tokens < _WORKLOAD_TOKENS]
        await model.embed([case.text for case in cases[:MAX_INPUTS]], EmbeddingOptions())
        return len(cases[:MAX_INPUTS])

    async def request(self, model: Embedder, number: int) -> None:
        cases = self._cases["selection"]
        await model.embed([cases[number % len(cases)].text[:_TYPICAL_CHARACTERS]], EmbeddingOptions())

    async def strain(self, model: Embedder, cores: int) -> Strain:
        """Both of its sessions get a long text. Past that length, memory is taken to grow in proportion."""
        text = long_text(_STRAIN_WORDS)
        alone = await model.embed([text], EmbeddingOptions())
        await model.embed([text] * 2 * cores, EmbeddingOptions())
        return Strain(per_core_factor=self.settings.text.max_tokens / alone.tokens)

    async def known_answers(self, model: Embedder) -> list[KnownAnswer]:
        """Another CPU rounds differently, by about as much as this one does. A wrong kernel is far off."""
        known = [
            KnownAnswer(input=case.text, expected=to_base64(vector), tolerance=0)
            for case, vector in zip(self._cases["known"], self._vectors["known"], strict=True)
        ]
        tolerance = max(0.01, 2 * max([await model.distance_from(answer) for answer in known]))
        return [answer.model_copy(update={"tolerance": tolerance}) for answer in known]


def _row(model: Embedder, case: Case) -> Row:
    return model.engine.tokenizer.rows([case.text], model.prompt(EmbeddingOptions(prompt_name=case.prompt_name)))[0]


async def _embed(model: Embedder, cases: Sequence[Case]) -> Floats:
    vectors = np.empty((len(cases), model.settings.dimensions), np.float32)
    for name in {case.prompt_name for case in cases}:
        chosen = [index for index, case in enumerate(cases) if case.prompt_name == name]
        for part in itertools.batched(chosen, MAX_INPUTS, strict=False):
            answer = await model.embed([cases[index].text for index in part], EmbeddingOptions(prompt_name=name))
            vectors[list(part)] = answer.vectors
    return vectors


def _cosines(first: Floats, second: Floats) -> Floats:
    cosines: Floats = np.clip((first * second).sum(axis=1), -1, 1)
    return cosines


def _neighbour_overlap(served: Floats, expected: Floats) -> Floats:
    """Search the half with each of its texts, once in each model's vectors."""
    count = min(_NEIGHBOURS, len(served) - 1)
    found = []
    for vectors in (served, expected):
        similarity = vectors @ vectors.T
        np.fill_diagonal(similarity, -np.inf)
        found.append(np.argsort(-similarity, axis=1, kind="stable")[:, :count])
    shared = (found[0][:, :, None] == found[1][:, None, :]).sum(axis=(1, 2))
    overlap: Floats = (shared / count if count else np.ones(len(served))).astype(np.float32)
    return overlap
