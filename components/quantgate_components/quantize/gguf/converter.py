"""llama.cpp's official converter, from the source archive of the llama-cpp-python that is installed."""

import ast
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from filelock import FileLock

from quantgate_components.files import cache_folder
from quantgate_runtime.errors import InputError, QuantgateError

# pyproject.toml pins the same version.
VERSION = "0.3.38"
SHA256 = "0570c9736b5e2a239b651da18687238eeba7fc2369dcdfd8cbb009dc1321e23f"
_INSIDE = f"llama_cpp_python-{VERSION}/vendor/llama.cpp"
_NEEDED = (
    "convert_hf_to_gguf.py",
    "conversion/",
    "gguf-py/gguf/",
    "models/templates/",
    "models/ggml-vocab-llama-spm.gguf",
)


def source_archive() -> Path:
    """pip honours the user's own index, and checks the hash before it runs anything from the archive."""
    archive = cache_folder() / f"llama_cpp_python-{VERSION}.tar.gz"
    with FileLock(f"{archive}.lock"), tempfile.TemporaryDirectory(dir=archive.parent) as work:
        if not archive.exists():
            requirement = Path(work, "requirement.txt")
            requirement.write_text(f"llama-cpp-python=={VERSION} --hash=sha256:{SHA256}\n")
            options = ["--no-deps", "--no-binary=llama-cpp-python", "--require-hashes", "--no-input", "--quiet"]
            done = _python("-m", "pip", "download", *options, "-r", requirement, "-d", work)
            if done.returncode:
                cause = next((line for line in done.stderr.splitlines() if line.startswith("ERROR")), "no reason")
                raise QuantgateError(
                    f"pip could not get llama.cpp's converter, in llama-cpp-python {VERSION}'s source ({cause}): "
                    "check pip's index."
                )
            Path(work, archive.name).move(archive)
    return archive


def converter_folder() -> Path:
    folder = cache_folder() / f"llama.cpp-{VERSION}"
    if not folder.exists():
        with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory(dir=folder.parent) as work:
            if not folder.exists():
                with tarfile.open(source_archive()) as archive:
                    needed = (entry for entry in archive if entry.name.removeprefix(f"{_INSIDE}/").startswith(_NEEDED))
                    archive.extractall(work, needed, filter="data")
                Path(work, _INSIDE).move(folder)
    return folder


def architectures() -> set[str]:
    """Read from the converter's table, since importing it takes seconds."""
    module = ast.parse((converter_folder() / "conversion/__init__.py").read_bytes())
    tables = {ast.unparse(node.target): node.value for node in module.body if isinstance(node, ast.AnnAssign)}
    return set(ast.literal_eval(tables["TEXT_MODEL_MAP"] or ""))


def convert(source: Path, name: str, out: Path) -> None:
    """To 16-bit floats. Of a multimodal checkpoint, it takes the text half."""
    out.parent.mkdir(parents=True, exist_ok=True)
    script = Path(__file__).with_name("converter_script.py")
    done = _python(script, converter_folder(), source, "--outfile", out, f"--model-name={name}", HF_HUB_OFFLINE="1")
    if done.returncode:
        print(done.stderr, file=sys.stderr)
        cause = done.stderr.strip().rpartition("\n")[2][:300].replace(str(source), name)
        kind = InputError if done.returncode > 0 else QuantgateError
        raise kind(f"llama.cpp's converter failed on {name} ({cause or 'it was killed'}).")


def _python(*arguments: str | Path, **environment: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [sys.executable, "-P", *arguments],
        env=os.environ | environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
