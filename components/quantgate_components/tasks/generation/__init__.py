"""Language models. The heavy modules load only in the steps that use them."""

from pathlib import Path
from typing import Any

from quantgate_components.data.rows import Row, Split
from quantgate_components.hub.snapshot import Snapshot
from quantgate_components.plan import Plan
from quantgate_components.tasks.task import Judge, LabelScores, Task
from quantgate_runtime.errors import InputError


def is_language_model(kind: str, architecture: str) -> bool:
    if architecture.endswith(("ForCausalLM", "LMHeadModel")):
        return True
    if not architecture.endswith("ForConditionalGeneration"):
        return False
    from transformers.models.auto.modeling_auto import MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES

    return kind in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES


def _check(snapshot: Snapshot) -> None:
    from quantgate_components.quantize.gguf.converter import architectures

    config, model = snapshot.read_config("config.json"), snapshot.source.model
    named = [
        str(name) for part in (config, config.get("text_config") or {}) for name in part.get("architectures") or ()
    ]
    if not (named and is_language_model(config["model_type"], named[0])) or config.get("is_encoder_decoder"):
        raise InputError(f"{model} is not a decoder-only language model: give one that is.")
    if not architectures().intersection(named):
        raise InputError(f"llama.cpp cannot convert {model}'s architecture, {named[0]}: choose another model.")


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
    format="gguf",
    recipes=("gguf-q8_0", "gguf-q6_k", "gguf-q5_k_m", "gguf-q4_k_m", "gguf-q4_0"),
    thresholds={
        "strict": {"mean_kl": 0.01, "same_top_token": 0.93, "long_kl": 0.03},
        "balanced": {"mean_kl": 0.05, "same_top_token": 0.87, "long_kl": 0.15},
    },
    unit="Tokens",
    memory_factor=1.15,
    check=_check,
    write_reference=_write_reference,
    open_judge=_open_judge,
    score_labels=_score_labels,
)
