"""An artifact: a flat folder of model files and `quantgate.json`, which carries their evidence."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, ValidationError

from quantgate_runtime import __version__
from quantgate_runtime.errors import InputError, first_problem
from quantgate_runtime.settings import Frozen, ModelSettings, Tuning

MANIFEST = "quantgate.json"
FORMAT_VERSION = 1
GATE_OR_UNGATED = "gate it with `quantgate run MODEL --gguf FILE`, or pass --ungated to serve it unchecked"

type Outcome = Literal["pass", "fail", "inconclusive"]
type FileName = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]


class Source(Frozen):
    model: str
    revision: str
    """A Hub commit, or the SHA-256 of a folder's files."""
    license: str | None
    adapter: Source | None = None
    """The LoRA adapter that was merged into it."""
    training: str | None = None
    """The SHA-256 of the rows and settings that it was fine-tuned with."""

    @property
    def identity(self) -> tuple[str | None, ...]:
        """Equal for the same weights, wherever they were read from."""
        return self.revision, self.adapter.revision if self.adapter else None, self.training


class File(Frozen):
    sha256: str
    size: int


class Check(Frozen):
    """One metric against its threshold. `low` and `high` are one-sided 95% bounds."""

    metric: str
    label: str
    value: float | None
    low: float | None
    high: float | None
    threshold: float
    higher_is_better: bool
    rows: int
    outcome: Outcome
    more_rows: int | None = None


class Verdict(Frozen):
    outcome: Outcome
    quality: str
    subject: str
    """The `fingerprint` of what was measured."""
    checks: list[Check]


class KnownAnswer(Frozen):
    """What the source model answers, and how far from it this artifact may be on any CPU."""

    input: JsonValue
    expected: JsonValue
    tolerance: float


class Manifest(Frozen):
    format_version: int = FORMAT_VERSION
    source: Source
    recipe: str
    settings: ModelSettings
    tensor_types: dict[str, int]
    """The number of weights of each type."""
    amx_share: float | None = None
    """For GGUF, the share of the weights in matrix products whose type has an AMX kernel."""
    ready_made: Source | None = None
    """Where the weights came from, if someone else quantized them."""
    files: dict[FileName, File]
    tuning: Tuning
    tuned_on: str
    libraries: dict[str, str]
    verdict: Verdict
    known_answers: Annotated[list[KnownAnswer], Field(min_length=1)]


def describe_files(folder: Path) -> dict[str, File]:
    return {path.name: describe_file(path) for path in sorted(folder.iterdir()) if path.name != MANIFEST}


def describe_file(path: Path) -> File:
    with path.open("rb") as stream:
        return File(sha256=hashlib.file_digest(stream, "sha256").hexdigest(), size=path.stat().st_size)


def fingerprint(files: Mapping[str, File], settings: Mapping[str, JsonValue]) -> str:
    """Identify exactly these bytes, served with exactly these settings."""
    content = {"files": {name: file.sha256 for name, file in files.items()}, "settings": settings}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def parse_manifest(content: bytes, where: str) -> Manifest:
    """Read a manifest, and accept it only with a passing verdict for the files that it lists."""
    try:
        stored = json.loads(content)
        if stored["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{where} has format version {stored['format_version']}, which quantgate {__version__} "
                "cannot read: upgrade the runtime."
            )
        manifest = Manifest.model_validate(stored)
    except (ValueError, KeyError, TypeError) as error:
        problem = first_problem(error) if isinstance(error, ValidationError) else repr(error)
        raise InputError(f"{where} is damaged ({problem}): copy the artifact from the store again.") from None
    # The stored settings are hashed, not the parsed ones, so that a field added later changes nothing.
    measured = manifest.verdict.subject == fingerprint(manifest.files, stored["settings"])
    if manifest.verdict.outcome != "pass" or not measured:
        raise InputError(f"{where} has no passing verdict for these files and settings: run the gate again.")
    return manifest


@dataclass(frozen=True)
class Artifact:
    folder: Path
    manifest: Manifest
    digest: str

    @classmethod
    def open(cls, folder: Path) -> Self:
        path = folder / MANIFEST
        if not path.is_file():
            raise InputError(f"{folder} has no {MANIFEST}: {_what_it_holds(folder)}.")
        content = path.read_bytes()
        return cls(folder, parse_manifest(content, str(path)), hashlib.sha256(content).hexdigest())

    def verify_files(self) -> None:
        for name, expected in self.manifest.files.items():
            path = self.folder / name
            if not path.is_file():
                problem = "is missing"
            elif (size := path.stat().st_size) != expected.size:
                problem = f"has {size:,} bytes and should have {expected.size:,}"
            elif describe_file(path) != expected:
                problem = "has changed since it passed the gate"
            else:
                continue
            raise InputError(f"{path} {problem}: copy the artifact from the store again.")


def _what_it_holds(folder: Path) -> str:
    if not folder.is_dir():
        return "it is not a folder"
    if not any(folder.iterdir()):
        return "it is empty, so check the storageUri"
    for depth in range(1, 4):
        if nested := next(folder.glob("*/" * depth + MANIFEST), None):
            return f"point at one artifact, such as {nested.relative_to(folder).parent}/ inside it"
    if next(folder.glob("*.gguf", case_sensitive=False), None):
        return f"it holds a bare GGUF file, so {GATE_OR_UNGATED}"
    return "only a gated artifact is served, so pass the model to `quantgate run` first"
