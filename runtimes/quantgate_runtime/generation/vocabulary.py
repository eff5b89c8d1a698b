"""A model's tokens: text to ids through transformers, and ids to bytes through llguidance."""

import re
from pathlib import Path
from typing import Self

from llguidance import LLTokenizer
from transformers.tokenization_utils_base import PreTrainedTokenizerBase
from transformers.tokenization_utils_tokenizers import TokenizersBackend

from quantgate_runtime.encoder.tokenizer import TOKENIZER
from quantgate_runtime.errors import InputError
from quantgate_runtime.settings import GenerationSettings


class Vocabulary:
    def __init__(self, tokenizer: PreTrainedTokenizerBase, guide: LLTokenizer) -> None:
        self.tokenizer = tokenizer
        self.guide = guide
        self.ends = frozenset(guide.eos_tokens)
        self.pieces = [guide.decode_bytes([token]) for token in range(guide.vocab_size)]
        self.longest_piece = max(map(len, self.pieces))
        added = tokenizer.added_tokens_decoder
        self.hidden = frozenset(token for token, entry in added.items() if entry.special)
        """Control tokens, which are no part of an answer's text."""
        self.markers = {
            entry.content: token for token, entry in added.items() if entry.special or guide.is_special_token(token)
        }
        longest_first = sorted(self.markers, key=len, reverse=True)
        self.marker_pattern = re.compile(f"({'|'.join(map(re.escape, longest_first)) or '(?!)'})")
        plain = tokenizer.encode("a", add_special_tokens=False)
        self.adds_space = self.text(plain) == " a"
        """SentencePiece starts a text with a space that is not part of it."""
        self._adds_bos = tokenizer.encode("a")[:1] == [tokenizer.bos_token_id] != plain[:1]

    @classmethod
    def load(cls, folder: Path, settings: GenerationSettings) -> Self:
        """The source's own tokenizer, so that a converter's copy of it cannot split text differently."""
        tokenizer = TokenizersBackend(
            tokenizer_file=str(folder / TOKENIZER),
            chat_template=settings.chat_templates or None,
            **settings.special_tokens,
        )
        try:
            guide = LLTokenizer((folder / TOKENIZER).read_text(encoding="utf-8"), eos_token=settings.end_tokens)
        except ValueError as error:
            raise InputError(f"The model's tokenizer cannot be decoded a token at a time ({error}).") from None
        return cls(tokenizer, guide)

    def encode(self, text: str) -> list[int]:
        """A raw prompt, in which control tokens count. It gets one BOS token, even if it brings its own."""
        tokens: list[int] = self.tokenizer.encode(text, verbose=False)
        return tokens[1:] if self._adds_bos and tokens[1:2] == tokens[:1] else tokens

    def text(self, tokens: list[int]) -> str:
        return b"".join(self.pieces[token] for token in tokens).decode(errors="replace")
