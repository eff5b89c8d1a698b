"""Run llama.cpp's converter: `python converter_script.py CONVERTER_FOLDER ARGUMENTS...`."""

import importlib
import runpy
import sys
from functools import wraps
from typing import Any

from transformers import AutoTokenizer


def _never_trust_remote_code() -> None:
    """The converter passes trust_remote_code=True, with which a tokenizer's config can name code to run."""
    load = AutoTokenizer.from_pretrained

    @wraps(load)
    def without_code(*arguments: Any, **options: Any) -> Any:
        return load(*arguments, **options | {"trust_remote_code": False})

    AutoTokenizer.from_pretrained = without_code  # type: ignore[method-assign]


def _accept_any_tokenizer(text_model: Any) -> None:
    """An artifact is served with the source's own tokenizer, so the converter's doubts are no reason to stop.

    It knows pre-tokenizers by a hash, which one added token can change. For some architectures it
    also wants a tokenizer.model, which transformers 5 does not save.
    """
    recognise, prepare = text_model.get_vocab_base_pre, text_model.prepare_metadata

    def or_default(self: Any, tokenizer: Any) -> Any:
        try:
            return recognise(self, tokenizer)
        except RuntimeError:
            return "default"

    def with_any_vocabulary(self: Any, *arguments: Any, **options: Any) -> None:
        own = self.set_vocab

        def or_from_json() -> None:
            try:
                own()
            except FileNotFoundError, ValueError:
                self._set_vocab_gpt2()

        self.set_vocab = or_from_json
        prepare(self, *arguments, **options)

    text_model.get_vocab_base_pre, text_model.prepare_metadata = or_default, with_any_vocabulary


if __name__ == "__main__":
    folder = sys.argv.pop(1)
    sys.path[:0] = [folder, f"{folder}/gguf-py"]
    _never_trust_remote_code()
    _accept_any_tokenizer(importlib.import_module("conversion").TextModel)
    runpy.run_path(f"{folder}/convert_hf_to_gguf.py", run_name="__main__")
