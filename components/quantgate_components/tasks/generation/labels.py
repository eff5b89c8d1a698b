"""Score a language model on how likely it finds the user's own replies."""

import asyncio
import math

from quantgate_components.data.rows import Row
from quantgate_components.tasks.task import LabelScores
from quantgate_runtime.generation.backend import Logits
from quantgate_runtime.generation.generator import Generator
from quantgate_runtime.generation.options import Chat

_ROWS, _PROMPT_CHARACTERS, _REPLY_CHARACTERS = 256, 2000, 400


async def score_labels(model: Generator, rows: list[Row]) -> LabelScores:
    """By the byte, so that models with different tokenizers can be compared."""
    scored = [_likelihood(model, row.text[-_PROMPT_CHARACTERS:], row) for row in rows[:_ROWS]]
    return LabelScores("Likelihood of each byte of the replies", await asyncio.gather(*scored))


async def _likelihood(model: Generator, question: str, row: Row) -> float:
    vocabulary, reply = model.vocabulary, (row.reply or row.label)[:_REPLY_CHARACTERS]
    if model.settings.chat_templates:
        prompt = model.template.encode(Chat.model_validate({"messages": [{"role": "user", "content": question}]}))
    else:
        prompt = vocabulary.encode(f"{question}\n")
    answer = vocabulary.tokenizer.encode(reply, add_special_tokens=False)[: model.engine.backend.room.context - 2]
    tokens, total = [*prompt, *answer][1 - model.engine.backend.room.context :], 0.0

    def read(position: int, logprobs: Logits) -> None:
        nonlocal total
        total += sum(float(row[token]) for row, token in zip(logprobs, tokens[position + 1 :], strict=False))

    await model.score(tokens, len(tokens) - len(answer) - 1, read)
    return math.exp(total / len(reply.encode()))
