"""Language models. The heavy modules load only in the steps that use them."""

from pathlib import Path
from typing import Any

from quantgate_components.data.rows import Row, Split
from quantgate_components.hub.snapshot import Snapshot
from quantgate_components.plan import Plan
from quantgate_components.tasks.task import Judge, LabelScores, Task
from quantgate_runtime.errors import InputError
from quantgate_runtime.settings import FormatName


def is_language_model(kind: str, architecture: str) -> bool:
    if architecture.endswith(("ForCausalLM", "LMHeadModel")):
        return True
    if not architecture.endswith("ForConditionalGeneration"):
        return False
    from transformers.models.auto.modeling_auto import MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES

    return kind in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES


def _architectures(config: dict[str, Any]) -> list[str]:
    return [str(name) for part in (config, config.get("text_config") or {}) for name in part.get("architectures") or ()]


def _check(snapshot: Snapshot) -> None:
    named = _architectures(config := snapshot.read_config("config.json"))
    if not (named and is_language_model(config["model_type"], named[0])) or config.get("is_encoder_decoder"):
        raise InputError(f"{snapshot.source.model} is not a decoder-only language model: give one that is.")


def _obstacle(snapshot: Snapshot, name: FormatName) -> str:
    from quantgate_components.quantize.gguf.converter import architectures
    from quantgate_components.quantize.onnx.decoder_support import unsupported

    named = _architectures(config := snapshot.read_config("config.json"))
    if name == "onnx":
        return (lacking := unsupported(config)) and f"the ONNX graph does not implement {lacking}"
    return "" if architectures().intersection(named) else f"llama.cpp cannot convert the architecture {named[0]}"


def _write_reference(source: Path, plan: Plan, split: Split, out: Path) -> int:
    from quantgate_components.tasks.generation.source import write_reference

    return write_reference(source, plan, split, out)


def _open_judge(reference: Path) -> Judge:
    from quantgate_components.tasks.generation.judge import GenerationJudge

    return GenerationJudge(reference)


async def _score_labels(model: Any, rows: list[Row]) -> LabelScores:
    from quantgate_components.tasks.generation.labels import score_labels

    return await score_labels(model, rows)


TASK = Task(
    name="generation",
    recipes=("onnx-int8", "gguf-q8_0", "gguf-q6_k", "gguf-q5_k_m", "gguf-q4_k_m", "gguf-q4_0"),
    other_recipes=("onnx-int8-rotated", "gguf-q4_k_s", "gguf-iq4_xs", "gguf-iq4_nl"),
    thresholds={
        "strict": {"mean_kl": 0.01, "same_top_token": 0.93, "long_kl": 0.03},
        "balanced": {"mean_kl": 0.05, "same_top_token": 0.87, "long_kl": 0.15},
    },
    unit="Tokens",
    memory_factor=1.15,
    check=_check,
    obstacle=_obstacle,
    write_reference=_write_reference,
    open_judge=_open_judge,
    score_labels=_score_labels,
)
