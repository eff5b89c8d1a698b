"""Export an encoder to ONNX, with its attention as one fast operator."""

from pathlib import Path
from typing import Any

import onnx_ir as ir
import torch
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedModel
from transformers.exporters.configs import OnnxConfig
from transformers.exporters.exporter_onnx import OnnxExporter

from quantgate_components.quantize.onnx import graphs
from quantgate_components.quantize.onnx.attention import DOMAIN, OPSET, UNLIMITED, lower_attention
from quantgate_runtime.errors import InputError

_IMPLEMENTATION = "quantgate"
_NOT_IN_THE_OPERATOR = ("softcap", "s_aux", "position_bias", "head_mask", "alibi")


class _UnsupportedAttentionError(Exception):
    pass


def export_encoder(
    whole: torch.nn.Module, backbone: PreTrainedModel, inputs: dict[str, torch.Tensor], max_tokens: int, path: Path
) -> None:
    """`whole` takes right-padded `inputs` of shape [batch, tokens], and has `backbone` inside it."""
    _choose_attention(whole.eval(), backbone, inputs)
    shapes = dict.fromkeys(inputs, dict.fromkeys((0, 1), torch.export.Dim.DYNAMIC))
    config = OnnxConfig(dynamic=True, dynamic_shapes=shapes, opset_version=OPSET)
    exporter: Any = OnnxExporter()
    try:
        model: ir.Model = exporter.export(whole, inputs, config).program
    except Exception as error:  # torch.export has no common type for a model that it cannot trace.
        cause = str(error).strip().partition("\n")[0][:300]
        raise InputError(f"{type(backbone).__name__} does not export to ONNX ({cause}): choose another.") from error
    _drop_round_trips(model.graph)
    lower_attention(model, max_tokens)
    graphs.save(model, path)


def _choose_attention(whole: torch.nn.Module, backbone: PreTrainedModel, inputs: dict[str, torch.Tensor]) -> None:
    """Use ours where the architecture lets us, and otherwise export its own arithmetic."""
    AttentionInterface.register(_IMPLEMENTATION, _attend)
    AttentionMaskInterface.register(_IMPLEMENTATION, _padding_mask)
    backbone.config.use_cache = False
    # Ours has flash attention's contract: a padding mask, and causality and windows as arguments.
    if backbone._supports_flash_attn and backbone._supports_attention_backend:
        backbone.set_attn_implementation(_IMPLEMENTATION)
        try:
            with torch.no_grad():
                whole(**inputs)
            return
        except _UnsupportedAttentionError:
            pass
    backbone.set_attn_implementation("eager")


def _padding_mask(*_: object, attention_mask: torch.Tensor | None = None, **__: object) -> torch.Tensor | None:
    return attention_mask


def _attend(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    scaling: float | None = None,
    sliding_window: int | None = None,
    is_causal: bool | None = None,
    **others: object,
) -> tuple[torch.Tensor, None]:
    """Leave a placeholder in the graph, for `lower_attention` to replace."""
    extras = any(others.get(name) is not None for name in _NOT_IN_THE_OPERATOR)
    if extras or attention_mask is None or attention_mask.ndim != 2:
        raise _UnsupportedAttentionError
    batch, heads, tokens, width = query.shape
    reach = sliding_window - 1 if sliding_window else UNLIMITED
    causal = getattr(module, "is_causal", False) if is_causal is None else is_causal
    attended = torch.onnx.ops.symbolic(
        f"{DOMAIN}::Attend",
        [*(part.transpose(1, 2).flatten(2) for part in (query, key, value)), attention_mask.sum(1)],
        {
            "heads": heads,
            "kv_heads": key.shape[1],
            "value_width": heads * value.shape[-1],
            "scale": float(width**-0.5 if scaling is None else scaling),
            "back": reach,
            "ahead": 0 if causal else reach,
        },
        dtype=query.dtype,
        shape=(batch, tokens, heads * value.shape[-1]),
        version=1,
    )
    return attended.view(batch, tokens, heads, -1), None


def _drop_round_trips(graph: ir.Graph) -> None:
    """Models split their heads out for attention, and the operator wants them joined again."""
    for node in graph:
        inner = node.inputs[0].producer() if node.op_type == "Reshape" and node.inputs[0] else None
        if inner and inner.op_type == "Reshape" and (original := inner.inputs[0]):
            result = node.outputs[0]
            known = result.shape is not None and not result.shape.has_unknown_dim()
            if known and result.shape == original.shape and not result.is_graph_output():
                result.replace_all_uses_with(original)
