"""Chat throughput over HTTP, beside llama-server and llama_cpp.server on the same GGUF file.

.venv/bin/python benchmarks/chat.py xquad.en.json path/to/llama-server
"""

import json
import random
import statistics
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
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

PYTHON_PEER = "llama_cpp.server"
# Of its separate and unified caches, the separate ones were faster on both loads with eight clients.
LLAMA_SERVER = ["-np", "8", "-c", "16384", "--no-kv-unified", "--flash-attn", "on", "--host", "127.0.0.1"]


@dataclass(frozen=True)
class Load:
    clients: int
    requests: int
    system_tokens: int = 0


LOADS = {"chat": Load(8, 16), "shared system prompt": Load(8, 16, 800), "one client": Load(1, 5)}


def main(
    xquad: Annotated[Path, typer.Argument(help="An XQuAD or SQuAD JSON file.")],
    llama_server: Annotated[Path, typer.Argument(help="Built from the installed llama-cpp-python's source.")],
    name: Annotated[str, typer.Option(help="A released GGUF model, such as `make demo-chat` leaves.")] = "smollm",
    rounds: int = 3,
    load: Annotated[list[str] | None, typer.Option(help="Run only this load. Repeatable.")] = None,
) -> None:
    work, threads = cache_folder() / "benchmarks", str(cpu.usable_cores())
    work.mkdir(exist_ok=True)
    client = Client()
    artifact = client.artifact(name)
    folder = artifact.folder
    paragraphs = read_paragraphs(xquad)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    with ExitStack() as stack:

        def start(command: list[str | Path], ready: str, log: str, **environment: str) -> harness.Server:
            return stack.enter_context(harness.serve(command, ready, work / f"{log}.log", **environment))

        ours = [Path(sys.executable).with_name("quantgate"), "serve", name, "--store", client.store]
        servers = {"quantgate": start(ours, "/v2/health/ready", "ours")}
        command = [llama_server.resolve(), "-m", folder / "model.gguf", "-t", threads, *LLAMA_SERVER]
        servers["llama-server"] = start(command, "/health", "llama-server")
        # Left to its default, a second request would cut the first one off.
        command = [sys.executable, "-m", PYTHON_PEER, "--model", folder / "model.gguf", "--host", "127.0.0.1"]
        command += ["--interrupt_requests", "false", "--verbose", "false"]
        packages = str(python_peer_packages(work))
        tuned = ["--n_threads", threads, "--n_threads_batch", threads, "--flash_attn", "true", "--logits_all", "false"]
        for label, flags in ((f"{PYTHON_PEER}, default", []), (f"{PYTHON_PEER}, tuned", tuned)):
            servers[label] = start([*command, *flags], "/v1/models", label, PYTHONPATH=packages)
        print(f"{name} as {artifact.manifest.recipe}, on {threads} cores of {cpu.model_name()}")
        for label in load or LOADS:
            # It takes one request at a time, so the other loads would tell nothing new.
            chosen = {peer: server for peer, server in servers.items() if PYTHON_PEER not in peer or label == "chat"}
            compare(label, chosen, [chats(LOADS[label], paragraphs, tokenizer) for _ in range(rounds)], name)
        for label, server in servers.items():
            print(f"  {label:<34}ready in {server.ready_seconds:4.1f} s, peak {server.peak_megabytes():,.0f} MB")


def compare(load: str, servers: dict[str, harness.Server], rounds: list[list[list[dict[str, str]]]], name: str) -> None:
    """In a round, every server gets the same chats, which none has seen."""
    rates: dict[str, list[float]] = {label: [] for label in servers}
    events = dict.fromkeys(servers, 0)
    for turn, conversations in enumerate(rounds):
        for label, server in random.Random(turn).sample(list(servers.items()), len(servers)):
            options = {"model": name, "temperature": 0, "max_tokens": 64, "stream": True}
            options |= {"repeat_penalty": 1.0} if PYTHON_PEER in label else {}
            bodies = [json.dumps(options | {"messages": messages}).encode() for messages in conversations]
            seconds, count = uvloop.run(
                harness.stream_all(f"{server.url}/v1/chat/completions", bodies, LOADS[load].clients)
            )
            rates[label].append(len(bodies) / seconds)
            events[label] += count
    print(f"\n{load}")
    for label, own in rates.items():
        ratios = [ours / theirs for ours, theirs in zip(rates["quantgate"], own, strict=True)]
        print(
            f"  {label:<34}{statistics.median(own):5.2f} requests/s, {events[label]:,} events; quantgate is "
            f"{statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})",
            flush=True,
        )


def read_paragraphs(xquad: Path) -> Iterator[tuple[str, str]]:
    paragraphs = [p for article in json.loads(xquad.read_bytes())["data"] for p in article["paragraphs"]]
    random.Random(0).shuffle(paragraphs)
    return ((paragraph["context"], paragraph["qas"][0]["question"]) for paragraph in paragraphs)


def chats(load: Load, paragraphs: Iterator[tuple[str, str]], tokenizer: Tokenizer) -> list[list[dict[str, str]]]:
    background: list[int] = []
    while len(background) < load.system_tokens:
        background += tokenizer.encode(next(paragraphs)[0] + "\n").ids
    system = [{"role": "system", "content": tokenizer.decode(background[: load.system_tokens])}] if background else []
    return [[*system, {"role": "user", "content": "\n\n".join(next(paragraphs))}] for _ in range(load.requests)]


def python_peer_packages(work: Path) -> Path:
    """What llama_cpp.server needs beyond our own environment, so that it runs the same build of llama.cpp."""
    folder = work / "llama-cpp-server"
    if not folder.exists():
        packages = ("pydantic-settings", "python-dotenv", "sse-starlette", "starlette-context<0.4")
        install = ("pip", "install", "--quiet", "--no-deps", "--python", sys.executable, "--target", folder)
        subprocess.run([find_uv_bin(), *install, *packages], check=True)
    return folder


if __name__ == "__main__":
    typer.run(main)
