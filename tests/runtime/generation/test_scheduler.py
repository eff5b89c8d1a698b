import random

import pytest

from quantgate_runtime.generation.scheduler import Run, Scheduler
from support.backends import FakeBackend, hashed

SYSTEM = [7, 8, 9] * 100


def alone(prompt, count):
    tokens = list(prompt)
    for _ in range(count):
        tokens.append(hashed(tokens))
    return tokens


class Driver:
    """What the engine does, a step at a time."""

    def __init__(self, batch_tokens=64, **backend):
        self.backend = FakeBackend(**backend)
        self.scheduler = Scheduler(self.backend, batch_tokens)
        self.lengths, self.finished = {}, []

    def add(self, *prompts, count=4):
        runs = [Run(list(prompt), len(prompt) - 1) for prompt in prompts]
        self.lengths |= {run: len(run.tokens) + count for run in runs}
        self.scheduler.add(runs)
        return runs

    def step(self):
        step = self.scheduler.next_step()
        rows = iter(self.backend.run([chunk for _, chunk in step]))
        for run, chunk in step:
            self.scheduler.ran(run, chunk)
            if chunk.outputs:
                run.tokens.append(int(next(rows).argmax()))
            if len(run.tokens) == self.lengths[run]:
                self.scheduler.remove(run)
                self.finished.append(run)

    def finish(self):
        while self.scheduler:
            assert len(self.backend.steps) < 20_000, "it makes no progress"
            self.step()


@pytest.mark.parametrize("recurrent", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_answers_are_the_same_as_alone_whatever_shares_the_cache(seed, recurrent):
    chance = random.Random(seed)
    driver = Driver(chance.choice([8, 64]), slots=chance.choice([1, 3, 4]), capacity=420, recurrent=recurrent)
    history, expected = [SYSTEM[:200]], {}
    for _ in range(40):
        base = chance.choice(history)
        prompt = (base[: chance.choice([0, 20, 100, 999])] + chance.choices(range(90), k=chance.randint(1, 40)))[:300]
        count = chance.choice([1, 5, 100])
        history.append(alone(prompt, count))
        expected |= dict.fromkeys(driver.add(*[prompt] * chance.choice([1, 1, 3]), count=count), history[-1])
        for _ in range(chance.randint(0, 6)):
            if driver.scheduler:
                driver.step()
        if chance.random() < 0.15:
            driver.scheduler.remove(cancelled := chance.choice(list(expected)))
            del expected[cancelled]

    driver.finish()

    assert all(run.tokens == tokens for run, tokens in expected.items())
    assert driver.scheduler.slots.held == sum(map(len, driver.backend.held))


@pytest.mark.parametrize("recurrent", [False, True])
def test_requests_that_arrive_together_compute_their_shared_prefix_once(recurrent):
    driver = Driver(slots=8, recurrent=recurrent)
    runs = [run for own in range(6) for run in driver.add(SYSTEM + [own] * 10)]
    driver.finish()
    [late] = driver.add(SYSTEM + [50] * 10)
    driver.finish()

    assert driver.backend.computed == len(SYSTEM) + 7 * (10 + 3)
    assert [run.reused for run in (*runs, late)] == [0, *[len(SYSTEM)] * 6]


def test_a_recurrent_model_saves_a_checkpoint_where_two_prompts_part():
    driver = Driver(recurrent=True)
    reused = []
    for own in range(4):
        [run] = driver.add(SYSTEM + [own] * 10)
        driver.finish()
        reused.append(run.reused)
    assert reused == [0, 0, len(SYSTEM), len(SYSTEM)]


def test_one_long_conversation_does_not_push_the_others_out_of_the_cache():
    driver = Driver(slots=2)
    [other], [turn] = driver.add([1] * 50), driver.add([2] * 50)
    for _ in range(5):
        driver.finish()
        [turn] = driver.add([*turn.tokens, 5, 5])
    driver.finish()
    [resumed] = driver.add([*other.tokens, 5])
    driver.finish()
    assert resumed.reused == len(other.tokens) - 1


def test_a_long_prompt_stalls_neither_a_stream_nor_a_short_prompt():
    driver = Driver()
    [stream] = driver.add([1, 2], count=500)
    driver.step()
    [long] = driver.add([4] * 3000)
    [short] = driver.add([5] * 40, count=1)

    for _ in range(10):
        driver.step()

    assert len(stream.tokens) == 2 + 11
    assert driver.finished == [short]
    assert 500 < long.done < 3000
    assert max(sum(len(chunk.tokens) for chunk in step) for step in driver.backend.steps) == 64


def test_a_large_request_does_not_starve_a_small_one():
    driver = Driver(slots=2)
    driver.add(*[[own, 1, 1] for own in range(60)])
    driver.step()
    [small] = driver.add([80, 2])
    driver.finish()
    assert driver.finished.index(small) < 6


def test_a_full_cache_sets_the_youngest_back_and_it_still_finishes():
    driver = Driver(capacity=300, context=300)
    runs = driver.add([1] * 10, [2] * 10, count=250)
    driver.finish()
    assert driver.scheduler.preemptions
    assert driver.finished == runs
    assert runs[1].tokens == alone([2] * 10, 250)
