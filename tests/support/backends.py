"""Backends with no model behind them, which check how they are used."""

import threading
import zlib

import numpy as np

from quantgate_runtime.generation.backend import MAX_SCORED_ROWS, Room


def hashed(tokens):
    """A next token that depends on every earlier one, so that any fault in a cache shows."""
    return 3 + zlib.crc32(np.array(tokens).tobytes()) % 90


class FakeBackend:
    kernels, row_cost = "none", 0.1

    def __init__(self, predict=hashed, width=100, *, slots=4, context=4096, capacity=None, recurrent=False):
        self.room = Room(slots, context, capacity or slots * context)
        self.predict, self.width, self.recurrent = predict, width, recurrent
        self.held = [[] for _ in range(slots)]
        self.steps = []
        self.gate = threading.Semaphore(1 << 30)
        """Set it to a small count, and steps wait for the test."""

    @property
    def computed(self):
        return sum(len(chunk.tokens) for step in self.steps for chunk in step)

    def run(self, chunks):
        self.steps.append(chunks)
        self.gate.acquire()
        rows = []
        for chunk in chunks:
            held = self.held[chunk.slot]
            assert chunk.start == len(held)
            held += chunk.tokens
            rows += [self.predict(held[:end]) for end in range(len(held) - chunk.outputs + 1, len(held) + 1)]
        assert sum(map(len, self.held)) <= self.room.capacity
        assert len(rows) <= self.room.slots + MAX_SCORED_ROWS
        logits = np.zeros((len(rows), self.width), np.float32)
        logits[range(len(rows)), rows] = 30
        return logits

    def can_resume(self, slot, length):
        return not self.recurrent or length == len(self.held[slot])

    def truncate(self, slot, length):
        assert self.can_resume(slot, length)
        del self.held[slot][length:]

    def copy(self, source, target):
        assert not self.held[target]
        self.held[target] = self.held[source].copy()

    def free(self, slot):
        self.held[slot] = []

    def tune(self, tuning):
        pass

    def close(self):
        pass
