"""Optimum's own INT8 recipes. Optimum holds transformers at version 4, so it gets its own environment."""

import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import onnx_ir as ir
from filelock import FileLock
from uv import find_uv_bin

from quantgate_components import files
from quantgate_components.gate.results import MODEL
from quantgate_components.quantize.onnx import graphs
from quantgate_runtime.encoder.session import GRAPH
from quantgate_runtime.errors import QuantgateError

_SCRIPT = Path(__file__).with_name("optimum_script.py")
_REQUIREMENTS = Path(__file__).with_name("optimum-requirements.txt")


def quantize(converted: Path, out: Path, *, per_channel: bool) -> None:
    with tempfile.TemporaryDirectory(dir=out.parent) as scratch:
        # ONNX Runtime's quantizer writes beside its input, and refuses weights that have a second name.
        copy = (converted / MODEL).copy(Path(scratch, "input"))
        _run("Optimum failed", [optimum_python(), "-I", _SCRIPT, copy / GRAPH, scratch, str(per_channel)])
        graphs.save(ir.load(Path(scratch, "model_quantized.onnx")), out / GRAPH)


def optimum_python() -> Path:
    """Make the environment on first use. An image build calls this, so that its runs need no index."""
    wanted = hashlib.sha256(_REQUIREMENTS.read_bytes() + sys.version.encode()).hexdigest()[:12]
    folder = files.cache_folder() / f"optimum-{wanted}"
    python, complete = folder / "bin/python", folder / "complete"
    if not (complete.exists() and python.exists()):
        with FileLock(folder.with_suffix(".lock")):
            if not (complete.exists() and python.exists()):
                uv, failed = find_uv_bin(), "Optimum could not be installed"
                _run(failed, [uv, "venv", "--quiet", "--clear", "--no-project", "--python", sys.executable, folder])
                _run(failed, [uv, "pip", "install", "--quiet", "--python", python, "-r", _REQUIREMENTS])
                complete.touch()
    return python


def _run(failed: str, command: list[Path | str]) -> None:
    environment = os.environ | {"HF_HUB_OFFLINE": "1"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        print(done.stderr, file=sys.stderr)
        cause = done.stderr.strip().rpartition("\n")[2].strip() or f"status {done.returncode}"
        raise QuantgateError(f"{failed}: {cause}")
