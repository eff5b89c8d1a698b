"""Open GGUF files with llama.cpp, and turn what it logs into errors."""

import ctypes
from collections import deque
from pathlib import Path
from typing import Any

import llama_cpp as llama

from quantgate_runtime.errors import InputError

_ERROR = 3
_errors = deque[str](maxlen=4)
_amx_buffers: list[bytes] = []
# Fastest first. The library lists what the loaded CPU variant was compiled for.
_KERNELS = {
    "AVX512_VNNI": "avx512-vnni",
    "AVX_VNNI": "avx-vnni",
    "AVX512": "avx512",
    "AVX2": "avx2",
    "MATMUL_INT8": "arm-i8mm",
    "DOTPROD": "arm-dotprod",
}


@llama.llama_log_callback  # type: ignore[untyped-decorator]
def _log(level: int, text: bytes, _: object) -> None:
    if level == _ERROR:
        _errors.append(text.decode(errors="replace").strip())
    elif b"AMX model buffer size" in text:
        _amx_buffers.append(text)


llama.llama_log_set(_log, ctypes.c_void_p())
# A build for every CPU has one library for each, and llama.cpp does not look for them in its own folder.
if not llama.llama_cpp._lib.ggml_backend_reg_count():
    llama.llama_cpp._lib.ggml_backend_load_all_from_path(bytes(llama.llama_cpp._base_path))
llama.llama_backend_init()


def take_error() -> str:
    """llama.cpp's first complaint since the last call. The later ones only say that the first happened."""
    first = _errors[0] if _errors else "it gave no reason"
    _errors.clear()
    return first.partition(": ")[2] or first


def _vector_kernels() -> str:
    compiled = llama.llama_print_system_info().decode()
    return next((name for flag, name in _KERNELS.items() if f" {flag} = 1" in compiled), "generic")


class File:
    """Owns a llama.cpp model until `close`."""

    def __init__(self, path: Path, **parameters: Any) -> None:
        settings = llama.llama_model_default_params()
        for name, value in ({"n_gpu_layers": 0} | parameters).items():
            setattr(settings, name, value)
        _errors.clear()
        _amx_buffers.clear()
        model = llama.llama_model_load_from_file(bytes(path), settings)
        if not model:
            raise InputError(f"{path} is not a GGUF model that llama.cpp can load ({take_error()}): get it again.")
        self.model = model
        # AMX is used only for weights that were laid out for it, whatever the library was compiled for.
        self.kernels = "amx" if _amx_buffers else _vector_kernels()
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
