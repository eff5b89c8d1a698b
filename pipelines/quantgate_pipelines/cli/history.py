"""`quantgate history` and `prune`."""

from typing import TYPE_CHECKING, Annotated

import typer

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


def prune(
    name: Name,
    keep: Annotated[int, typer.Option(help="How many of each environment's newest artifacts to keep.")] = 3,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    store: StoreUri = None,
    as_json: AsJson = False,
) -> None:
    """Remove the artifacts that no recent release needs. Records and reports stay."""
    from quantgate_pipelines.client import Client

    pruned = Client(store).prune(name, keep=keep, dry_run=dry_run)
    if as_json:
        print_json(pruned.model_dump())
        return
    for digest in pruned.removed:
        typer.echo(f"{'Would remove' if dry_run else 'Removed'} {digest:.12}")
    typer.echo(f"That frees {pruned.freed_bytes / 1e6:,.0f} MB, and keeps {len(pruned.kept)}.")


def _notes(release: Release) -> str:
    canary = release.deployment and release.deployment.canary
    notes = (("from {}", release.origin), ("back to {}", release.restores), ("canary at {}%", canary))
    return ", ".join(note.format(value) for note, value in notes if value)
