"""The whole text layer and HTTP server, over a backend that writes what a test tells it to."""

import asyncio
import socket
import tempfile
import threading
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace

import openai
import uvicorn
from openai.lib.streaming.chat import ChatCompletionStreamState

from quantgate_components.quantize.gguf.converter import converter_folder
from quantgate_runtime.api.app import create_app
from quantgate_runtime.api.dataplane import ServiceDataPlane
from quantgate_runtime.api.metrics import Metrics
from quantgate_runtime.api.service import Card, Service
from quantgate_runtime.generation.generator import Generator
from quantgate_runtime.generation.vocabulary import Vocabulary
from quantgate_runtime.limits import Limits
from quantgate_runtime.settings import GenerationSettings, Sampling
from support import tiny
from support.backends import FakeBackend

END, OTHER_END = 2, 1


def family_template(name):
    """A real model's chat template, from the collection that comes with llama.cpp's converter."""
    return (converter_folder() / f"models/templates/{name}.jinja").read_text()


def generator(template=tiny.CHAT_TEMPLATE, control=(), limits=None, **room):
    tokenizer = tiny.trained_tokenizer()
    tokenizer.add_special_tokens(list(control))
    settings = GenerationSettings(
        context=room.setdefault("context", 4096),
        end_tokens=[END, OTHER_END],
        special_tokens={"bos_token": "<s>", "eos_token": "</s>"},
        chat_templates={"default": template} if template else {},
        sampling=Sampling(temperature=0),
    )
    with tempfile.TemporaryDirectory() as folder:
        tokenizer.save(f"{folder}/tokenizer.json")
        vocabulary = Vocabulary.load(Path(folder), settings)
    backend = FakeBackend(width=tokenizer.get_vocab_size(), **room)
    return Generator(backend, vocabulary, settings, {}, limits or Limits())


def script(model, text, end=END):
    """Have the next prompt be answered with this text. Under a grammar, it is followed while it is allowed."""
    tokens = model.vocabulary.tokenizer.encode(text, add_special_tokens=False) if isinstance(text, str) else text
    prompt = []

    def predict(held):
        prompt[:] = prompt or held
        return [*tokens, end][min(len(held) - len(prompt), len(tokens))]

    model.engine.backend.predict = predict
    return prompt


@contextmanager
def served(model):
    service = Service("scripted", Card("scripted"), Limits(), model)
    app = create_app(service, ServiceDataPlane(service), Metrics(service))
    server = uvicorn.Server(uvicorn.Config(app, http="httptools", lifespan="off", log_level="error"))
    with closing(model), socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=lambda: asyncio.run(server.serve([listener])))
        thread.start()
        port = listener.getsockname()[1]
        try:
            with openai.OpenAI(base_url=f"http://127.0.0.1:{port}/v1", api_key="unused", max_retries=0) as client:
                yield SimpleNamespace(model=model, backend=model.engine.backend, client=client, port=port)
        finally:
            model.engine.backend.gate.release(1 << 20)
            server.should_exit = True
            thread.join()


def chat(client, text="Hello", *, model="scripted", **options):
    """Ask once, and return the choice as it came whole. `stream=True` has the client assemble it instead."""
    request = {"model": model, "messages": options.pop("messages", [{"role": "user", "content": text}])} | options
    if not request.pop("stream", False):
        return client.chat.completions.create(**request).choices[0]
    state = ChatCompletionStreamState()
    for chunk in client.chat.completions.create(**request, stream=True):
        state.handle_chunk(chunk)
    return state.current_completion_snapshot.choices[0]
