"""Embedding throughput over HTTP, beside Infinity on Optimum's stock INT8.

    .venv/bin/python benchmarks/embeddings.py xquad.en.json

Infinity runs with several settings, and its best on each load is the one that counts.
"""

import itertools
import json
import os
import random
import statistics
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer
import uvloop
from tokenizers import Tokenizer
from uv import find_uv_bin

import harness
from quantgate_components.files import cache_folder
from quantgate_pipelines import Client
from quantgate_runtime import cpu
from quantgate_runtime.artifact import Artifact

PEER = "infinity-emb[server,optimum,torch,logging]==0.0.78"
PEER_SETTINGS = {
    "default": [],
    "batch 8": ["--batch-size", "8"],
    "batch 2": ["--batch-size", "2"],
    "no optimizer": ["--onnx-disable-optimize"],
    "no optimizer, batch 8": ["--onnx-disable-optimize", "--batch-size", "8"],
}
# name: clients, texts in a request, kind of text
LOADS = {
    "1 client": (1, 1, "questions"),
    "16 clients": (16, 1, "questions"),
    "4 x 32 sentences": (4, 32, "questions"),
    "4 x 16 passages": (4, 16, "passages"),
}


def main(
    xquad: Annotated[Path, typer.Argument(help="An XQuAD or SQuAD JSON file.")],
    model: str = "sentence-transformers/all-MiniLM-L6-v2",
    rounds: int = 7,
    seconds: float = 1.5,
) -> None:
    work = cache_folder() / "benchmarks"
    client = Client(work / "store")
    outcome = client.run(model).wait()
    texts = read_texts(xquad, client.artifact(outcome.name))
    infinity, peer_model = prepare_peer(work, model, outcome.name)
    with ExitStack() as stack:
        ours = [Path(sys.executable).with_name("quantgate"), "serve", outcome.name, "--store", client.store]
        servers = {"quantgate": stack.enter_context(harness.serve(ours, "/v2/health/ready", work / "ours.log"))}
        for number, (label, flags) in enumerate(PEER_SETTINGS.items()):
            command = [
                *(infinity, "v2", "--model-id", ".", "--served-model-name", outcome.name, "--engine", "optimum"),
                *("--pooling-method", "mean", "--no-bettertransformer", "--device", "cpu", "--url-prefix", "/v1"),
                *("--host", "127.0.0.1", "--log-level", "warning", *flags),
            ]
            log = peer_model / f"{number}.log"
            running = harness.serve(command, "/health", log, HF_HOME=str(peer_model.with_suffix(".cache")))
            servers[f"Infinity, {label}"] = stack.enter_context(running)
        print(f"{model} as {outcome.recipe}, on {cpu.usable_cores()} cores of {cpu.model_name()}")
        ratios = [compare(load, servers, texts, outcome.name, rounds, seconds) for load in LOADS]
        default, best = (statistics.geometric_mean(column) for column in zip(*ratios, strict=True))
        print(f"\nGeometric mean: {default:.2f}x Infinity's default, {best:.2f}x its best")
        for label, server in servers.items():
            print(f"  {label:<34}ready in {server.ready_seconds:4.1f} s, peak {server.peak_megabytes():,.0f} MB")


def compare(
    load: str, servers: dict[str, harness.Server], texts: dict[str, list[str]], name: str, rounds: int, seconds: float
) -> tuple[float, float]:
    clients, size, kind = LOADS[load]
    requests = [batch for batch in itertools.batched(texts[kind], size, strict=False) if len(batch) == size]
    bodies = [json.dumps({"model": name, "input": batch, "encoding_format": "base64"}).encode() for batch in requests]
    rates: dict[str, list[float]] = {label: [] for label in servers}
    for turn in range(rounds + 1):
        for label, server in random.Random(turn).sample(list(servers.items()), len(servers)):
            run = harness.requests_per_second(f"{server.url}/v1/embeddings", bodies, clients, seconds if turn else 0.5)
            rate = size * uvloop.run(run)
            if turn:  # The first only warms up.
                rates[label].append(rate)
    medians = {label: statistics.median(values) for label, values in rates.items()}
    default = medians["quantgate"] / medians["Infinity, default"]
    best = medians["quantgate"] / max(rate for label, rate in medians.items() if label != "quantgate")
    print(f"\n{load}: {default:.2f}x Infinity's default, {best:.2f}x its best")
    for label, values in rates.items():
        print(f"  {label:<34}{medians[label]:7,.0f} texts/s ({min(values):,.0f} to {max(values):,.0f})")
    return default, best


def read_texts(xquad: Path, artifact: Artifact) -> dict[str, list[str]]:
    """Passages past the model's limit are left out: Infinity cuts them later, and would do more work."""
    paragraphs = [p for article in json.loads(xquad.read_bytes())["data"] for p in article["paragraphs"]]
    tokenizer = Tokenizer.from_file(str(artifact.folder / "tokenizer.json"))
    limit = artifact.manifest.settings.task.text.max_tokens
    texts = {
        "questions": [qa["question"] for paragraph in paragraphs for qa in paragraph["qas"]],
        "passages": [p["context"] for p in paragraphs if len(tokenizer.encode(p["context"])) <= limit],
    }
    return {kind: random.Random(0).sample(group, len(group)) for kind, group in texts.items()}


def prepare_peer(work: Path, model: str, name: str) -> tuple[Path, Path]:
    """Install Infinity, and make its model the way its users do: Optimum's export and stock recipe."""
    tools, exported, folder = work / "infinity/bin", work / f"{name}-fp32", work / f"{name}-int8"

    def run(*command: str | Path) -> None:
        subprocess.run(command, check=True, env=os.environ | harness.NO_TELEMETRY, stdout=sys.stderr)

    if not (tools / "infinity_emb").exists():
        run(find_uv_bin(), "venv", "--quiet", "--clear", "--no-project", "--python", "3.11", tools.parent)
        run(find_uv_bin(), "pip", "install", "--quiet", "--compile-bytecode", "--python", tools / "python", PEER)
    if not folder.exists():
        task = ("--library-name", "transformers", "--task", "feature-extraction")
        run(tools / "optimum-cli", "export", "onnx", "--model", model, *task, exported)
        run(tools / "optimum-cli", "onnxruntime", "quantize", "--avx512_vnni", "--onnx_model", exported, "-o", folder)
    return tools / "infinity_emb", folder


if __name__ == "__main__":
    typer.run(main)
