"""The one model that this process serves, and whether it should get traffic."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self, cast

from quantgate_runtime.artifact import Artifact
from quantgate_runtime.errors import InputError, NotFoundError, NotReadyError
from quantgate_runtime.limits import Limits
from quantgate_runtime.models import Model
from quantgate_runtime.settings import EmbeddingSettings

if TYPE_CHECKING:
    from quantgate_runtime.encoder.embedding import Embedder
    from quantgate_runtime.generation.generator import Generator

UNGATED = "ungated"


@dataclass(frozen=True)
class Card:
    """What is known about a model before it loads. The defaults describe a bare GGUF file."""

    source: str
    recipe: str = UNGATED
    digest: str = UNGATED
    embedding: EmbeddingSettings | None = None

    @classmethod
    def of(cls, artifact: Artifact) -> Self:
        manifest, task = artifact.manifest, artifact.manifest.settings.task
        embedding = task if isinstance(task, EmbeddingSettings) else None
        return cls(manifest.source.model, manifest.recipe, artifact.digest, embedding)


@dataclass
class Service:
    name: str
    card: Card
    limits: Limits
    loaded: Model | None = None
    draining: bool = False

    @property
    def ready(self) -> bool:
        """While draining it is not ready, and still answers whatever reaches it."""
        return self.loaded is not None and not self.draining

    def check_name(self, name: str) -> None:
        if name not in (self.name, self.card.source):
            raise NotFoundError(f"There is no model {name[:100]!r} here: ask for {self.name!r}.")

    def embedder(self, name: str | None) -> Embedder:
        if not self.card.embedding:
            raise InputError(f"{self.name!r} generates text and has no embeddings: use chat/completions.")
        return cast("Embedder", self._model(name))

    def generator(self, name: str | None) -> Generator:
        if self.card.embedding:
            raise InputError(f"{self.name!r} is an embedding model and generates no text: use embeddings.")
        return cast("Generator", self._model(name))

    def _model(self, name: str | None) -> Model:
        if name:
            self.check_name(name)
        if self.loaded is None:
            raise NotReadyError(f"Model {self.name!r} is still loading: retry shortly.")
        return self.loaded
