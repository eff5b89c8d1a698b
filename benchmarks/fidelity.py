"""A released language model's KL divergence from its source, beside a Q8_0 file's, at two lengths of context.

.venv/bin/python benchmarks/fidelity.py wiki.test.raw model-q8_0.gguf --name smollm
"""

import asyncio
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import torch
import typer

from quantgate_components.hub.snapshot import locate
from quantgate_components.tasks.generation.judge import compare_case
from quantgate_components.tasks.generation.precision import load_in_fp32
from quantgate_components.tasks.generation.reference import Case
from quantgate_components.tasks.generation.source import predict
from quantgate_components.tasks.products import OneDnnProducts
from quantgate_pipelines import Client
from quantgate_runtime import models
from quantgate_runtime.generation.vocabulary import Vocabulary
from quantgate_runtime.limits import Limits

SHORT, LONG, LONG_SCORED = 256, 4096, 512


def main(text: Path, gguf: Path, name: str = "smollm", chunks: int = 6) -> None:
    artifact = Client().artifact(name)
    manifest, limits = artifact.manifest, Limits(slots=1, context=LONG)
    tokens = Vocabulary.load(artifact.folder, manifest.settings.task).encode(text.read_text(encoding="utf-8")[:200_000])
    # Settings were chosen on the start of the text, so these come from further on.
    tokens = tokens[4 * LONG :]
    spans = {
        f"{SHORT} tokens": [(LONG + 8 * SHORT * number, SHORT, 0) for number in range(chunks)],
        f"the last {LONG_SCORED} of {LONG} tokens": [(0, LONG, LONG - 1 - LONG_SCORED)],
    }
    cases = {
        label: [
            Case(text="", kind="", question=None, tokens=tokens[at:][:size], first=first) for at, size, first in own
        ]
        for label, own in spans.items()
    }
    with tempfile.TemporaryDirectory() as source, torch.inference_mode(), OneDnnProducts():
        locate(manifest.source.model, manifest.source.revision).download(Path(source))
        original = load_in_fp32(Path(source), whole=True)
        expected = {label: [predict(original, [case]) for case in own] for label, own in cases.items()}
        del original

    def divergences(model: models.Model) -> dict[str, float]:
        def of(case: Case, arrays: dict[str, np.ndarray]) -> np.ndarray:
            return asyncio.run(compare_case(model, case, arrays["tokens"], arrays["top"])).kl

        with closing(model):
            return {
                label: np.concatenate([*map(of, own, expected[label], strict=True)]).mean()
                for label, own in cases.items()
            }

    ours = divergences(models.load(artifact.folder, manifest.settings, manifest.tuning, limits))
    theirs = divergences(models.load_ungated(gguf, limits))
    for label, value in ours.items():
        print(f"{label}: {manifest.recipe} {value:.5f}, {gguf.name} {theirs[label]:.5f} ({value / theirs[label]:.2f}x)")


if __name__ == "__main__":
    typer.run(main)
