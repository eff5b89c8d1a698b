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
    """The converter knows pre-tokenizers by a hash, which one added token can change.

    An artifact is served with the source's own tokenizer, so an unknown one is no reason to stop.
    """
    recognise = text_model.get_vocab_base_pre

    def or_default(self: Any, tokenizer: Any) -> Any:
        try:
            return recognise(self, tokenizer)
        except RuntimeError:
            return "default"

    text_model.get_vocab_base_pre = or_default


if __name__ == "__main__":
    folder = sys.argv.pop(1)
    sys.path[:0] = [folder, f"{folder}/gguf-py"]
    _never_trust_remote_code()
    _accept_any_tokenizer(importlib.import_module("conversion").TextModel)
    runpy.run_path(f"{folder}/convert_hf_to_gguf.py", run_name="__main__")
