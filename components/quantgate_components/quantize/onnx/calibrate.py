"""Measure the range of each input channel of each weight product."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import onnx_ir as ir
from onnx_ir.passes import common

from quantgate_components.gate.results import MODEL
from quantgate_components.quantize.onnx.graphs import weight_products
from quantgate_runtime import cpu
from quantgate_runtime.encoder.session import GRAPH, Floats, Session
from quantgate_runtime.encoder.tokenizer import Row
from quantgate_runtime.generation.backend import Chunk
from quantgate_runtime.generation.onnx.cache import Cache
from quantgate_runtime.generation.onnx.session import DecoderSession

RANGES = "ranges.npz"
"""For each activation, by name: a row of its channels' minima, and a row of their maxima."""
_DECODER_TOKENS = 4096


def run_encoder(probe: Path, rows: Sequence[Row]) -> Iterator[list[Floats]]:
    """Rows run alone, so that no padding does."""
    session = Session(probe, pad_id=0, threads=cpu.usable_cores())
    return (session.run([row]) for row in rows)


def run_decoder(probe: Path, rows: Sequence[list[int]]) -> Iterator[list[Floats]]:
    session = DecoderSession(probe, cpu.usable_cores(), prepack=False)
    cache, used = Cache(session.geometry, 1, max(map(len, rows))), 0
    for row in rows:
        if (used := used + len(row)) <= _DECODER_TOKENS:
            yield session.run(cache, [], [Chunk(0, 0, row, len(row))], list(range(len(row))))


def calibrate[R](
    converted: Path, rows: Sequence[R], run: Callable[[Path, Sequence[R]], Iterator[list[Floats]]]
) -> None:
    """Every position counts, since the first token's values can be thousands of times the rest."""
    model = ir.load(converted / MODEL / GRAPH)
    names = _output_ranges(model.graph)
    ir.passes.Sequential(common.RemoveUnusedNodesPass(), common.NameFixPass())(model)
    # It must sit beside the weights file that it refers to.
    probe = converted / MODEL / "calibration.onnx"
    ir.save(model, probe)
    results = run(probe, rows)
    ranges = [seen.copy() for seen in next(results)]
    for result in results:
        for kept, seen in zip(ranges, result, strict=True):
            kept[0], kept[1] = np.minimum(kept[0], seen[0]), np.maximum(kept[1], seen[1])
    probe.unlink()
    np.savez(converted / RANGES, allow_pickle=False, **dict(zip(names, ranges, strict=True)))


def _output_ranges(graph: ir.Graph) -> list[str]:
    tape = ir.tape.Tape(graph)
    token_axis = tape.initializer(ir.tensor(np.array([0]), name="token_axis"))
    activations = list(weight_products(graph))
    # The others are a decoder's cache.
    graph.outputs.pop(0)
    for activation in activations:
        rows = tape.op("Flatten", [activation], {"axis": -1})
        extremes = [tape.op(reduce, [rows, token_axis]) for reduce in ("ReduceMin", "ReduceMax")]
        seen = tape.op("Concat", extremes, {"axis": 0})
        seen.name, seen.dtype = f"{activation.name}/range", ir.DataType.FLOAT
        graph.outputs.append(seen)
    return [str(activation.name) for activation in activations]
