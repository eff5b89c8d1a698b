"""Which of a model's files are needed. Repositories often hold the weights in five formats."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

_SETTINGS = (
    "config.json",
    "generation_config.json",
    "modules.json",
    "config_sentence_transformers.json",
    "sentence_*_config.json",
    "*processor_config.json",
)
_TOKENIZER = (
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "chat_template.*",
    "vocab.*",
    "merges.txt",
    "bpe.codes",
    "*.model",
)
# The first kind that a folder has is taken. Torch reads the second with `weights_only`.
_WEIGHTS = (
    ("model.safetensors", "model-*.safetensors", "model.safetensors.index.json"),
    ("pytorch_model.bin", "pytorch_model-*.bin", "pytorch_model.bin.index.json"),
)


def needed_files(names: Collection[str], folders: Iterable[str]) -> list[str]:
    needed = []
    for folder in folders:
        inside = [name for name in names if PurePosixPath(name).parent == PurePosixPath(folder)]
        needed += _matching(inside, _SETTINGS + _TOKENIZER)
        needed += next(filter(None, (_matching(inside, kind) for kind in _WEIGHTS)), [])
    return sorted(set(needed))


def tokenizer_files(names: Iterable[str]) -> list[str]:
    return _matching(names, _TOKENIZER)


def weight_files(names: Iterable[str]) -> list[str]:
    return _matching(names, [pattern for kind in _WEIGHTS for pattern in kind[:2]])


def _matching(names: Iterable[str], patterns: Collection[str]) -> list[str]:
    return [name for name in names if any(fnmatchcase(PurePosixPath(name).name, p) for p in patterns)]
