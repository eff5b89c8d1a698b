"""Mirror releases to Kubeflow's Model Registry, if $QUANTGATE_MODEL_REGISTRY names one."""

import asyncio
import os
import warnings
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from quantgate_components.report.report import REPORT_HTML
from quantgate_components.store.records import Release
from quantgate_components.store.store import Store

_SECONDS = 20


def register(store: Store, environment: str) -> list[str]:
    """Add the releases that it lacks. The log is what counts, so a failure is a warning, and is made good next time."""
    if not (address := os.environ.get("QUANTGATE_MODEL_REGISTRY")):
        return []
    try:
        # On a thread, because the client runs an event loop, and a notebook has one running already.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(_register, address.rstrip("/"), store, store.releases(environment)).result()
    except Exception as error:  # The client passes on the errors of several libraries.
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        return [f"The Model Registry did not take the release ({cause}). The next run or deploy tries again."]
    return []


def _register(address: str, store: Store, releases: list[Release]) -> None:
    from model_registry import ModelRegistry

    def run(call: Any) -> Any:
        return asyncio.run(asyncio.wait_for(call, _SECONDS))

    with warnings.catch_warnings(action="ignore", category=UserWarning):
        registry = ModelRegistry(
            address,
            author="quantgate",
            user_token=os.environ.get("QUANTGATE_MODEL_REGISTRY_TOKEN"),
            custom_ca_envvar="QUANTGATE_CA_BUNDLE",
            log_level=40,
            async_runner=run,
        )
    model = registry.get_registered_model(store.name)
    known = {version.name for version in registry.get_model_versions(store.name)} if model else set()
    for release in releases:
        if (version := f"{release.environment}-{release.number}") not in known:
            report = store.report(release.run)
            registry.register_model(
                store.name,
                f"{store.artifact_location(release.digest)}/",
                version=version,
                model_format_name=f"quantgate-{release.recipe.partition('-')[0]}",
                model_format_version="1",
                author=release.by or None,
                version_description=report.reason,
                metadata={
                    "digest": release.digest,
                    "environment": release.environment,
                    "recipe": release.recipe,
                    "source": release.source.model,
                    "revision": release.source.revision,
                    "report": store.location(f"runs/{release.run}/{REPORT_HTML}"),
                    **report.metrics(),
                },
            )
