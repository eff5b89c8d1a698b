"""`quantgate history`."""

from typing import TYPE_CHECKING

from quantgate_pipelines.cli.common import AsJson, Environment, Name, StoreUri, console, print_json, table

if TYPE_CHECKING:
    from quantgate_components.store.records import Release


def history(name: Name, env: Environment = "latest", store: StoreUri = None, as_json: AsJson = False) -> None:
    """List a model's releases, oldest first. The last is live."""
    from quantgate_pipelines.client import Client

    releases = Client(store).history(name, env)
    if as_json:
        print_json([release.model_dump(mode="json") for release in releases])
        return
    rows = table("release", "digest", "recipe", "source", "when (UTC)", "by", "")
    for release in releases:
        source = f"{release.source.model} at {release.source.revision[:10]}"
        when = f"{release.at:%Y-%m-%d %H:%M}"
        rows.add_row(
            str(release.number), release.digest[:12], release.recipe, source, when, release.by, _notes(release)
        )
    console().print(rows if releases else f"{name} has no release in {env}.")


def _notes(release: Release) -> str:
    canary = release.deployment and release.deployment.canary
    notes = (("from {}", release.origin), ("back to {}", release.restores), ("canary at {}%", canary))
    return ", ".join(note.format(value) for note, value in notes if value)
