"""Runs in Optimum's environment: `optimum_script.py GRAPH OUT_FOLDER PER_CHANNEL`."""

import sys
from pathlib import Path

from optimum.onnxruntime import AutoQuantizationConfig, ORTQuantizer

graph, out, per_channel = sys.argv[1:]
config = AutoQuantizationConfig.avx512_vnni(is_static=False, per_channel=per_channel == "True")
# It would take ONNX's Attention, which has no weights, for ONNX Runtime's operator of the same name.
config.operators_to_quantize = [name for name in config.operators_to_quantize if name != "Attention"]
ORTQuantizer(Path(graph)).quantize(config, out, use_external_data_format=True)
