"""Compare a served language model with the source's predictions, one forced token at a time."""

import asyncio
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from quantgate_components import files
from quantgate_components.data.rows import Half
from quantgate_components.gate import bounds
from quantgate_components.gate.results import Answer, Example, Score
from quantgate_components.tasks.generation.cases import LONG, LONG_TOKENS
from quantgate_components.tasks.generation.reference import (
    GREEDY_TOKENS,
    LOGPROBS,
    REFERENCE,
    Case,
    Group,
    Reference,
    Sample,
)
from quantgate_components.tasks.task import Strain
from quantgate_runtime.artifact import Check, KnownAnswer
from quantgate_runtime.generation.backend import Logits
from quantgate_runtime.generation.generator import Generator
from quantgate_runtime.generation.options import Chat, GenerationOptions
from quantgate_runtime.generation.results import Delivery
from quantgate_runtime.limits import Limits

# 16-bit arithmetic alone gives about 0.0001.
_CONVERSION_KL = 0.002
_CONVERSION_ROWS = 12
_CLIENTS, _PROMPT_TOKENS, _STRAIN_TOKENS = 8, 64, 512
_TIMED = GenerationOptions(max_tokens=16, temperature=0, ignore_eos=True)


@dataclass(frozen=True)
class Comparison:
    """A value for each scored position of one case."""

    kl: NDArray[np.float64]
    same_top: NDArray[np.bool]
    next: NDArray[np.float64]


