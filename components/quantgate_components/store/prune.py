"""Remove the artifacts that no recent release needs. Records, reports and releases all stay."""

import time
from collections import defaultdict
from contextlib import suppress
from pathlib import PurePosixPath

from quantgate_components.store.history import rollback_target
from quantgate_components.store.store import Store
from quantgate_runtime.artifact import MANIFEST
from quantgate_runtime.errors import InputError
from quantgate_runtime.settings import Frozen

KEEP = 3
_HOLD_SECONDS = 24 * 3600


class Pruned(Frozen):
    removed: list[str]
    kept: list[str]
    freed_bytes: int


def prune(store: Store, keep: int = KEEP, *, dry_run: bool = False) -> Pruned:
    if keep < 1:
        raise InputError(f"--keep is {keep}: keep at least the live release.")
    artifacts = defaultdict[str, dict[str, int]](dict)
    for path, size in store.objects.sizes("artifacts").items():
        artifacts[PurePosixPath(path).parts[1]][path] = size
    removed = sorted(artifacts.keys() - _needed(store, keep))
    if not dry_run:
        removed = [digest for digest in removed if _remove(store, digest, list(artifacts[digest]), keep)]
    freed = sum(size for digest in removed for size in artifacts[digest].values())
    return Pruned(removed=removed, kept=sorted(artifacts.keys() - removed), freed_bytes=freed)


def _remove(store: Store, digest: str, paths: list[str], keep: int) -> bool:
    """Whoever takes a hold after the manifest has gone finds the artifact missing. An earlier hold is seen here."""
    manifest = f"artifacts/{digest}/{MANIFEST}"
    content, unneeded = store.objects.read(manifest), False
    store.objects.delete(manifest)
    try:
        unneeded = digest not in _needed(store, keep)
    finally:
        if content and not unneeded:
            store.objects.write(manifest, content)
    if unneeded:
        for path in paths:
            store.objects.delete(path)
        store.objects.drop_empty_folder(f"artifacts/{digest}")
    return unneeded


def _needed(store: Store, keep: int) -> set[str]:
    """Holds and pending files are read before the logs, since each ends only after its release is appended."""
    holds = (name.split("-") for name in store.objects.children("holds"))
    needed = {digest for digest, since, _ in holds if time.time() - int(since) < _HOLD_SECONDS}
    needed |= {PurePosixPath(path).stem for path in store.objects.sizes("pending")}
    for environment in store.environments():
        releases = store.releases(environment)
        needed.update(list(dict.fromkeys(release.digest for release in reversed(releases)))[:keep])
        # Behind a canary, an earlier release still takes the rest of the traffic.
        whole = [release for release in releases if not (release.deployment and release.deployment.canary)]
        needed.update(release.digest for release in whole[-1:])
        if releases and keep > 1:
            with suppress(InputError):
                needed.add(rollback_target(releases).digest)
    return needed
