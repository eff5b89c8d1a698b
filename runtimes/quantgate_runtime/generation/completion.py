"""One answer in progress: sample each token, turn it into text, and decide when to stop."""

import codecs
from dataclasses import dataclass
from typing import override

import numpy as np
from llguidance import LLMatcher

from quantgate_runtime.errors import InputError
from quantgate_runtime.generation.backend import Logits
from quantgate_runtime.generation.engine import Job
from quantgate_runtime.generation.lookup import Lookup
from quantgate_runtime.generation.options import GenerationOptions
from quantgate_runtime.generation.reply import Layout, Reply
from quantgate_runtime.generation.results import Delivery, Delta, Finish, Logprob
from quantgate_runtime.generation.sampler import Sampler, log_softmax
from quantgate_runtime.generation.vocabulary import Vocabulary
from quantgate_runtime.settings import Sampling


@dataclass(frozen=True)
class Prepared:
    """A prompt that has been checked, and all that its answers share."""

    tokens: list[int]
    max_tokens: int
    layout: Layout
    grammar: LLMatcher | None
    hidden: frozenset[int]
    is_chat: bool


class Completion(Job[Delta]):
    def __init__(
        self,
        index: int,
        prompt: Prepared,
        options: GenerationOptions,
        defaults: Sampling,
        delivery: Delivery,
        vocabulary: Vocabulary,
    ) -> None:
        super().__init__(prompt.tokens.copy(), 0 if delivery.prompt_logprobs else len(prompt.tokens) - 1)
        self.lookup = Lookup() if prompt.max_tokens > 1 else None
        self._prompt, self._delivery, self._vocabulary = prompt, delivery, vocabulary
        self._ends = frozenset() if options.ignore_eos and not prompt.grammar else vocabulary.ends
        self._sampler = Sampler(options, defaults, prompt.tokens, index % options.n)
        self._grammar = prompt.grammar.deep_copy() if prompt.grammar else None
        self._reply = Reply(prompt.layout, options.stop)
        # It holds the bytes of a character until the token that ends it.
        self._utf8 = codecs.getincrementaldecoder("utf-8")("replace")
        self._drop_space = prompt.is_chat and vocabulary.adds_space
        self._delta = Delta(index)

    @override
    def observe(self, position: int, rows: Logits) -> None:
        for token, row in zip(self.tokens[position + 1 :], log_softmax(rows), strict=False):
            self._record(token, row)

    @override
    def choose(self, logits: Logits) -> int | None:
        if not self._prompt.max_tokens:
            return self._finish("length", 0)
        logprobs = None if self._delivery.top_logprobs is None else log_softmax(logits)
        token = self._sample(logits)
        if token in self._ends:
            return self._finish("stop", self.chosen)
        if logprobs is not None:
            self._record(token, logprobs)
        self._write(token)
        if self._reply.stopped or (self._grammar and self._grammar.is_stopped()):
            return self._finish("stop", self.chosen)
        if self.chosen >= self._prompt.max_tokens:
            return self._finish("length", self.chosen)
        if self._delivery.streamed and (self._reply.content or self._reply.reasoning):
            self._flush()
        return token

    def _sample(self, logits: Logits) -> int:
        # A model's last rows can be padding, with no token behind them.
        logits = logits[: len(self._vocabulary.pieces)]
        if not self._grammar:
            return self._sampler.choose(logits, None)
        allowed = np.frombuffer(self._grammar.compute_logit_bias(), np.uint8)[: len(logits)] != 0
        token = self._sampler.choose(logits, allowed)
        if not self._grammar.consume_token(token):
            problem = self._grammar.get_error().partition("\n")[0][:200]
            raise InputError(f"The JSON Schema could not be followed ({problem}): simplify it.")
        return token

    def _write(self, token: int) -> None:
        if token not in self._prompt.hidden and (text := self._utf8.decode(self._vocabulary.pieces[token])):
            self._reply.feed(text.removeprefix(" ") if self._drop_space else text)
            self._drop_space = False

    def _record(self, token: int, logprobs: Logits) -> None:
        known, count = logprobs[: len(self._vocabulary.pieces)], self._delivery.top_logprobs
        best = np.argpartition(known, -count)[-count:].tolist() if count else []
        top = sorted(((other, float(known[other])) for other in best), key=lambda entry: -entry[1])
        self._delta.logprobs.append(Logprob(token, float(logprobs[token]), top))

    def _finish(self, reason: Finish, generated: int) -> int | None:
        delta = self._delta
        delta.calls = self._reply.finish(complete=reason == "stop")
        delta.finish = "tool_calls" if delta.calls else reason
        delta.generated, delta.cached = generated, self.reused or 0
        self._flush()
        return None

    def _flush(self) -> None:
        delta, self._delta = self._delta, Delta(self._delta.index)
        delta.reasoning, delta.content = self._reply.take()
        self.send(delta)
