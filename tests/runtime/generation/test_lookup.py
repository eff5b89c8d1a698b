"""Guessing an answer's next tokens from earlier text, through the whole engine."""

import asyncio
import zlib
from contextlib import closing

import numpy as np
import pytest

from quantgate_runtime.generation.lookup import Lookup
from quantgate_runtime.generation.options import GenerationOptions
from quantgate_runtime.generation.results import Delivery
from support import scripted

VERSE = list(range(100, 130))


def mostly_in_order(tokens):
    """It goes through the verse, and leaves it now and then for a reason that every earlier token has a part in."""
    stray = zlib.crc32(np.array(tokens).tobytes())
    return VERSE[(tokens[-1] - 99 if stray % 8 else stray) % len(VERSE)]


def answers(prompts, *, row_cost, predict=mostly_in_order, room=None, **options):
    settings = GenerationOptions(**{"max_tokens": 90, "ignore_eos": True} | options)
    with closing(scripted.generator(**room or {})) as model:
        backend = model.engine.backend
        backend.predict, backend.row_cost = predict, row_cost

        async def ask():
            return await model.complete(await model.prepare(prompts, settings), settings, Delivery(top_logprobs=0))

        written = [[entry.token for entry in answer.logprobs] for answer in asyncio.run(ask())]
        assert model.engine.gauges()["cache_tokens"] == sum(map(len, backend.held))
        return written, model.engine.totals


@pytest.mark.parametrize(
    "options",
    [
        {"temperature": 0},
        {"temperature": 2, "seed": 1, "logit_bias": dict.fromkeys(VERSE[::3], 25)},
        {"temperature": 0, "frequency_penalty": 2, "max_tokens": 400},
        {"temperature": 0, "max_tokens": 200, "room": {"context": 120, "capacity": 240}},
    ],
    ids=["greedy", "sampled", "penalised", "out of room"],
)
def test_guesses_change_no_token_and_save_steps(options):
    prompts = [VERSE * 2, VERSE[5:] + VERSE, [7, *VERSE]]
    plain, without = answers(prompts, row_cost=1, **options)
    guessed, totals = answers(prompts, row_cost=0.05, **options)

    assert guessed == plain
    assert without.guessed_tokens == 0 < totals.guess_hit_tokens < totals.guessed_tokens
    assert totals.batches < without.batches


def test_guesses_that_keep_missing_become_rare():
    """With so few tokens, every pair has been seen before, and what followed it says nothing."""
    _, totals = answers([VERSE], row_cost=0.3, predict=lambda held: 100 + zlib.crc32(bytes(held)) % 8, max_tokens=1500)
    assert 0 < totals.guessed_tokens < 0.1 * totals.generated_tokens


def test_a_recurrent_model_gets_no_guesses():
    assert answers([VERSE * 2], row_cost=0.05, room={"recurrent": True})[1].guessed_tokens == 0


def test_the_longest_match_is_followed_and_may_run_on_into_itself():
    assert Lookup().guess([1, 2, 3, 4, 50, 9, 3, 4, 60, 1, 2, 3, 4], 0.5, 1) == [50]
    assert Lookup().guess([1, 2] * 8, 0.01, 5) == [1, 2, 1, 2, 1]
    assert Lookup().guess([1, 2, 3, 4], 0.01, 5) == []
