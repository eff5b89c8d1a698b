"""Load a language model so that it computes in FP32, whatever type it is stored in."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForImageTextToText

from quantgate_runtime.errors import InputError


def load_in_fp32(folder: Path, *, whole: bool) -> Any:
    """Unless `whole`, the layers stay as they are stored, and each is upcast only while it runs."""
    model = load_as(folder, torch.float32 if whole else "auto")
    if not whole:
        _upcast_as_needed(model)
    return model


def load_as(folder: Path, dtype: torch.dtype | str) -> Any:
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    multimodal = config.architectures[0].endswith("ForConditionalGeneration")
    # With no type in the config, "auto" takes the one that the weights really have.
    config.dtype = None
    kind: Any = AutoModelForImageTextToText if multimodal else AutoModelForCausalLM
    model, loaded = kind.from_pretrained(
        folder,
        config=config,
        dtype=dtype,
        trust_remote_code=False,
        local_files_only=True,
        output_loading_info=True,
    )
    if missing := sorted(loaded["missing_keys"]):
        raise InputError(f"The model's weights lack {missing[0]} and {len(missing) - 1} more: save it again.")
    return model.eval().requires_grad_(False)


def _upcast_as_needed(module: torch.nn.Module) -> None:
    if isinstance(module, torch.nn.ModuleList):
        for layer in module:
            _upcast_while_running(layer)
        return
    for tensor in (*module.parameters(recurse=False), *module.buffers(recurse=False)):
        if tensor.is_floating_point():
            tensor.data = tensor.data.float()
    for child in module.children():
        _upcast_as_needed(child)


def _upcast_while_running(layer: torch.nn.Module) -> None:
    stored = [(tensor, tensor.data) for tensor in (*layer.parameters(), *layer.buffers()) if tensor.is_floating_point()]

    def upcast(*_: object) -> None:
        for tensor, data in stored:
            tensor.data = data.float()

    def restore(*_: object) -> None:
        for tensor, data in stored:
            tensor.data = data

    layer.register_forward_pre_hook(upcast)
    layer.register_forward_hook(restore)