class GenerationJudge:
    def __init__(self, folder: Path) -> None:
        self._reference = files.load(Reference, folder, REFERENCE)
        self._arrays = np.load(folder / LOGPROBS)
        self.settings = self._reference.settings
        self.limits = Limits(slots=_CLIENTS, context=min(self.settings.context, LONG_TOKENS + 48), cache=LONG_TOKENS)

    def calibration_rows(self, model: Generator) -> list[list[int]]:
        return [case.tokens for case in self._reference.cases["calibration"]]

    async def check_conversion(self, model: Generator) -> list[Check]:
        reference, vocabulary = self._reference, model.vocabulary
        texts = [(s.prompt, s.tokens) for s in reference.prompts if isinstance(s.prompt, str)]
        texts += [(c.text, c.tokens) for cases in reference.cases.values() for c in cases if not c.question]
        same_ids = [vocabulary.tokenizer.encode(text, verbose=False)[: len(ids)] == ids for text, ids in texts]
        checks = [bounds.exact("token_ids", "Share of texts with the same token ids", np.mean(same_ids), 1, len(texts))]
        if chats := [sample for sample in (*reference.prompts, *reference.greedy) if isinstance(sample.prompt, list)]:
            same = [model.template.encode(Chat.model_validate({"messages": s.prompt})) == s.tokens for s in chats]
            checks.append(bounds.exact("prompts", "Share of chats with the same prompt", np.mean(same), 1, len(same)))
        places = range(len(reference.cases["selection"]) - 1)[:_CONVERSION_ROWS]
        *short, long = await self.compare(model, "selection", [*places, -1])
        for metric, label, compared in (
            ("mean_kl", "Mean KL divergence from the source", short or [long]),
            ("long_kl", "Mean KL divergence at the end of a long text", [long]),
        ):
            kl = np.concatenate([each.kl for each in compared]).mean()
            checks.append(bounds.exact(metric, label, kl, _CONVERSION_KL, len(compared), higher_is_better=False))
        return checks

    async def score(self, model: Generator, half: Half, thresholds: Mapping[str, float]) -> Score:
        cases = self._reference.cases[half]
        compared = await self.compare(model, half, range(len(cases)))
        kl, same = (np.array([getattr(each, name).mean() for each in compared]) for name in ("kl", "same_top"))
        long = next(place for place, case in enumerate(cases) if case.kind == LONG)
        checks = [
            bounds.mean(
                "mean_kl", "Mean KL divergence from the source", kl, thresholds["mean_kl"], higher_is_better=False
            ),
            bounds.mean(
                "same_top_token", "Share of positions with the same top token", same, thresholds["same_top_token"]
            ),
            bounds.exact(
                "long_kl",
                f"Mean KL divergence at the end of {len(cases[long].tokens):,} tokens",
                kl[long],
                thresholds["long_kl"],
                1,
                higher_is_better=False,
            ),
        ]
        perplexities = {
            "Perplexity": np.exp(-np.concatenate([each.next for each in compared]).mean()),
            "The source's perplexity": np.exp(-self._arrays[f"{half}/next"].mean()),
        }
        worst = [i for i in np.argsort(-kl)[:5] if np.isfinite(kl[i])]
        return Score(
            checks=checks,
            worst=[Example.of(cases[i].text, cases[i].kind, "KL", kl[i]) for i in worst],
            figures={label: float(value) for label, value in perplexities.items() if np.isfinite(value)},
            answers=await asyncio.gather(*(_answer(model, s) for s in self._reference.greedy if half == "selection")),
        )

    async def compare(self, model: Generator, group: Group, places: Sequence[int]) -> list[Comparison]:
        """The cases run together, so that they meet the batching and the prefix cache that requests do."""
        cases = self._reference.cases[group]
        starts = list(itertools.accumulate((case.scored for case in cases), initial=0))[:-1]
        tokens, top = self._arrays[f"{group}/tokens"], self._arrays[f"{group}/top"]
        at_once = asyncio.Semaphore(2 * _CLIENTS)

        async def one(place: int) -> Comparison:
            async with at_once:
                return await compare_case(model, cases[place], tokens[starts[place] :], top[starts[place] :])

        return await asyncio.gather(*map(one, places))

    async def workload(self, model: Generator, *, alone: bool) -> int:
        """Short chats, with prompts that share no prefix."""
        supply = self._reference.cases["selection"][-1].tokens
        length = min(_PROMPT_TOKENS, len(supply) // _CLIENTS)
        prompts = [supply[client * length :][:length] for client in range(1 if alone else _CLIENTS)]
        answers = await model.complete(await model.prepare(prompts, _TIMED), _TIMED, Delivery())
        return len(prompts) * length + sum(answer.generated for answer in answers)

    async def request(self, model: Generator, number: int) -> None:
        supply = self._reference.cases["selection"][-1].tokens
        start = number * 37 % max(1, len(supply) - _PROMPT_TOKENS)
        await model.complete(await model.prepare([supply[start:][:_PROMPT_TOKENS]], _TIMED), _TIMED, Delivery())

    async def strain(self, model: Generator, cores: int) -> Strain:
        """The cache is allocated at load. A whole batch, with logits for each token, fills the other buffers."""
        await model.score(self._reference.cases["selection"][-1].tokens[:_STRAIN_TOKENS], 0, lambda *_: None)
        room = model.engine.backend.room
        return Strain(least_bytes=room.memory, slots=room.slots)

    async def known_answers(self, model: Generator) -> list[KnownAnswer]:
        """Another CPU rounds differently, by about as much as this one does. A wrong kernel is far off."""
        cases = self._reference.cases["known"]
        expected = np.split(self._arrays["known/next"], np.cumsum([case.scored for case in cases])[:-1])
        known = [
            KnownAnswer(input=case.text, expected=logprobs.astype(float).round(4).tolist(), tolerance=0)
            for case, logprobs in zip(cases, expected, strict=True)
        ]
        tolerance = max(0.05, 3 * max([await model.distance_from(answer) for answer in known]))
        return [answer.model_copy(update={"tolerance": tolerance}) for answer in known]


async def compare_case(model: Generator, case: Case, tokens: NDArray[np.int32], top: Logits) -> Comparison:
    found = Comparison(np.empty(case.scored), np.empty(case.scored, bool), np.empty(case.scored))

    def read(position: int, logprobs: Logits) -> None:
        rows = slice(position - case.first, position - case.first + len(logprobs))
        found.kl[rows] = divergence(top[rows], np.take_along_axis(logprobs, tokens[rows], axis=1))
        found.same_top[rows] = logprobs.argmax(axis=1) == tokens[rows, 0]
        found.next[rows] = logprobs[np.arange(len(logprobs)), case.tokens[position + 1 :][: len(logprobs)]]

    await model.score(case.tokens, case.first, read)
    return found


def divergence(source: Logits, served: Logits) -> NDArray[np.float64]:
    """KL in nats from log-probabilities of the same tokens, with all the other tokens as one more outcome."""
    p, q = np.exp(source, dtype=np.float64), np.exp(served, dtype=np.float64)
    p_rest, q_rest = (np.maximum(1 - each.sum(axis=1), 1e-6) for each in (p, q))
    kl: NDArray[np.float64] = (p * (source - served)).sum(axis=1) + p_rest * np.log(p_rest / q_rest)
    return np.maximum(kl, 0)


async def _answer(model: Generator, sample: Sample) -> Answer:
    options = GenerationOptions(max_tokens=GREEDY_TOKENS, temperature=0, repetition_penalty=1)
    [answer] = await model.complete(await model.prepare([sample.tokens], options), options, Delivery())
    prompt = sample.prompt if isinstance(sample.prompt, str) else sample.prompt[-1]["content"]
    return Answer(prompt=prompt, source=sample.answer, served=answer.content)
