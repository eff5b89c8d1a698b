"""Decide which rows run together. This is policy alone: it sees lengths and never a tensor."""

import bisect
import itertools
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

# Starting a run costs about as much as this many tokens.
_RUN_COST = 18
# A smaller batch spends too much of its time reading the weights.
_SMALLEST_SHARE = 48
# Longer rows gain nothing from company, and padding them could change the order of a sum.
_LONGEST_SHARED = 256


class _Entry(NamedTuple):
    """Sorts longest first. Among equals, smaller and then older jobs go first."""

    negative_length: int
    job_size: int
    serial: int
    row: int


class Batcher[Job: Hashable]:
    """Jobs take turns to have their longest row run, and rows of about that length fill its batch.

    Turns are what keep a large job from starving small ones. Nothing waits for a batch to fill.
    """

    def __init__(self) -> None:
        self._turns: OrderedDict[Job, dict[_Entry, None]] = OrderedDict()
        self._jobs: dict[int, Job] = {}
        self._sorted: list[_Entry] = []
        self._serials = itertools.count()
        self._tokens = 0

    def __bool__(self) -> bool:
        return bool(self._turns)

    def add(self, job: Job, lengths: Sequence[int]) -> None:
        serial = next(self._serials)
        entries = sorted(_Entry(-length, len(lengths), serial, row) for row, length in enumerate(lengths))
        self._turns[job], self._jobs[serial] = dict.fromkeys(entries), job
        for entry in entries:
            bisect.insort(self._sorted, entry)
        self._tokens += sum(lengths)

    def cancel(self, job: Job) -> None:
        for entry in list(self._turns.get(job, ())):
            self._remove(entry)

    def take(self, budget: int, idle_workers: int = 1) -> list[tuple[Job, int]]:
        """Remove and return a batch of (job, row index): one row, or at most `budget` padded tokens."""
        budget = min(budget, max(_SMALLEST_SHARE, self._tokens // idle_workers))
        job, entries = next(iter(self._turns.items()))
        self._turns.move_to_end(job)
        return [(self._remove(entry), entry.row) for entry in self._batch_around(next(iter(entries)), budget)]

    def _batch_around(self, first: _Entry, budget: int) -> list[_Entry]:
        """Cut the rows from a little longer than `first` downwards into batches, and keep the one with it."""
        length = -first.negative_length
        if 2 * length > budget or length > _LONGEST_SHARED:
            return [first]
        start = self._first_within(min(length + _RUN_COST, budget // 2, _LONGEST_SHARED))
        own = self._first_within(length)
        while (end := self._batch_end(start, budget)) <= own:
            start = end
        batch = self._sorted[start:end]
        return batch if first in batch else [*batch[:-1], first]

    def _batch_end(self, start: int, budget: int) -> int:
        """Stop where padding the rows that are left would cost more than giving them a run of their own."""
        width = -self._sorted[start].negative_length
        full = min(start + budget // width, len(self._sorted))
        for end in range(start + 1, full):
            if (full - end) * (width + self._sorted[end].negative_length) > _RUN_COST:
                return end
        return full

    def _first_within(self, length: int) -> int:
        return bisect.bisect_left(self._sorted, (-length,))

    def _remove(self, entry: _Entry) -> Job:
        job = self._jobs[entry.serial]
        del self._sorted[bisect.bisect_left(self._sorted, entry)], self._turns[job][entry]
        self._tokens += entry.negative_length
        if not self._turns[job]:
            del self._turns[job], self._jobs[entry.serial]
        return job
