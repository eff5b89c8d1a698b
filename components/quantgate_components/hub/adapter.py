"""Find a PEFT LoRA adapter, and refuse one that was trained on another model."""

import re
from pathlib import Path

from quantgate_components.hub.origins import Origin, hash_files, outside_the_hub
from quantgate_components.hub.selection import tokenizer_files, weight_files
from quantgate_components.hub.snapshot import Module, Snapshot, locate
from quantgate_runtime.errors import InputError

CONFIG = "adapter_config.json"

_WEIGHTS = ("adapter_model.safetensors", "adapter_model.bin")
# A Hub id, or its folder in the Hub's cache. QLoRA trains on a 4-bit copy of the model that it is merged into.
_HUB_NAME = re.compile(
    r"(?:.*/models--[^/]+?--(?P<cached>[^/]+)/snapshots/\w+/?|(?:\w[\w.-]*/)?(?P<named>\w[\w.-]*?))(?:-unsloth)?(?:-bnb-4bit)?"
)


def locate_adapter(reference: str) -> Snapshot:
    return locate(reference, "", _select)


def check_adapter(adapter: Snapshot, model: Snapshot) -> None:
    """By what it says of itself. Its tensors' names and shapes are checked as it is merged."""
    config, where = adapter.read_config(CONFIG), adapter.source.model
    if config.get("peft_type") != "LORA":
        raise InputError(f"{where} is a {config.get('peft_type')} adapter: give a LoRA adapter, or the merged model.")
    base = str(config.get("base_model_name_or_path") or "")
    if _is_another(base, model):
        raise InputError(
            f"{where} is an adapter for {base}, not for {model.source.model}: give that model, or if they are the "
            f"same, correct base_model_name_or_path in {CONFIG}."
        )


def _is_another(base: str, model: Snapshot) -> bool:
    """A mirror has another owner and the same name. A folder's name says nothing, so its weights are compared."""
    ours = model.source.model
    if not outside_the_hub(ours):
        found = _HUB_NAME.fullmatch(base)
        return bool(found and (found["cached"] or found["named"]).lower() != ours.rpartition("/")[2].lower())
    if not (ours.startswith("/") and base and Path(base, "config.json").is_file()) or Path(base).samefile(ours):
        return False
    weights = [name for name in weight_files(model.files) if "/" not in name]
    if not all(Path(base, name).is_file() for name in weights):
        return False
    return hash_files(Path(base), weights) != hash_files(Path(ours), weights)


def _select(adapter: str, sizes: dict[str, int], origin: Origin) -> tuple[list[str], list[Module]]:
    weights = [name for name in _WEIGHTS if name in sizes][:1]
    if CONFIG not in sizes or not weights:
        raise InputError(f"{adapter} has no {CONFIG} with an {_WEIGHTS[0]}: give the folder that PEFT saved.")
    return [CONFIG, *weights, *tokenizer_files(name for name in sizes if "/" not in name)], []
