"""A GGUF file with no artifact around it, read with the tokenizer and the template inside it."""

import ctypes
from pathlib import Path
from typing import Any, override

import llama_cpp as llama
from llguidance.llamacpp import lltokenizer_from_vocab
from tokenizers import AddedToken
from transformers.tokenization_python import PythonBackend

from quantgate_runtime.errors import InputError
from quantgate_runtime.generation.llama.library import File
from quantgate_runtime.generation.vocabulary import Vocabulary
from quantgate_runtime.settings import GenerationSettings, Sampling

_SAMPLING_KEYS = {
    "temperature": "temp",
    "top_p": "top_p",
    "top_k": "top_k",
    "min_p": "min_p",
    "repetition_penalty": "penalty_repeat",
}


def read_bare(path: Path) -> tuple[Vocabulary, GenerationSettings]:
    file = File(path, vocab_only=True)
    tokens = range(llama.llama_vocab_n_tokens(file.vocabulary))
    ends = [token for token in tokens if llama.llama_vocab_is_eog(file.vocabulary, token)]
    context = file.metadata("{}.context_length")
    if not (ends and context):
        raise InputError(f"{path} has no tokenizer with an end token, or no context length: give a language model.")
    keys = {"default": "tokenizer.chat_template", "tool_use": "tokenizer.chat_template.tool_use"}
    sampling = {name: file.metadata(f"general.sampling.{key}") for name, key in _SAMPLING_KEYS.items()}
    special = {"bos_token": llama.llama_vocab_bos(file.vocabulary), "eos_token": llama.llama_vocab_eos(file.vocabulary)}
    settings = GenerationSettings(
        context=int(context),
        end_tokens=ends,
        special_tokens={name: _text(file, token) for name, token in special.items() if token in tokens},
        chat_templates={name: template for name, key in keys.items() if (template := file.metadata(key))},
        sampling=Sampling.model_validate({name: value for name, value in sampling.items() if value}),
    )
    guide = lltokenizer_from_vocab(file.vocabulary, eos_token=ends)
    return Vocabulary(_Tokenizer(file, settings), guide), settings


def _text(file: File, token: int) -> str:
    return str(llama.llama_vocab_get_text(file.vocabulary, token), errors="replace")


class _Tokenizer(PythonBackend):
    """transformers finds the control tokens, and llama.cpp splits the text between them. It keeps `file` open."""

    def __init__(self, file: File, settings: GenerationSettings) -> None:
        self._file = file
        self._texts = [_text(file, token) for token in range(llama.llama_vocab_n_tokens(file.vocabulary))]
        self._ids = {text: token for token, text in enumerate(self._texts)}
        adds_bos = llama.llama_vocab_get_add_bos(file.vocabulary)
        self._start = [llama.llama_vocab_bos(file.vocabulary)] if adds_bos else []
        added = {}
        for token, text in enumerate(self._texts):
            kind = llama.llama_vocab_get_attr(file.vocabulary, token)
            if text and kind & (llama.LLAMA_TOKEN_ATTR_CONTROL | llama.LLAMA_TOKEN_ATTR_USER_DEFINED):
                added[token] = AddedToken(
                    text,
                    special=bool(kind & llama.LLAMA_TOKEN_ATTR_CONTROL),
                    lstrip=bool(kind & llama.LLAMA_TOKEN_ATTR_LSTRIP),
                    rstrip=bool(kind & llama.LLAMA_TOKEN_ATTR_RSTRIP),
                    normalized=False,
                )
        templates = settings.chat_templates or None
        super().__init__(added_tokens_decoder=added, chat_template=templates, **settings.special_tokens)  # type: ignore[no-untyped-call]

    @property
    @override
    def vocab_size(self) -> int:
        return len(self._texts)

    @override
    def get_vocab(self) -> dict[str, int]:
        return self._ids.copy()

    @override
    def apply_chat_template(self, *arguments: Any, **options: Any) -> Any:
        """llama.cpp adds a missing BOS token, so some files' templates have had theirs removed."""
        prompt = super().apply_chat_template(*arguments, **options)
        return [*self._start, *prompt] if isinstance(prompt, list) and prompt[:1] != self._start else prompt

    @override
    def build_inputs_with_special_tokens(self, token_ids_0: list[int], token_ids_1: object = None) -> list[int]:
        return [*self._start, *token_ids_0]

    @override
    def _tokenize(self, text: str, **_: Any) -> list[str]:
        return [self._texts[token] for token in self._split(text)]

    @override
    def _encode_without_added_tokens(self, text: str) -> list[int]:
        """llama.cpp always finds its user-defined tokens, so the last character is split off."""
        last = self._split(f"\n{text[-1]}")[len(self._split("\n")) :]
        return self._split(text[:-1]) + (last or self._split(text[-1]))

    @override
    def _convert_token_to_id(self, token: str) -> int:
        return self._ids.get(token, -1)

    @override
    def _convert_id_to_token(self, index: int) -> str:
        return self._texts[index]

    def _split(self, text: str) -> list[int]:
        data = text.encode()
        # A space can become the three bytes of SentencePiece's mark.
        tokens = (ctypes.c_int32 * (3 * len(data) + 4))()
        count = llama.llama_tokenize(self._file.vocabulary, data, len(data), tokens, len(tokens), False, False)
        return tokens[:count]
