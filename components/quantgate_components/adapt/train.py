"""The fine-tuning step: train an embedding model to place each text near its own passage, or its own label's texts."""

import itertools
import math
import operator
import tempfile
from pathlib import Path

import torch
from datasets import Dataset
from sentence_transformers import SentenceTransformerTrainer, SentenceTransformerTrainingArguments
from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss

from quantgate_components import files
from quantgate_components.data.rows import TRAINING, Row, Rows
from quantgate_components.plan import PLAN, Plan
from quantgate_components.tasks.embedding.source import EmbeddingSource
from quantgate_runtime import cpu
from quantgate_runtime.errors import InputError


def train(planned: Path, source: Path, out: Path) -> tuple[int, float]:
    """Return the number of pairs, and the mean loss."""
    plan, rows = files.load(Plan, planned, PLAN), files.load(Rows, planned, TRAINING).rows
    settings = plan.request.training
    if settings.gpus and not torch.cuda.is_available():
        raise InputError("Training is to use a GPU, and torch finds none: install its CUDA build, or leave --gpu out.")
    embedder = EmbeddingSource(source, plan)
    columns = _pairs(rows)
    roles = {"anchor": "query", "positive": "document", "negative": "document"} if rows[0].reply else {}
    with tempfile.TemporaryDirectory() as work:
        arguments = SentenceTransformerTrainingArguments(
            output_dir=work,
            num_train_epochs=settings.epochs,
            per_device_train_batch_size=settings.batch_size,
            learning_rate=settings.learning_rate,
            warmup_steps=0.1,
            # The rest of a batch are a pair's negatives, so none may repeat its passage.
            batch_sampler="no_duplicates",
            prompts={column: embedder.prompt_for(roles.get(column)) for column in columns},
            use_cpu=not settings.gpus,
            bf16=torch.cuda.is_bf16_supported(False) if settings.gpus else "avx512_bf16" in cpu.features(),
            dataloader_pin_memory=False,
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        model = embedder.model
        trainer = SentenceTransformerTrainer(
            model, arguments, Dataset.from_dict(columns), loss=MultipleNegativesRankingLoss(model)
        )
        loss = float(trainer.train().training_loss)
    if not math.isfinite(loss):
        raise InputError("Training diverged: give a lower --learning-rate.")
    model.save(str(out), create_model_card=False)
    return len(columns["anchor"]), loss


def _pairs(rows: list[Row]) -> dict[str, list[str]]:
    """A labelled text is paired with the next that has its label."""
    if rows[0].reply:
        negatives = {"negative": [row.negative for row in rows]} if rows[0].negative else {}
        return {"anchor": [row.text for row in rows], "positive": [row.reply for row in rows]} | negatives
    label = operator.attrgetter("label")
    groups = [[row.text for row in group] for _, group in itertools.groupby(sorted(rows, key=label), label)]
    pairs = [pair for texts in groups if len(texts) > 1 for pair in itertools.pairwise([*texts, texts[0]])]
    if len(groups) < 2 or not pairs:
        raise InputError("The training rows need two labels or more, each with several texts: add rows.")
    return {"anchor": [first for first, _ in pairs], "positive": [second for _, second in pairs]}
