"""Open GGUF files with llama.cpp, and turn what it logs into errors."""

import ctypes
from collections import deque
from pathlib import Path
from typing import Any

import llama_cpp as llama

from quantgate_runtime.errors import InputError

_ERROR = 3
_errors = deque[str](maxlen=4)


@llama.llama_log_callback  # type: ignore[untyped-decorator]
def _log(level: int, text: bytes, _: object) -> None:
    if level == _ERROR:
        _errors.append(text.decode(errors="replace").strip())


llama.llama_log_set(_log, ctypes.c_void_p())
llama.llama_backend_init()


def take_error() -> str:
    """llama.cpp's first complaint since the last call. The later ones only say that the first happened."""
    first = _errors[0] if _errors else "it gave no reason"
    _errors.clear()
    return first.partition(": ")[2] or first


class File:
    """Owns a llama.cpp model until `close`."""

    def __init__(self, path: Path, **parameters: Any) -> None:
        settings = llama.llama_model_default_params()
        for name, value in ({"n_gpu_layers": 0} | parameters).items():
            setattr(settings, name, value)
        _errors.clear()
        model = llama.llama_model_load_from_file(bytes(path), settings)
        if not model:
            raise InputError(f"{path} is not a GGUF model that llama.cpp can load ({take_error()}): get it again.")
        self.model = model
        self.vocabulary: Any = llama.llama_model_get_vocab(model)

    def metadata(self, key: str) -> str:
        """Empty if the key is missing. `{}` in it stands for the architecture's name."""
        name = key.format(self.metadata("general.architecture")) if "{}" in key else key
        size = llama.llama_model_meta_val_str(self.model, name.encode(), None, 0)
        buffer = ctypes.create_string_buffer(max(size, 0) + 1)
        llama.llama_model_meta_val_str(self.model, name.encode(), buffer, len(buffer))
        return buffer.value.decode(errors="replace")

    def close(self) -> None:
        llama.llama_model_free(self.model)
