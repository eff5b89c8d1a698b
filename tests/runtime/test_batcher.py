import random

import pytest

from quantgate_runtime.encoder.batcher import Batcher


def drain(batcher, budget=256):
    batches = []
    while batcher:
        batches.append(batcher.take(budget))
    return batches


@pytest.mark.parametrize("seed", range(20))
def test_every_row_runs_once_within_the_budget_unless_its_job_is_cancelled(seed):
    generator, batcher = random.Random(seed), Batcher()
    budget = generator.choice([0, 128, 256, 1024])
    lengths, cancelled, batches = {}, set(), []
    for job in range(60):
        lengths[job] = [int(generator.lognormvariate(3, 1.2)) + 1 for _ in range(generator.choice([1, 1, 3, 40]))]
        batcher.add(job, lengths[job])
        if generator.random() < 0.2:
            cancelled.add(victim := generator.randrange(job + 1))
            batcher.cancel(victim)
        while batcher and generator.random() < 0.6:
            batches.append(batcher.take(budget, generator.randint(1, 4)))
            assert not cancelled & {owner for owner, _ in batches[-1]}
    batches += drain(batcher, budget)

    ran = [entry for batch in batches for entry in batch]
    assert len(ran) == len(set(ran))
    assert {(job, row) for job in lengths.keys() - cancelled for row in range(len(lengths[job]))} <= set(ran)
    for batch in batches:
        assert len(batch) == 1 or len(batch) * max(lengths[job][row] for job, row in batch) <= budget


def test_small_jobs_of_similar_length_share_a_batch_and_a_long_one_does_not_pad_them():
    batcher = Batcher()
    for job, length in enumerate([10, 12, 100, 11]):
        batcher.add(job, [length])
    assert [{job for job, _ in batch} for batch in drain(batcher)] == [{0, 1, 3}, {2}]


@pytest.mark.parametrize("length", [5, 40, 300])
def test_a_small_job_behind_a_large_one_runs_by_the_second_batch(length):
    batcher = Batcher()
    batcher.add("large", [40] * 2000)
    batcher.add("small", [length])
    assert ("small", 0) in batcher.take(256) + batcher.take(256)


def test_a_large_job_advances_under_a_stream_of_small_ones():
    batcher = Batcher()
    batcher.add("large", [100] * 5)
    ran = []
    for turn in range(15):
        batcher.add(turn, [10])
        ran += batcher.take(256)
    assert sum(job == "large" for job, _ in ran) == 5


def test_idle_workers_share_a_request_that_would_fit_one_batch():
    batcher = Batcher()
    batcher.add("job", [16] * 16)
    assert len(batcher.take(256, idle_workers=2)) == 8
