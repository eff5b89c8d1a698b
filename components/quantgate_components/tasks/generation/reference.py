"""The files in which a language model's answers reach the later steps."""

from typing import Literal

from quantgate_runtime.settings import Frozen, GenerationSettings

REFERENCE = "reference.json"
LOGPROBS = "logprobs.npz"
"""For each group, a row for each scored position: `tokens` and `top` for the likeliest, and `next` for the text's."""
# Whole rows would take 600 KB each. These take 4 KB, and the other tokens are compared as one.
KEPT_TOKENS = 512
GREEDY_TOKENS = 32

type Group = Literal["calibration", "selection", "confirmation", "known"]


class Case(Frozen):
    """A text, alone or as the assistant's reply to `question`."""

    text: str
    kind: str
    question: str | None
    tokens: list[int]
    first: int
    """The first position whose prediction is scored. The scores run to the end."""

    @property
    def scored(self) -> int:
        return len(self.tokens) - 1 - self.first


class Sample(Frozen):
    """A prompt, and what the source makes of it."""

    prompt: str | list[dict[str, str]]
    tokens: list[int]
    answer: str = ""


class Reference(Frozen):
    settings: GenerationSettings
    cases: dict[Group, list[Case]]
    prompts: list[Sample]
    """Texts and chats on which tokenizers and templates go wrong."""
    greedy: list[Sample]
