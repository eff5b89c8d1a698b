"""Start servers on loopback, and load them in turns."""

import asyncio
import itertools
import os
import re
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import psutil

NO_TELEMETRY = {"DO_NOT_TRACK": "1", "ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
_TEXT = re.compile(rb'"content": ?"[^"]')


@dataclass(frozen=True)
class Server:
    url: str
    process: psutil.Process
    ready_seconds: float

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


@contextmanager
def serve(command: Sequence[str | Path], ready_path: str, log: Path, **environment: str) -> Iterator[Server]:
    """Run `command --port N` in the log's folder, and wait until it is ready."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, began = f"http://127.0.0.1:{port}", time.perf_counter()
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, "--port", str(port)],
            cwd=log.parent,
            env=os.environ | NO_TELEMETRY | environment,
            stdout=output,
            stderr=output,
        )
    try:
        while not _answers(url + ready_path):
            if process.poll() is not None:
                raise SystemExit(f"{command[0]} stopped: see {log}")
            time.sleep(0.02)
        yield Server(url, psutil.Process(process.pid), time.perf_counter() - began)
    finally:
        process.kill()
        process.wait()


def _answers(url: str) -> bool:
    try:
        urllib.request.urlopen(url, timeout=5).close()
    except OSError:
        return False
    return True


async def requests_per_second(url: str, bodies: Sequence[bytes], clients: int, seconds: float) -> float:
    """A closed loop. The time runs until the last answer, so that no accepted work is free.

    It shares the server's cores, so it speaks HTTP itself: a client library takes a tenth of them.
    """
    target = urlsplit(url)
    head = f"POST {target.path} HTTP/1.1\r\nhost: {target.netloc}\r\ncontent-type: application/json\r\n"
    upcoming = itertools.cycle([f"{head}content-length: {len(b)}\r\n\r\n".encode() + b for b in bodies])

    async def client() -> int:
        reader, writer = await asyncio.open_connection(target.hostname, target.port)
        answered = 0
        while time.perf_counter() < began + seconds:
            writer.write(next(upcoming))
            headers = await reader.readuntil(b"\r\n\r\n")
            length = re.search(rb"content-length: (\d+)", headers, re.IGNORECASE)
            if not (headers.startswith(b"HTTP/1.1 200") and length):
                raise SystemExit(f"{url} answered {headers.decode()}")
            await reader.readexactly(int(length[1]))
            answered += 1
        writer.close()
        return answered

    began = time.perf_counter()
    return sum(await asyncio.gather(*(client() for _ in range(clients)))) / (time.perf_counter() - began)


@dataclass(frozen=True)
class Streamed:
    seconds: float
    tokens: int
    first_token_seconds: float = 0
    """The mean over requests."""
    decode_rate: float = 0
    """Tokens a second after the first, within one answer."""


async def stream_all(url: str, bodies: Sequence[bytes], clients: int) -> Streamed:
    """Read every stream to its end. Each event with text counts as a token."""
    target = urlsplit(url)
    head = f"POST {target.path} HTTP/1.1\r\nhost: {target.netloc}\r\ncontent-type: application/json\r\n"
    upcoming, answers = iter(bodies), list[tuple[float, float, int]]()

    async def client() -> None:
        for body in upcoming:
            sent, answer = time.perf_counter(), b""
            reader, writer = await asyncio.open_connection(target.hostname, target.port)
            writer.write(f"{head}connection: close\r\ncontent-length: {len(body)}\r\n\r\n".encode() + body)
            while not _TEXT.search(answer) and (more := await reader.read(1 << 16)):
                answer += more
            first = time.perf_counter()
            answer += await reader.read()
            writer.close()
            if b"data: [DONE]" not in answer or b'"error"' in answer:
                raise SystemExit(f"{url} answered {answer[:500]!r}")
            answers.append((first - sent, time.perf_counter() - first, len(_TEXT.findall(answer))))

    began = time.perf_counter()
    await asyncio.gather(*(client() for _ in range(clients)))
    waited, decoding, tokens = map(sum, zip(*answers, strict=True))
    return Streamed(time.perf_counter() - began, tokens, waited / len(answers), (tokens - len(answers)) / decoding)
