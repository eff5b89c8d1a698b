"""What a deploy, a rollback or a verification did."""

from typing import Self

from quantgate_components.store.records import Release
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

    @classmethod
    def of(cls, name: str, release: Release, *, changed: bool, url: str = "", cpus: set[str] | None = None) -> Self:
        deployment = release.deployment
        return cls(
            name=name,
            environment=release.environment,
            namespace=deployment.namespace if deployment else None,
            digest=release.digest,
            release=release.number,
            changed=changed,
            image=deployment.image if deployment else None,
            url=url or None,
            cpus=sorted(cpus or ()),
        )
