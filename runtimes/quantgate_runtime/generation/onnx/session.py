"""Run chunks of several slots through a decoder graph at once.

Their tokens are one list, so the weights are read once for all. Attention alone takes them apart, into two lanes:
`short` for the answers in progress, padded to the longest, and `long` for one prompt's chunk.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from quantgate_runtime.encoder.session import Floats, open_graph
from quantgate_runtime.generation.backend import Chunk
from quantgate_runtime.generation.onnx.cache import Cache, Geometry

LANES = ("short", "long")
PAST, PRESENT = "past", "present"


class DecoderSession:
    def __init__(self, graph: Path, threads: int, *, prepack: bool = True) -> None:
        self._session = open_graph(graph, threads, prepack=prepack)
        past = [each.shape for each in self._session.get_inputs() if each.name.startswith(f"{LANES[0]}.{PAST}")]
        self.geometry = Geometry(len(past), past[0][1], past[0][3])
        self.results = [each for each in self._session.get_outputs() if f".{PRESENT}." not in each.name]
        self._binding = self._session.io_binding()
        self._bound: dict[str, range] = {}
        # A bound output is reused as it is, so these are bound first and anew for each run.
        self._bind_results()

    def run(self, cache: Cache, short: Sequence[Chunk], long: Sequence[Chunk], wanted: list[int]) -> list[Floats]:
        """`wanted` are places in the tokens, short chunks first. A session goes with one cache."""
        for chunk in (*short, *long):
            cache.lengths[chunk.slot] = chunk.start + len(chunk.tokens)
        feed: dict[str, NDArray[np.integer]] = {
            "input_ids": np.array([token for chunk in (*short, *long) for token in chunk.tokens]),
            "wanted": np.array(wanted),
        }
        padded, places = 0, list[int]()
        for lane, chunks in zip(LANES, (short, long), strict=True):
            slots = self._bind(lane, cache, chunks)
            taken = np.zeros((len(slots), max((len(chunk.tokens) for chunk in chunks), default=1)), np.int64)
            counts = np.zeros(len(slots), np.int32)
            for chunk in chunks:
                row, count = chunk.slot - slots.start, len(chunk.tokens)
                taken[row, :count], counts[row] = range(len(places), len(places) + count), count
                places += range(first := padded + row * taken.shape[1], first + count)
            padded += taken.size
            lengths = np.maximum(cache.lengths[slots.start : slots.stop], 1)
            feed |= {f"{lane}.taken": taken, f"{lane}.counts": counts, f"{lane}.last": lengths - 1}
            feed[f"{lane}.longest"] = np.array(lengths.max())
        feed["places"] = np.array(places)
        for name, values in feed.items():
            self._binding.bind_cpu_input(name, values)
        self._bind_results()
        self._session.run_with_iobinding(self._binding)
        outputs = self._binding.get_outputs_as_ortvaluevector()
        return [outputs[place].numpy() for place in range(len(self.results))]

    def _bind_results(self) -> None:
        for result in self.results:
            self._binding.bind_output(result.name)

    def _bind(self, lane: str, cache: Cache, chunks: Sequence[Chunk]) -> range:
        """With past and present at one address, attention appends in place. A lane with no work idles on one slot."""
        used = [chunk.slot for chunk in chunks] or self._bound.get(lane, range(1))[:1]
        slots = range(min(used), max(used) + 1)
        if self._bound.get(lane) != slots:
            for number, tensor in enumerate(cache.values[:, slots.start : slots.stop]):
                where = "cpu", 0, np.float32, tensor.shape, tensor.ctypes.data
                self._binding.bind_input(f"{lane}.{PAST}.{number}", *where)
                self._binding.bind_output(f"{lane}.{PRESENT}.{number}", *where)
            self._bound[lane] = slots
        return slots
