"""Run a batch of token rows through an ONNX graph."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from quantgate_runtime import cpu
from quantgate_runtime.encoder.tokenizer import Row

GRAPH = "model.onnx"

type Floats = NDArray[np.float32]


def open_graph(path: Path, threads: int, *, prepack: bool = True) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Its threads spin between operators. Between runs that would take cores from the workers.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.add_session_config_entry("session.disable_prepacking", str(int(not prepack)))
    options.log_severity_level = 3
    # It plans memory for each new input shape and keeps every plan, and our shapes rarely repeat.
    options.enable_mem_pattern = False
    # Without VNNI, uint8 x int8 sums saturate. The exact kernel takes half as long again, so only there.
    if cpu.kernel_class() in ("avx512", "avx2", "x86_64"):
        options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(
        path,
        options,
        providers=["CPUExecutionProvider"],
        # The fused kernel is several times slower than the Add and LayerNormalization it replaces.
        disabled_optimizers=["SkipLayerNormFusion"],
    )


class Session:
    """Several threads may run it at once, and they share its weights."""

    def __init__(self, graph: Path, pad_id: int, threads: int = 1) -> None:
        self._session = open_graph(graph, threads)
        self._inputs = {value.name for value in self._session.get_inputs()}
        self._outputs = [value.name for value in self._session.get_outputs()]
        self._pad_id = pad_id

    def run(self, rows: Sequence[Row]) -> list[Floats]:
        """Pad on the right, and return each of the graph's outputs."""
        shape = len(rows), max(len(row.ids) for row in rows)
        ids, mask, types = np.zeros((3, *shape), np.int64)
        ids.fill(self._pad_id)
        for place, row in enumerate(rows):
            length = len(row.ids)
            ids[place, :length] = row.ids
            mask[place, :length] = 1
            if any(row.type_ids):
                types[place, :length] = row.type_ids
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": types}
        if "pooling_mask" in self._inputs:
            feed["pooling_mask"] = mask * (np.arange(shape[1]) >= [[row.unpooled] for row in rows])
        outputs: list[Floats] = self._session.run(self._outputs, {name: feed[name] for name in self._inputs})
        return outputs
