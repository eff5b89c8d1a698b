"""What a deploy, a rollback or a verification did."""

from typing import Self

from quantgate_components.store.records import Release
from quantgate_components.store.registry import register
from quantgate_components.store.store import Store
from quantgate_runtime.settings import Frozen


class DeployOutcome(Frozen):
    name: str
    environment: str
    namespace: str | None
    digest: str
    release: int
    changed: bool
    """Whether a release was added."""
    image: str | None
    url: str | None = None
    cpus: list[str] = []
    """The instruction sets that the pods run the model on."""
    warnings: list[str] = []

    @classmethod
    def of(cls, name: str, release: Release, *, changed: bool) -> Self:
        deployment = release.deployment
        return cls(
            name=name,
            environment=release.environment,
            namespace=deployment.namespace if deployment else None,
            digest=release.digest,
            release=release.number,
            changed=changed,
            image=deployment.image if deployment else None,
        )

    def registered(self, store: Store) -> Self:
        return self.model_copy(update={"warnings": register(store, self.environment)})
