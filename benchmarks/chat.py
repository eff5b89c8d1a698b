"""Chat throughput over HTTP, beside llama-server at Q8_0 and other peers.

.venv/bin/python benchmarks/chat.py xquad.en.json path/to/llama-server --gguf model-q8_0.gguf --openvino
"""

import itertools
import json
import os
import random
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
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
OPENVINO = {"batch_tokens": 512}
MAIN_PEERS = ("quantgate", "llama-server")
TUNED_ON = 8
"""The first articles were used to choose settings, and are left out."""

type Chats = list[list[dict[str, str]]]
type Engine = Callable[[Chats, int], harness.Streamed]


@dataclass(frozen=True)
class Load:
    clients: int
    requests: int
    system_tokens: int = 0


LOADS = {"chat": Load(8, 16), "shared system prompt": Load(8, 16, 800), "one client": Load(1, 5)}


def main(
    xquad: Annotated[Path, typer.Argument(help="An XQuAD or SQuAD JSON file.")],
    llama_server: Annotated[Path, typer.Argument(help="Built from the installed llama-cpp-python's source.")],
    name: Annotated[str, typer.Option(help="A released language model, such as `make demo-chat` leaves.")] = "smollm",
    gguf: Annotated[Path | None, typer.Option(help="Its Q8_0 file for llama-server, unless it is one.")] = None,
    openvino: Annotated[bool, typer.Option(help="Export its source to OpenVINO's INT8, and run that too.")] = False,
    python_peer: Annotated[bool, typer.Option(help="Run llama_cpp.server too.")] = False,
    rounds: int = 3,
    load: Annotated[list[str] | None, typer.Option(help="Run only this load. Repeatable.")] = None,
) -> None:
    work, threads = cache_folder() / "benchmarks", str(cpu.usable_cores())
    work.mkdir(exist_ok=True)
    client = Client()
    artifact = client.artifact(name)
    gguf = (gguf or artifact.folder / "model.gguf").resolve()
    paragraphs = read_paragraphs(xquad)
    tokenizer = Tokenizer.from_file(str(artifact.folder / "tokenizer.json"))
    with ExitStack() as stack:

        def start(command: list[str | Path], ready: str, log: str, **environment: str) -> harness.Server:
            return stack.enter_context(harness.serve(command, ready, work / f"{log}.log", **environment))

        ours = [Path(sys.executable).with_name("quantgate"), "serve", name, "--store", client.store]
        servers = {"quantgate": start(ours, "/v2/health/ready", "ours")}
        command = [llama_server.resolve(), "-m", gguf, "-t", threads, *LLAMA_SERVER]
        servers["llama-server"] = start(command, "/health", "llama-server")
        if python_peer:
            # Left to its default, a second request would cut the first one off.
            command = [sys.executable, "-m", PYTHON_PEER, "--model", gguf, "--host", "127.0.0.1"]
            command += ["--interrupt_requests", "false", "--verbose", "false"]
            packages = str(python_peer_packages(work))
            tuned = [
                "--n_threads",
                threads,
                "--n_threads_batch",
                threads,
                "--flash_attn",
                "true",
                "--logits_all",
                "false",
            ]
            for label, flags in ((f"{PYTHON_PEER}, default", []), (f"{PYTHON_PEER}, tuned", tuned)):
                servers[label] = start([*command, *flags], "/v1/models", label, PYTHONPATH=packages)
        engines: dict[str, Engine] = {
            label: partial(over_http, label, server, name) for label, server in servers.items()
        }
        if openvino:
            engines["OpenVINO GenAI"] = stack.enter_context(start_openvino(work, artifact.manifest.source.model))
        print(f"{name} as {artifact.manifest.recipe}, on {threads} cores of {cpu.model_name()}, {cpu.kernel_class()}")
        for engine in engines.values():
            engine([[{"role": "user", "content": "Say hello in three words."}]], 1)
        for label in load or LOADS:
            chosen = {peer: each for peer, each in engines.items() if label == "chat" or peer in MAIN_PEERS}
            compare(label, chosen, [chats(LOADS[label], paragraphs, tokenizer) for _ in range(rounds)])
        for label, server in servers.items():
            print(f"  {label:<28}ready in {server.ready_seconds:4.1f} s, peak {server.peak_megabytes():,.0f} MB")


def over_http(label: str, server: harness.Server, name: str, conversations: Chats, clients: int) -> harness.Streamed:
    options = {"model": name, "temperature": 0, "max_tokens": 64, "stream": True}
    options |= {"repeat_penalty": 1.0} if PYTHON_PEER in label else {}
    bodies = [json.dumps(options | {"messages": messages}).encode() for messages in conversations]
    return uvloop.run(harness.stream_all(f"{server.url}/v1/chat/completions", bodies, clients))


def compare(load: str, engines: dict[str, Engine], rounds: list[Chats]) -> None:
    """In a round, every engine gets the same chats, which none has seen."""
    results: dict[str, list[harness.Streamed]] = {label: [] for label in engines}
    for turn, conversations in enumerate(rounds):
        for label, engine in random.Random(turn).sample(list(engines.items()), len(engines)):
            results[label].append(engine(conversations, LOADS[load].clients))
    figures = {"requests/s": lambda each: LOADS[load].requests / each.seconds}
    if LOADS[load].clients == 1:
        figures |= {"s to the first token": attrgetter("first_token_seconds"), "tokens/s": attrgetter("decode_rate")}
    print(f"\n{load}")
    for (unit, figure), (label, own) in itertools.product(figures.items(), results.items()):
        ratios = [figure(ours) / figure(theirs) for ours, theirs in zip(results["quantgate"], own, strict=True)]
        print(
            f"  {label:<28}{statistics.median(map(figure, own)):7.3f} {unit}, {sum(r.tokens for r in own):,} tokens; "
            f"quantgate has {statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})",
            flush=True,
        )


@contextmanager
def start_openvino(work: Path, model: str) -> Iterator[Engine]:
    home, exported = work / "openvino", work / f"openvino-{model.rpartition('/')[2]}"
    # OpenVINO's tools send no telemetry where CI is set.
    quiet = os.environ | harness.NO_TELEMETRY | {"CI": "true"}
    if not home.exists():
        subprocess.run([find_uv_bin(), "venv", "--quiet", "--python", sys.executable, home], check=True)
        packages = ("openvino-genai", "optimum-intel[openvino]")
        subprocess.run([find_uv_bin(), "pip", "install", "--quiet", "--python", home, *packages], check=True)
    if not exported.exists():
        export = [home / "bin/optimum-cli", "export", "openvino", "--model", model, "--weight-format=int8", exported]
        subprocess.run(export, env=quiet, check=True)
    command = [home / "bin/python", Path(__file__).with_name("openvino_peer.py"), exported, json.dumps(OPENVINO)]
    with subprocess.Popen(command, env=quiet, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:
        peer.stdout.readline()

        def run(conversations: Chats, clients: int) -> harness.Streamed:
            print(json.dumps([clients, conversations]), file=peer.stdin, flush=True)
            return harness.Streamed(*json.loads(peer.stdout.readline()))

        yield run


def read_paragraphs(xquad: Path) -> Iterator[tuple[str, str]]:
    paragraphs = [p for article in json.loads(xquad.read_bytes())["data"][TUNED_ON:] for p in article["paragraphs"]]
    random.Random(0).shuffle(paragraphs)
    return ((paragraph["context"], paragraph["qas"][0]["question"]) for paragraph in paragraphs)


def chats(load: Load, paragraphs: Iterator[tuple[str, str]], tokenizer: Tokenizer) -> Chats:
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
