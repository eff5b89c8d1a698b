"""What an environment's log of releases says: where a rollback goes, and what rollbacks have withdrawn."""

import itertools
from collections.abc import Sequence

from quantgate_components.store.records import Release
from quantgate_runtime.artifact import Source
from quantgate_runtime.errors import InputError


def serves_the_same(first: Release, second: Release) -> bool:
    """The cluster's address is left out, since it depends on where the deploy was run."""
    one, other = (each.deployment and each.deployment.model_dump(exclude={"cluster"}) for each in (first, second))
    return first.digest == second.digest and one == other


def rollback_target(releases: Sequence[Release], number: int | None = None) -> Release:
    """The release before the live one. After a rollback, the one before that which it restored."""
    live = releases[-1]
    if number is not None:
        if not 1 <= number < live.number:
            raise InputError(f"--to is {number}, and release {live.number} is live: give an earlier one.")
        return releases[number - 1]
    for earlier in reversed(releases[: _position(releases, live) - 1]):
        was_canary = earlier.deployment and earlier.deployment.canary
        withdrawn = withdrawal(releases, earlier.digest, earlier.source)
        if not (was_canary or withdrawn or serves_the_same(earlier, live)):
            return earlier
    raise InputError(f"{live.environment} has no earlier release to go back to: name one with --to, or deploy.")


def withdrawal(releases: Sequence[Release], digest: str, source: Source) -> Release | None:
    """The rollback that left this artifact or its source, unless it has been released again since."""
    for before, release in reversed(list(itertools.pairwise(releases))):
        if release.digest == digest:
            return None
        same_source = release.source.identity == source.identity
        if release.restores is None:
            if same_source:
                return None
        elif before.digest == digest or (before.source.identity == source.identity and not same_source):
            return release
    return None


def _position(releases: Sequence[Release], release: Release) -> int:
    return _position(releases, releases[release.restores - 1]) if release.restores else release.number
