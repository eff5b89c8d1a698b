"""Turn text into the token rows that the source model would see."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tokenizers import Tokenizer

from quantgate_runtime.errors import TooLargeError
from quantgate_runtime.settings import Prompt, TextSettings

TOKENIZER = "tokenizer.json"
MAX_CHARACTERS_READ = 1 << 20
# A cut can change how the text near it splits, though not this far away.
_CUT_MARGIN = 512


@dataclass(frozen=True, slots=True)
class Row:
    ids: list[int]
    type_ids: list[int]
    unpooled: int = 0


class TextTokenizer:
    def __init__(self, folder: Path, settings: TextSettings) -> None:
        self._settings = settings
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(settings.max_tokens, direction=settings.truncation_side)
        self._span = min(8 * settings.max_tokens + _CUT_MARGIN, MAX_CHARACTERS_READ)

    def rows(self, texts: Sequence[str], prompt: Prompt) -> list[Row]:
        rows = []
        for text in texts:
            # The batch call is the one that releases the GIL and skips offsets.
            [encoding] = self._tokenizer.encode_batch_fast([self._clip(prompt.prefix + text)])
            rows.append(Row(encoding.ids, encoding.type_ids, prompt.unpooled))
        return rows

    def _clip(self, text: str) -> str:
        """Drop what truncation would drop anyway: tokenizing it costs 80 bytes a character."""
        keeps_start = self._settings.truncation_side == "right"
        span = self._span
        while len(text) > span:
            part = text[:span] if keeps_start else text[-span:]
            [encoding] = self._tokenizer.encode_batch([part])
            kept = [offset for offset in encoding.offsets if offset != (0, 0)]
            if len(encoding) == self._settings.max_tokens:
                spare = span - kept[-1][1] if keeps_start else kept[0][0]
                if spare >= _CUT_MARGIN:
                    return part
            if span == MAX_CHARACTERS_READ:
                raise TooLargeError(
                    f"A text has over {span:,} characters and too few tokens in them to fill the model: "
                    "remove its filler or split it."
                )
            span = min(4 * span, MAX_CHARACTERS_READ)
        return text
