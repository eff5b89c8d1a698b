"""Choose the tokens that a language model is calibrated and judged on."""

import itertools
from collections.abc import Sequence
from typing import Any

from quantgate_components.data.rows import Row, Split
from quantgate_components.data.samples import KNOWN_TEXTS, awkward_texts, long_text
from quantgate_components.tasks.generation.reference import Case, Group, Sample
from quantgate_runtime.errors import InputError

LONG, LONG_TOKENS = "long context", 2000
_LONG_SCORED = 256
# Every scored token runs through the source in FP32 and through each candidate, so this sets a run's time.
_PROBE_ROWS, _OWN_ROWS, _ROW_TOKENS = 112, 512, 48
_CALIBRATION_ROW_TOKENS, _CALIBRATION_TOKENS = 512, 32768
_ENOUGH_TOKENS = 24
_REQUESTS = ("Write a few lines.", "Give me some sample text.", "What does the next note say?")
_CHATS = (
    [{"role": "user", "content": "  café 👩‍👩‍👧 列车晚点\n\n\ttabs  "}],
    [{"role": "system", "content": "Answer briefly."}, {"role": "user", "content": "What is a neap tide?"}],
    [
        {"role": "user", "content": "Name a port."},
        {"role": "assistant", "content": "Oban."},
        {"role": "user", "content": "And another?"},
    ],
)
_QUESTIONS = (
    "Why is the sea salty?",
    "Write a Python function that reverses a string.",
    "List three things to pack for a day's hill walk.",
)
_OPENINGS = ("The sea is salty because", "def reverse(text):", "Three things to pack for a hill walk are")


class Cases:
    def __init__(self, tokenizer: Any, context: int) -> None:
        self._tokenizer, self._context = tokenizer, context

    def groups(self, split: Split, *, own_data: bool) -> dict[Group, list[Case]]:
        count = _OWN_ROWS if own_data else _PROBE_ROWS
        calibration = self._cases(split.calibration, _CALIBRATION_ROW_TOKENS)
        before = itertools.accumulate((len(case.tokens) for case in calibration), initial=0)
        return {
            "calibration": [
                case for case, used in zip(calibration, before, strict=False) if used < _CALIBRATION_TOKENS
            ],
            "selection": self._half(split.selection, count),
            "confirmation": self._half(split.confirmation, count),
            "known": [self._case(text, "text", None, self._context) for text in KNOWN_TEXTS[::2]],
        }

    def prompts(self) -> list[Sample]:
        samples = [Sample(prompt=text, tokens=self._encode(text)) for text in awkward_texts()]
        for chat in _CHATS if self._tokenizer.chat_template else ():
            try:
                samples.append(Sample(prompt=chat, tokens=self._render(chat)))
            except InputError:
                continue  # Some templates have no system role.
        return samples

    def questions(self) -> list[Sample]:
        if not self._tokenizer.chat_template:
            return [Sample(prompt=text, tokens=self._encode(text)) for text in _OPENINGS]
        chats = [[{"role": "user", "content": question}] for question in _QUESTIONS]
        return [Sample(prompt=chat, tokens=self._render(chat)) for chat in chats]

    def _half(self, rows: Sequence[Row], count: int) -> list[Case]:
        """Real replies come first and short texts last. The long text is made of this half's rows."""
        ordered = sorted(rows, key=lambda row: (not row.reply, len(self._encode(row.text[:400])) < _ENOUGH_TOKENS))
        longest = sorted((row.text for row in rows), key=len, reverse=True)
        text = "\n\n".join([*longest[:500], long_text(LONG_TOKENS)])[: 16 * LONG_TOKENS]
        long = self._case(text, LONG, None, LONG_TOKENS)
        long = long.model_copy(update={"first": max(0, len(long.tokens) - 1 - _LONG_SCORED)})
        return [*self._cases(ordered[:count], _ROW_TOKENS), long]

    def _cases(self, rows: Sequence[Row], length: int) -> list[Case]:
        """With a chat template, every other text is given as the assistant's."""
        cases, requests = [], itertools.cycle(request for each in _REQUESTS for request in (None, each))
        for row in rows:
            if not self._tokenizer.chat_template:
                question, text = None, f"{row.text}\n{row.reply}" if row.reply else row.text
            else:
                question, text = (row.text, row.reply) if row.reply else (next(requests), row.text)
            cases.append(self._case(text[: 16 * length], row.kind, question, length))
        return [case for case in cases if case.scored > 0]

    def _case(self, text: str, kind: str, question: str | None, length: int) -> Case:
        prompt = self._render([{"role": "user", "content": question}]) if question else []
        tokens = prompt + self._encode(text, add_special_tokens=not prompt)[:length]
        first = max(0, len(prompt) - 1)
        return Case(text=text, kind=kind, question=question, tokens=tokens[: self._context - 1], first=first)

    def _encode(self, text: str, **options: bool) -> list[int]:
        return list(self._tokenizer.encode(text, verbose=False, **options))

    def _render(self, chat: list[dict[str, str]]) -> list[int]:
        try:
            return list(self._tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_dict=False))
        except Exception as error:  # A template is a program, and can raise anything.
            raise InputError(f"The model's chat template is broken ({error}): correct it and run again.") from None
