"""The generation task: check a request, and stream its answers from the engine."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from typing import override

from quantgate_runtime.artifact import KnownAnswer
from quantgate_runtime.errors import InputError, TooLargeError
from quantgate_runtime.generation.backend import Backend, Logits
from quantgate_runtime.generation.completion import Completion, Prepared
from quantgate_runtime.generation.engine import Engine, Job
from quantgate_runtime.generation.grammar import constrain
from quantgate_runtime.generation.options import Chat, GenerationOptions
from quantgate_runtime.generation.reply import Layout
from quantgate_runtime.generation.results import Delivery, Delta
from quantgate_runtime.generation.sampler import log_softmax
from quantgate_runtime.generation.template import ChatTemplate
from quantgate_runtime.generation.vocabulary import Vocabulary
from quantgate_runtime.known import logprob_distance
from quantgate_runtime.limits import Limits
from quantgate_runtime.settings import GenerationSettings, Tuning

type Prompt = Chat | str | list[int]

MAX_ANSWERS = 128
_TAIL_TOKENS = 12


class Generator:
    def __init__(
        self, backend: Backend, vocabulary: Vocabulary, settings: GenerationSettings, tuning: Tuning, limits: Limits
    ) -> None:
        self.settings = settings
        self.vocabulary = vocabulary
        self.template = ChatTemplate(vocabulary)
        self.engine = Engine(backend, tuning, limits)
        self._max_answers = min(MAX_ANSWERS, limits.max_inputs)
        # Two, so that one huge prompt or schema does not hold up every other request.
        self._preparing = ThreadPoolExecutor(2, "prompt")

    @property
    def kernels(self) -> str:
        return self.engine.backend.kernels

    async def prepare(self, prompts: Sequence[Prompt], options: GenerationOptions) -> list[Prepared]:
        """Raise every error that can be known before the first token."""
        answers = len(prompts) * options.n
        if not answers:
            raise InputError("The request has no prompt: send at least one.")
        if answers > self._max_answers:
            raise TooLargeError(f"The request asks for {answers:,} answers: ask for at most {self._max_answers}.")
        self._check_tokens(list(options.logit_bias), "logit_bias")
        self.engine.queue.check_room(answers)
        loop = asyncio.get_running_loop()
        return [await loop.run_in_executor(self._preparing, self._prepare, prompt, options) for prompt in prompts]

    def stream(self, prompts: list[Prepared], options: GenerationOptions, delivery: Delivery) -> AsyncGenerator[Delta]:
        each = [prompt for prompt in prompts for _ in range(options.n)]
        shared = (options, self.settings.sampling, delivery, self.vocabulary)
        return self.engine.submit([Completion(index, prompt, *shared) for index, prompt in enumerate(each)])

    async def complete(self, prompts: list[Prepared], options: GenerationOptions, delivery: Delivery) -> list[Delta]:
        """Each answer whole, in order."""
        async with aclosing(self.stream(prompts, options, delivery)) as answers:
            return sorted([answer async for answer in answers], key=lambda answer: answer.index)

    async def score(self, tokens: list[int], first: int, read: Callable[[int, Logits], None]) -> None:
        """Call `read` with a position and log-probabilities from there on, for the tokens after `first`."""
        async with aclosing(self.engine.submit([_Scoring(tokens[:-1], first, read)])) as results:
            await anext(results, None)

    async def logprobs(self, text: str) -> list[float]:
        """Of each token of a text but the first."""
        tokens, found = self.vocabulary.encode(text), list[float]()

        def read(position: int, rows: Logits) -> None:
            found.extend(float(row[token]) for row, token in zip(rows, tokens[position + 1 :], strict=False))

        await self.score(tokens, 0, read)
        return found

    async def distance_from(self, known: KnownAnswer) -> float:
        return logprob_distance(known, await self.logprobs(str(known.input)))

    def close(self) -> None:
        self._preparing.shutdown()
        self.engine.close()

    def _prepare(self, prompt: Prompt, options: GenerationOptions) -> Prepared:
        vocabulary, chat = self.vocabulary, prompt if isinstance(prompt, Chat) else None
        tokens = self._encode(prompt)
        if not tokens:
            raise InputError("The prompt is empty: send some text.")
        self._check_length(len(tokens))
        layout = self._layout(chat, tokens) if chat else Layout()
        tools, must_call = (chat.callable, chat.must_call) if chat else ([], False)
        shown = {vocabulary.markers[marker] for marker in vocabulary.marker_pattern.findall(layout.literals)}
        room = self.engine.backend.room.context - len(tokens)
        return Prepared(
            tokens=tokens,
            max_tokens=room if options.max_tokens is None else min(room, options.max_tokens),
            layout=layout,
            grammar=constrain(vocabulary, layout, options.answer_schema, tools, must_call),
            hidden=vocabulary.hidden - shown if shown else vocabulary.hidden,
            is_chat=chat is not None,
        )

    def _encode(self, prompt: Prompt) -> list[int]:
        if isinstance(prompt, list):
            self._check_tokens(prompt, "The prompt")
            return prompt
        # Tokenizing takes a second and 100 MB for each megabyte, so what cannot fit is refused first.
        size = len(prompt) if isinstance(prompt, str) else sum(len(message.content) for message in prompt.messages)
        self._check_length(size // self.vocabulary.longest_piece, "at least ")
        return self.vocabulary.encode(prompt) if isinstance(prompt, str) else self.template.encode(prompt)

    def _layout(self, chat: Chat, tokens: list[int]) -> Layout:
        """Templates open the reasoning themselves, or close it when thinking is turned off."""
        reasoning, tail = self.template.reasoning, self.vocabulary.text(tokens[-_TAIL_TOKENS:]).rstrip()
        if reasoning and not reasoning.answer and tail.endswith(reasoning.closes):
            reasoning = None
        return Layout(
            reasoning=reasoning,
            starts_reasoning=bool(reasoning and tail.endswith(reasoning.opens)),
            calls=self.template.tool_syntax() if chat.callable else None,
            tools=[tool.model_dump(exclude_none=True) for tool in chat.tools],
            many_calls=chat.many_calls,
        )

    def _check_length(self, tokens: int, bound: str = "") -> None:
        if tokens >= (context := self.engine.backend.room.context):
            raise InputError(
                f"The prompt has {bound}{tokens} tokens, and the maximum context length is {context} tokens, "
                "which must hold the answer too: shorten it."
            )

    def _check_tokens(self, tokens: list[int], where: str) -> None:
        size = len(self.vocabulary.pieces)
        if tokens and not 0 <= min(tokens) <= max(tokens) < size:
            raise InputError(f"{where} has a token id outside this model's vocabulary, 0 to {size - 1}.")


class _Scoring(Job[None]):
    def __init__(self, tokens: list[int], first: int, read: Callable[[int, Logits], None]) -> None:
        super().__init__(tokens, first)
        self._read = read

    @override
    def observe(self, position: int, rows: Logits) -> None:
        self._read(position, log_softmax(rows))

    @override
    def choose(self, logits: Logits) -> None:
        self.observe(len(self.tokens) - 1, logits[None])
