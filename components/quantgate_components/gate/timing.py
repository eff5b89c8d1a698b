"""Time contenders in turns, so that a noisy neighbour slows them all alike."""

import statistics
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from quantgate_components.gate.results import MODEL, Conversion, Speed
from quantgate_components.tasks.task import Judge
from quantgate_runtime import models
from quantgate_runtime.settings import ModelSettings, Tuning

# Timings closer than this are noise.
NEAR_TIE = 0.97
_MAX_ROUNDS = 9

type Work = Callable[[models.Model], Awaitable[int]]


class Shelf:
    """Keeps models loaded while they fit in memory together, and otherwise loads one at a time."""

    def __init__(self, judge: Judge) -> None:
        self._limits = judge.limits
        self._loaded: dict[Path, models.Model] = {}

    def get(self, folder: Path, settings: ModelSettings, tuning: Tuning) -> models.Model:
        """The model is good until the next call."""
        if folder not in self._loaded:
            size = sum(path.stat().st_size for each in (folder, *self._loaded) for path in each.iterdir())
            if 3 * size > self._limits.memory:
                self.close()
            self._loaded[folder] = models.load(folder, settings, tuning, self._limits)
        self._loaded[folder].engine.tune(tuning)
        return self._loaded[folder]

    def close(self) -> None:
        while self._loaded:
            self._loaded.popitem()[1].close()


@dataclass(frozen=True)
class Contender:
    folder: Path
    settings: ModelSettings
    tuning: Tuning

    @classmethod
    def unquantized(cls, converted: Path, conversion: Conversion) -> Self:
        return cls(converted / conversion.settings.format / MODEL, conversion.settings, {})


async def time_against(
    baseline: Contender, contenders: Sequence[Contender], shelf: Shelf, work: Work, seconds: float
) -> tuple[Speed, list[Speed]]:
    """Run rounds for about `seconds`, and three if they fit in twenty times that.

    A speedup is the median over rounds of that round's ratio.
    """
    entries = [baseline, *contenders]
    rates: list[list[float]] = [[] for _ in entries]
    started = time.monotonic()
    for turn in range(_MAX_ROUNDS):
        spent = time.monotonic() - started
        if turn and spent * (turn + 1) / turn > (seconds if turn >= 3 else 20 * seconds):
            break
        # Back and forth, so that drift cancels and a model that is on the shelf is used again.
        for entry, own in list(zip(entries, rates, strict=True))[:: -1 if turn % 2 else 1]:
            model = shelf.get(entry.folder, entry.settings, entry.tuning)
            began = time.perf_counter()
            inputs = await work(model)
            own.append(inputs / (time.perf_counter() - began))
    speeds = []
    for entry, own in zip(entries, rates, strict=True):
        speedup = statistics.median(rate / base for rate, base in zip(own, rates[0], strict=True))
        rate = speedup * statistics.median(rates[0])
        speeds.append(Speed(inputs_per_second=rate, speedup=speedup, tuning=entry.tuning))
    return speeds[0], speeds[1:]
