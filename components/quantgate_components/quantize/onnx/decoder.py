"""Build a language model's graph from its config and weights. `DecoderSession` explains the inputs."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import onnx_ir as ir
import torch

from quantgate_components.quantize.onnx import graphs
from quantgate_components.quantize.onnx.attention import OPSET
from quantgate_components.quantize.onnx.tape import Tape
from quantgate_runtime.generation.onnx.session import LANES, PAST, PRESENT

_FLOAT, _INT32, _INT64 = ir.DataType.FLOAT, ir.DataType.INT32, ir.DataType.INT64


def export_decoder(model: Any, context: int, path: Path) -> None:
    """`model` may be in any type. Each weight becomes FP32 only while it is written."""
    graph = ir.Graph([], [], nodes=[], opset_imports={"": OPSET, "com.microsoft": 1}, name="decoder")
    _Builder(graph, model, context).build()
    graphs.save(ir.Model(graph, ir_version=10), path)


class _Builder:
    def __init__(self, graph: ir.Graph, model: Any, context: int) -> None:
        self._graph, self._model, self._config = graph, model, model.config
        self._tape = Tape(graph, "decoder")
        self._rows = "tokens"
        self._ids, self._places = (self._input(name, _INT64, "tokens") for name in ("input_ids", "places"))
        self._wanted = self._input("wanted", _INT64, "wanted")
        self._lanes = {
            lane: (
                self._input(f"{lane}.taken", _INT64, f"{lane}_slots", f"{lane}_tokens"),
                *(self._input(f"{lane}.{name}", _INT32, f"{lane}_slots") for name in ("counts", "last")),
                self._input(f"{lane}.longest", _INT32),
            )
            for lane in LANES
        }
        # A fresh module, because loading in 16 bits may round its frequencies. It knows every scaling.
        rotary = type(model.model.rotary_emb)(self._config)
        tables = rotary(torch.zeros(1), torch.arange(context)[None])
        self._angles = [
            self._tape.constant(table[0, :, : table.shape[2] // 2].contiguous().numpy()) for table in tables
        ]

    def build(self) -> None:
        tape, body = self._tape, self._model.model
        table = body.embed_tokens.weight
        hidden = tape.op("Gather", self._lazy(lambda: table, table.shape), self._ids)
        for number, layer in enumerate(body.layers):
            attended = self._attention(number, layer.self_attn, self._norm(layer.input_layernorm, hidden))
            places = self._places
            if number == len(body.layers) - 1:
                # No later token needs the rest of the last layer.
                hidden, places = (tape.op("Gather", each, self._wanted) for each in (hidden, places))
                self._rows = "wanted"
            hidden = tape.op("Add", hidden, self._linear(tape.op("Gather", attended, places), layer.self_attn.o_proj))
            hidden = tape.op("Add", hidden, self._mlp(layer.mlp, self._norm(layer.post_attention_layernorm, hidden)))
        logits = self._linear(self._norm(body.norm, hidden), self._model.lm_head)
        self._graph.outputs.insert(0, _typed(logits, "logits", self._rows, self._model.lm_head.out_features))

    def _attention(self, number: int, module: Any, normed: ir.Value) -> ir.Value:
        """Return every lane's rows, padding included."""
        tape, config, width = self._tape, self._config, module.head_dim
        heads, kv_heads = config.num_attention_heads, config.num_key_value_heads
        if hasattr(module, "q_norm"):
            query, key = (
                self._head_norm(getattr(module, f"{part}_norm"), self._linear(normed, getattr(module, f"{part}_proj")))
                for part in "qk"
            )
            packed = tape.op("Concat", query, key, self._linear(normed, module.v_proj), axis=1)
        elif hasattr(module, "qkv_proj"):
            packed = self._linear(normed, module.qkv_proj)
        else:
            packed = self._linear(normed, module.q_proj, module.k_proj, module.v_proj)
        rotates = bool(getattr(module, "use_rope", True))
        window = getattr(module, "sliding_window", _shared_window(config))
        settings = {"num_heads": heads, "kv_num_heads": kv_heads, "scale": float(module.scaling)}
        settings |= {"do_rotary": int(rotates), "local_window_size": window or -1}
        rows = []
        for lane, (taken, counts, last, longest) in self._lanes.items():
            tensors, shape = (2 * number, 2 * number + 1), (f"{lane}_slots", kv_heads, "positions", width)
            past = [self._input(f"{lane}.{PAST}.{tensor}", _FLOAT, *shape) for tensor in tensors]
            inputs = [tape.op("Gather", packed, taken), None, None, *past, last, longest]
            inputs += [*(self._angles if rotates else (None, None)), *[None] * 7, counts]
            attended, *present = tape.outputs(3, "GroupQueryAttention", *inputs, domain="com.microsoft", **settings)
            for tensor, value in zip(tensors, present, strict=True):
                self._graph.outputs.append(_typed(value, f"{lane}.{PRESENT}.{tensor}", *shape))
            rows.append(tape.op("Reshape", attended, tape.small([-1, heads * width])))
        return tape.op("Concat", *rows, axis=0)

    def _mlp(self, module: Any, normed: ir.Value) -> ir.Value:
        if hasattr(module, "gate_up_proj"):
            gate, up = (self._product(normed, [half], []) for half in module.gate_up_proj.weight.chunk(2))
        else:
            gate, up = self._linear(normed, module.gate_proj), self._linear(normed, module.up_proj)
        # With this alpha it is SiLU, in one pass.
        gate = self._tape.op("QuickGelu", gate, domain="com.microsoft", alpha=1.0)
        return self._linear(self._tape.op("Mul", gate, up), module.down_proj)

    def _norm(self, module: Any, values: ir.Value) -> ir.Value:
        weight = self._tape.constant(module.weight.float().numpy())
        return self._tape.op("RMSNormalization", values, weight, epsilon=float(module.variance_epsilon))

    def _head_norm(self, module: Any, values: ir.Value) -> ir.Value:
        by_head = self._tape.op("Reshape", values, self._tape.small([0, -1, len(module.weight)]))
        return self._tape.op("Reshape", self._norm(module, by_head), self._tape.small([0, -1]))

    def _linear(self, values: ir.Value, *modules: Any) -> ir.Value:
        """Several modules' outputs come side by side, from one product."""
        biases = [module.bias for module in modules if module.bias is not None]
        return self._product(values, [module.weight for module in modules], biases)

    def _product(self, values: ir.Value, weights: Sequence[torch.Tensor], biases: Sequence[torch.Tensor]) -> ir.Value:
        shape = weights[0].shape[1], sum(map(len, weights))
        _typed(values, values.name, self._rows, shape[0])
        result = self._tape.op("MatMul", values, self._lazy(lambda: torch.cat([*weights]).T, shape))
        return (
            self._tape.op("Add", result, self._tape.constant(torch.cat([*biases]).float().numpy()))
            if biases
            else result
        )

    def _lazy(self, make: Callable[[], torch.Tensor], shape: Sequence[int]) -> ir.Value:
        def in_fp32() -> ir.TensorProtocol:
            return ir.tensor(make().contiguous().float().numpy())

        return self._tape.tensor(ir.LazyTensor(in_fp32, _FLOAT, ir.Shape(shape)))

    def _input(self, name: str, kind: ir.DataType, *shape: int | str) -> ir.Value:
        self._graph.inputs.append(value := ir.val(name, kind, shape))
        return value


def _shared_window(config: Any) -> int | None:
    """Other families keep it on each layer, or have none."""
    return config.sliding_window if config.model_type in ("mistral", "phi3") else None


def _typed(value: ir.Value, name: str | None, *shape: int | str) -> ir.Value:
    value.name, value.dtype, value.shape = name, _FLOAT, ir.Shape(shape)
    return value
