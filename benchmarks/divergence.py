"""The gate's KL divergence beside llama-perplexity's, on the same tokens.

    .venv/bin/python benchmarks/divergence.py wiki.test.raw path/to/llama-perplexity

The gate compares with the source in FP32, on its likeliest tokens. llama-perplexity compares with
the 16-bit GGUF, on all of them.
"""

import asyncio
import re
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import torch
import typer
from transformers import AutoTokenizer

from quantgate_components.hub.snapshot import locate
from quantgate_components.quantize.gguf import converter, weights
from quantgate_components.tasks.generation.judge import compare_case
from quantgate_components.tasks.generation.precision import load_in_fp32
from quantgate_components.tasks.generation.reference import Case
from quantgate_components.tasks.generation.source import predict
from quantgate_runtime import cpu, models
from quantgate_runtime.limits import Limits

CHUNK = 512


def main(
    text: Path, llama_perplexity: Path, model: str = "HuggingFaceTB/SmolLM2-135M-Instruct", chunks: int = 4
) -> None:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        source, sample, base = work / "source", work / "sample.txt", work / "base.logits"
        locate(model, "").download(source)
        converter.convert(source, "model", work / "model/model.gguf")
        sample.write_text(text.read_text(encoding="utf-8")[: 8 * CHUNK * chunks], encoding="utf-8")
        tokens = AutoTokenizer.from_pretrained(source).encode(sample.read_text(encoding="utf-8"), verbose=False)
        # llama-perplexity scores the second half of each chunk.
        cases = [
            Case(text="", kind="", question=None, tokens=tokens[start:][:CHUNK], first=CHUNK // 2)
            for start in range(0, chunks * CHUNK, CHUNK)
        ]
        original = load_in_fp32(source, whole=True)
        with torch.inference_mode():
            expected = [predict(original, [case]) for case in cases]

        def peer(file: Path, *options: str) -> str:
            command = [llama_perplexity, "-m", file, "-f", sample, "-c", str(CHUNK), "--chunks", str(chunks)]
            command += ["-t", str(cpu.usable_cores()), "--kl-divergence-base", base, *options]
            return subprocess.run(
                command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=True
            ).stdout

        peer(work / "model/model.gguf")
        for kind in ("Q8_0", "Q4_0"):
            weights.quantize(work, work, kind, weighted=False)
            with closing(models.load_ungated(work / "model.gguf", Limits(slots=1, context=CHUNK))) as served:
                found = [
                    asyncio.run(compare_case(served, case, arrays["tokens"], arrays["top"]))
                    for case, arrays in zip(cases, expected, strict=True)
                ]
            ours = np.concatenate([each.kl for each in found]).mean()
            [theirs] = map(float, re.findall(r"Mean\s+KLD:\s+([\d.]+)", peer(work / "model.gguf", "--kl-divergence")))
            print(f"{kind}: the gate {ours:.5f}, llama-perplexity {theirs:.5f} ({ours / theirs - 1:+.1%})")


if __name__ == "__main__":
    typer.run(main)
