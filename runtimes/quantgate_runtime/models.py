"""Load a model for its task. The server and the gate both come through here."""

from pathlib import Path

from quantgate_runtime import cpu
from quantgate_runtime.artifact import Artifact
from quantgate_runtime.encoder.embedding import Embedder
from quantgate_runtime.errors import QuantgateError
from quantgate_runtime.limits import Limits
from quantgate_runtime.settings import ModelSettings, Tuning

type Model = Embedder


def load(folder: Path, settings: ModelSettings, tuning: Tuning, limits: Limits) -> Model:
    return Embedder(folder, settings, tuning, limits)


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
