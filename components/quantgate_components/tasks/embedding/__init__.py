"""Dense text embeddings. The heavy modules load only in the steps that use them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from quantgate_components.data.rows import Row, Split
from quantgate_components.hub.snapshot import Module
from quantgate_components.plan import Plan
from quantgate_components.tasks.task import Judge, LabelScores, Task
from quantgate_runtime.errors import InputError

_AFTER_POOLING = {"Dense", "Normalize", "LayerNorm", "Dropout"}


def _check_modules(modules: Sequence[Module]) -> None:
    for place, module in enumerate(modules):
        package, _, kind = module.type.rpartition(".")
        allowed = ({"Transformer"}, {"Pooling"}, _AFTER_POOLING)[min(place, 2)]
        if package.partition(".")[0] != "sentence_transformers" or kind not in allowed:
            raise InputError(
                f"The module {module.type} is not supported: give a model made of a Transformer, Pooling, "
                "and then only Dense, LayerNorm or Normalize."
            )
    if len(modules) == 1:
        raise InputError("The model has no Pooling module: give one that makes a single vector for a text.")


def _write_reference(source: Path, plan: Plan, split: Split, out: Path) -> int:
    from quantgate_components.tasks.embedding.source import EmbeddingSource

    EmbeddingSource(source, plan).write_reference(split, out)
    return len(split.selection) + len(split.confirmation)


def _open_judge(reference: Path) -> Judge:
    from quantgate_components.tasks.embedding.judge import EmbeddingJudge

    return EmbeddingJudge(reference)


async def _score_labels(model: Any, rows: list[Row]) -> LabelScores:
    from quantgate_components.tasks.embedding.labels import score_labels

    return await score_labels(model, rows)


TASK = Task(
    name="embedding",
    recipes=("onnx-int8", "onnx-int8-rotated", "onnx-int8-dynamic", "onnx-int8-per-channel"),
    other_recipes=(),
    thresholds={
        "strict": {"mean_cosine": 0.995, "close_cosine": 0.98, "close_share": 0.99, "top10_overlap": 0.90},
        "balanced": {"mean_cosine": 0.99, "close_cosine": 0.96, "close_share": 0.99, "top10_overlap": 0.85},
    },
    unit="Inputs",
    memory_factor=2,
    check=lambda snapshot: _check_modules(snapshot.modules),
    obstacle=lambda *_: "",
    write_reference=_write_reference,
    open_judge=_open_judge,
    score_labels=_score_labels,
    embeds=True,
)
