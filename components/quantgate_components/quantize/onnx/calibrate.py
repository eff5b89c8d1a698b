"""Measure the range of each input channel of each weight product."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx_ir as ir
from onnx_ir.passes import common

from quantgate_components.gate.results import MODEL
from quantgate_components.quantize.onnx.graphs import weight_products
from quantgate_runtime import cpu
from quantgate_runtime.encoder.session import GRAPH, Session
from quantgate_runtime.encoder.tokenizer import Row

RANGES = "ranges.npz"
"""For each activation, by name: a row of its channels' minima, and a row of their maxima."""


def calibrate(converted: Path, rows: Sequence[Row]) -> None:
    """Every position counts, since the first token's values can be thousands of times the rest.

    Rows run alone, so that no padding does.
    """
    model = ir.load(converted / MODEL / GRAPH)
    names = _output_ranges(model.graph)
    common.NameFixPass()(model)
    # It must sit beside the weights file that it refers to.
    probe = converted / MODEL / "calibration.onnx"
    ir.save(model, probe)
    session = Session(probe, pad_id=0, threads=cpu.usable_cores())
    ranges = session.run(rows[:1])
    for row in rows[1:]:
        for kept, seen in zip(ranges, session.run([row]), strict=True):
            kept[0], kept[1] = np.minimum(kept[0], seen[0]), np.maximum(kept[1], seen[1])
    probe.unlink()
    np.savez(converted / RANGES, allow_pickle=False, **dict(zip(names, ranges, strict=True)))


def _output_ranges(graph: ir.Graph) -> list[str]:
    tape = ir.tape.Tape(graph)
    token_axis = tape.initializer(ir.tensor(np.array([0]), name="token_axis"))
    activations = list(weight_products(graph))
    graph.outputs.clear()
    for activation in activations:
        rows = tape.op("Flatten", [activation], {"axis": -1})
        extremes = [tape.op(reduce, [rows, token_axis]) for reduce in ("ReduceMin", "ReduceMax")]
        seen = tape.op("Concat", extremes, {"axis": 0})
        seen.name, seen.dtype = f"{activation.name}/range", ir.DataType.FLOAT
        graph.outputs.append(seen)
    return [str(activation.name) for activation in activations]
