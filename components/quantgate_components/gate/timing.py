"""Time contenders in turns, so that a noisy neighbour slows them all alike."""

import statistics
import time
from collections.abc import Sequence

from quantgate_components.gate.results import Speed
from quantgate_components.tasks.task import Judge
from quantgate_runtime.models import Model
from quantgate_runtime.settings import Tuning

# Timings closer than this are noise.
NEAR_TIE = 0.97
_MIN_ROUNDS, _MAX_ROUNDS = 3, 9


async def time_against(
    baseline: Model, contenders: Sequence[tuple[Model, Tuning]], judge: Judge, seconds: float
) -> tuple[Speed, list[Speed]]:
    """Run rounds for about `seconds`. A speedup is the median over rounds of that round's ratio."""
    entries = [(baseline, {}), *contenders]
    rates: list[list[float]] = [[] for _ in entries]
    deadline = time.monotonic() + seconds
    for turn in range(_MAX_ROUNDS):
        if turn >= _MIN_ROUNDS and time.monotonic() > deadline:
            break
        for step in range(len(entries)):
            place = (turn + step) % len(entries)
            model, tuning = entries[place]
            model.engine.tune(tuning)
            began = time.perf_counter()
            inputs = await judge.workload(model)
            rates[place].append(inputs / (time.perf_counter() - began))
    speeds = []
    for (_, tuning), own in zip(entries, rates, strict=True):
        speedup = statistics.median(rate / base for rate, base in zip(own, rates[0], strict=True))
        speeds.append(Speed(inputs_per_second=speedup * statistics.median(rates[0]), speedup=speedup, tuning=tuning))
    return speeds[0], speeds[1:]
