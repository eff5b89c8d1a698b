import numpy as np
import pytest
import torch
import transformers

from quantgate_runtime.errors import InputError, QuantgateError
from quantgate_runtime.generation.options import GenerationOptions
from quantgate_runtime.generation.room import Footprint, fit
from quantgate_runtime.generation.sampler import Sampler
from quantgate_runtime.limits import Limits
from quantgate_runtime.settings import Sampling

LOGITS = np.random.default_rng(0).normal(0, 2, 60).astype(np.float32)


def draw(count, prompt=(), index=0, logits=LOGITS, defaults=None, **options):
    sampler = Sampler(GenerationOptions(**options), defaults or Sampling(), list(prompt), index)
    return [sampler.choose(logits.copy(), None) for _ in range(count)]


@pytest.mark.parametrize(
    ("options", "warpers"),
    [
        ({"temperature": 1.5}, [transformers.TemperatureLogitsWarper(1.5)]),
        ({"top_k": 5}, [transformers.TopKLogitsWarper(5)]),
        ({"top_p": 0.7}, [transformers.TopPLogitsWarper(0.7)]),
        ({"min_p": 0.2}, [transformers.MinPLogitsWarper(0.2)]),
        (
            {"temperature": 2.0, "top_k": 20, "top_p": 0.6},
            [
                transformers.TemperatureLogitsWarper(2.0),
                transformers.TopKLogitsWarper(20),
                transformers.TopPLogitsWarper(0.6),
            ],
        ),
    ],
)
def test_the_distribution_is_transformers(options, warpers):
    expected = transformers.LogitsProcessorList(warpers)(None, torch.tensor(LOGITS)[None]).softmax(-1)[0].numpy()
    shares = np.bincount(draw(8000, seed=1, **options), minlength=len(LOGITS)) / 8000
    assert not shares[expected == 0].any()
    np.testing.assert_allclose(shares, expected, atol=0.015)


def test_a_seed_repeats_and_each_of_n_answers_differs():
    assert draw(30, seed=-5) == draw(30, seed=-5) != draw(30, seed=-5, index=1)
    assert draw(30) != draw(30)


def test_the_models_defaults_apply_only_where_the_request_is_silent():
    narrow = Sampling(top_k=1)
    assert set(draw(50, defaults=narrow)) == set(draw(50, top_p=0)) == {LOGITS.argmax()}
    assert len(set(draw(50, defaults=narrow, top_k=0))) > 1


def test_penalties_and_bias_follow_their_definitions():
    greedy = {"logits": np.array([3, 2.5, 1.2, -1], np.float32), "temperature": 0}
    assert draw(3, presence_penalty=1, **greedy) == [0, 1, 0]
    assert draw(5, frequency_penalty=1, **greedy) == [0, 1, 0, 1, 2]
    assert draw(1, prompt=[0], repetition_penalty=1.3, **greedy) == [1]
    assert draw(1, prompt=[0], presence_penalty=2, **greedy) == [0]
    assert draw(1, logit_bias={0: -100, 3: 4}, **greedy) == [3]


def test_logits_that_are_not_numbers_are_an_error_and_not_a_token():
    with pytest.raises(QuantgateError, match="not finite"):
        draw(1, logits=np.array([1, np.nan], np.float32))


def test_slots_and_context_fit_the_memory_limit():
    model = Footprint(weights=4 << 30, per_token=128 << 10, per_slot=0, vocabulary=32000)
    roomy, tight = (fit(model, 131072, Limits(memory=gigabytes << 30)) for gigabytes in (64, 5))

    assert (roomy.slots, roomy.context) == (16, 16384)
    assert 2048 < tight.context == tight.capacity < 4096
    assert model.total(tight.slots, tight.capacity) <= 5 << 30
    assert fit(Footprint(1 << 30, 0, 200 << 20, 32000), 8192, Limits(memory=3 << 30)).slots == 2
    with pytest.raises(InputError, match="context of 8192 tokens, and the memory limit is 5,120 MiB"):
        fit(model, 131072, Limits(memory=5 << 30, context=8192))
    with pytest.raises(InputError, match="at most 4096"):
        fit(model, 4096, Limits(context=8192))
