"""Measure how large each input channel of each weight product gets."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx_ir as ir

from quantgate_components.gate.results import MODEL
from quantgate_components.quantize.onnx.graphs import weight_products
from quantgate_runtime import cpu
from quantgate_runtime.encoder.session import GRAPH, Session
from quantgate_runtime.encoder.tokenizer import Row

PEAKS = "peaks.npz"


def calibrate(converted: Path, rows: Sequence[Row], pad_id: int) -> None:
    """Write each activation's largest magnitudes, by name. Rows run alone, so that no padding counts."""
    model = ir.load(converted / MODEL / GRAPH)
    tape = ir.tape.Tape(model.graph)
    token_axis = tape.initializer(ir.tensor(np.array([0]), name="token_axis"))
    activations = list(weight_products(model.graph))
    model.graph.outputs.clear()
    for activation in activations:
        magnitudes = tape.op("Abs", [tape.op("Flatten", [activation], {"axis": -1})])
        peak = tape.op("ReduceMax", [magnitudes, token_axis], {"keepdims": 0})
        peak.name, peak.dtype = f"{activation.name}/peak", ir.DataType.FLOAT
        model.graph.outputs.append(peak)
    ir.passes.common.NameFixPass()(model)
    # It must sit beside the weights file that it refers to.
    probe = converted / MODEL / "calibration.onnx"
    ir.save(model, probe)
    session = Session(probe, pad_id, threads=cpu.usable_cores())
    peaks = session.run(rows[:1])
    for row in rows[1:]:
        peaks = [np.maximum(old, new) for old, new in zip(peaks, session.run([row]), strict=True)]
    probe.unlink()
    named = {str(activation.name): peak for activation, peak in zip(activations, peaks, strict=True)}
    np.savez(converted / PEAKS, allow_pickle=False, **named)
