"""Merge a LoRA adapter into its model's weights."""

from pathlib import Path
from typing import Any

import peft
from transformers import AutoTokenizer

from quantgate_components import files
from quantgate_components.hub.selection import tokenizer_files
from quantgate_components.plan import Plan
from quantgate_components.tasks.detect import TASKS
from quantgate_components.tasks.loading import loading
from quantgate_runtime.errors import InputError


def merge(plan: Plan, base: Path, adapter: Path, out: Path) -> None:
    """A tokenizer that was saved with the adapter is the one that it was trained with, and takes the model's place."""
    assert plan.adapter
    own = tokenizer_files(plan.adapter.files)
    for name in own:
        (base / name).unlink(missing_ok=True)
        files.share(adapter / name, base / name)
    if TASKS[plan.task].embeds:
        from quantgate_components.tasks.embedding.source import EmbeddingSource

        whole: Any = EmbeddingSource(base, plan).model
        _merge_into(whole[0].model, len(whole.tokenizer), adapter, plan)
        whole.save(str(out), create_model_card=False)
        return
    from quantgate_components.tasks.generation.precision import load_as

    with loading("transformers", base, plan):
        model, tokenizer = load_as(base, "auto"), AutoTokenizer.from_pretrained(base, trust_remote_code=False)
    _merge_into(model, len(tokenizer), adapter, plan)
    model.save_pretrained(out)
    for name in {*own, *tokenizer_files(plan.snapshot.files)}:
        files.share(base / name, out / name)


def _merge_into(model: Any, tokens: int, adapter: Path, plan: Plan) -> None:
    """PEFT only warns of tensors that find no place, and the result would be the unchanged model."""
    assert plan.adapter
    if tokens > model.get_input_embeddings().num_embeddings:
        model.resize_token_embeddings(tokens, mean_resizing=False)
    try:
        config = peft.LoraConfig.from_pretrained(str(adapter))
        config.task_type, config.base_model_name_or_path = None, None
        wrapped: Any = peft.get_peft_model(model, config)
        loaded: Any = peft.set_peft_model_state_dict(wrapped, peft.load_peft_weights(str(adapter), device="cpu"))
        if strays := [*loaded.unexpected_keys, *(key for key in loaded.missing_keys if "lora_" in key)]:
            raise ValueError(f"{len(strays)} tensors do not match, such as {strays[0]}")
        wrapped.merge_and_unload(safe_merge=True)
    except Exception as error:  # Each library on the way has its own type for a bad file.
        cause = " ".join(str(error).split())[:240].replace(str(adapter), plan.adapter.source.model)
        raise InputError(
            f"{plan.adapter.source.model} does not fit {plan.source.model} ({cause}): give the model that it was "
            "trained on."
        ) from None
