"""Decide which rows run together. This is policy alone: it sees lengths and never a tensor."""

import bisect
import itertools
from collections import OrderedDict
from collections.abc import Hashable, Sequence

# A run costs about as much as this many tokens, so padding up to it is cheaper than another run.
_RUN_COST = 12
# A smaller batch spends too much of its time reading the weights.
_SMALLEST_SHARE = 48
# Bounds the work of forming one batch when the queue is deep.
_JOBS_SCANNED = 48
# Longer rows gain nothing from company, and padding them could change the order of a sum.
_LONGEST_SHARED = 256


class Batcher[Job: Hashable]:
    """Jobs take turns to start a batch, and rows of a similar length from any job fill it.

    Turns are what keep a large job from starving small ones. Nothing waits for a batch to fill.
    """

    def __init__(self) -> None:
        self._waiting: OrderedDict[Job, list[tuple[int, int]]] = OrderedDict()
        self._tokens = 0

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def add(self, job: Job, lengths: Sequence[int]) -> None:
        self._waiting[job] = sorted((length, index) for index, length in enumerate(lengths))
        self._tokens += sum(lengths)

    def cancel(self, job: Job) -> None:
        self._tokens -= sum(length for length, _ in self._waiting.pop(job, ()))

    def take(self, budget: int, idle_workers: int = 1) -> list[tuple[Job, int]]:
        """Remove and return a batch of (job, row index): one row, or at most `budget` padded tokens."""
        budget = min(budget, max(_SMALLEST_SHARE, self._tokens // idle_workers))
        jobs = list(itertools.islice(self._waiting.items(), _JOBS_SCANNED))
        self._waiting.move_to_end(jobs[0][0])
        width = jobs[0][1][-1][0]
        batch: list[tuple[Job, int]] = []
        for job, rows in jobs:
            while rows:
                nearest = max(0, bisect.bisect_left(rows, (width + 1,)) - 1)
                length, index = rows[nearest]
                padded = max(width, length) * (len(batch) + 1)
                wasteful = padded - width * len(batch) - length > _RUN_COST
                if batch and (padded > budget or wasteful or max(width, length) > _LONGEST_SHARED):
                    break
                del rows[nearest]
                batch.append((job, index))
                width = max(width, length)
                self._tokens -= length
            if not rows:
                del self._waiting[job]
            if width * (len(batch) + 1) > budget:
                break
        return batch
