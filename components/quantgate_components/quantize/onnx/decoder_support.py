"""Which language models the decoder graph implements, by their config.json alone."""

from collections.abc import Mapping
from typing import Any

_FAMILIES = ("llama", "mistral", "qwen2", "qwen3", "smollm3", "phi3")
# Within the context that is served, each of these is one fixed table of angles.
_ROPE_TYPES = ("default", "linear", "dynamic", "llama3", "yarn", "longrope")


def unsupported(config: Mapping[str, Any]) -> str:
    """What the graph lacks, if anything."""
    kind = config.get("model_type")
    if kind not in _FAMILIES or not str((config.get("architectures") or [""])[0]).endswith("ForCausalLM"):
        return f"the architecture {kind}"
    if (activation := config.get("hidden_act", "silu")) not in ("silu", "swish"):
        return f"the activation {activation}"
    rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
    scaling = rope.get("rope_type") or rope.get("type") or "default"
    if scaling not in _ROPE_TYPES and (kind, scaling) != ("phi3", "su"):
        return f"the RoPE scaling {scaling}"
    width = config.get("head_dim") or config.get("hidden_size", 4096) // config.get("num_attention_heads", 32)
    rotated = int(width * (rope.get("partial_rotary_factor") or config.get("partial_rotary_factor") or 1))
    if width % 16 or rotated % 16:
        return f"heads of width {width} with {rotated} rotated, which must both be multiples of 16"
    return ""
