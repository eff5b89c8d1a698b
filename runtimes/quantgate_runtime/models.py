"""Load a model for its task. The server and the gate both come through here."""

from pathlib import Path
from typing import TYPE_CHECKING

from quantgate_runtime import cpu
from quantgate_runtime.artifact import Artifact
from quantgate_runtime.errors import QuantgateError
from quantgate_runtime.limits import Limits
from quantgate_runtime.settings import GGUF, EmbeddingSettings, ModelSettings, Tuning

if TYPE_CHECKING:
    from quantgate_runtime.encoder.embedding import Embedder
    from quantgate_runtime.generation.generator import Generator

type Model = Embedder | Generator


def load(folder: Path, settings: ModelSettings, tuning: Tuning, limits: Limits) -> Model:
    """Each task imports only its own engine."""
    if isinstance(settings.task, EmbeddingSettings):
        from quantgate_runtime.encoder.embedding import Embedder

        return Embedder(folder, settings.task, settings.shares_batches, tuning, limits)
    from quantgate_runtime.generation.generator import Generator
    from quantgate_runtime.generation.vocabulary import Vocabulary

    vocabulary = Vocabulary.load(folder, settings.task)
    if settings.format == "onnx":
        from quantgate_runtime.generation.onnx.backend import OnnxBackend

        return Generator(OnnxBackend(folder, settings.task.context, limits), vocabulary, settings.task, tuning, limits)
    from quantgate_runtime.generation.llama.backend import LlamaBackend

    backend = LlamaBackend(folder / GGUF, settings.task.context, tuning, limits)
    return Generator(backend, vocabulary, settings.task, tuning, limits)


def load_ungated(path: Path, limits: Limits) -> Generator:
    from quantgate_runtime.generation.generator import Generator
    from quantgate_runtime.generation.llama.backend import LlamaBackend
    from quantgate_runtime.generation.llama.bare import read_bare

    vocabulary, settings = read_bare(path)
    return Generator(LlamaBackend(path, settings.context, {}, limits), vocabulary, settings, {}, limits)


async def load_checked(artifact: Artifact, limits: Limits) -> Model:
    """Load an artifact only if its files are whole and it answers here as it did at the gate."""
    manifest = artifact.manifest
    artifact.verify_files()
    tuning = manifest.tuning if manifest.tuned_on == cpu.kernel_class() else {}
    model = load(artifact.folder, manifest.settings, tuning, limits)
    for number, known in enumerate(manifest.known_answers, 1):
        error = await model.distance_from(known)
        if not error <= known.tolerance:
            model.close()
            raise QuantgateError(
                f"Known answer {number} is off by {error:.3g}, and {known.tolerance:.3g} is allowed. "
                f"This CPU ({cpu.kernel_class()}) does not compute what the gate's ({manifest.tuned_on}) "
                "did: serve on that kind, or run the gate on this one."
            )
    return model
