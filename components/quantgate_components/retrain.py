"""What a retrain takes from the live release, and when it does nothing."""

import re
from collections.abc import Mapping
from typing import Any

from quantgate_components.plan import Plan
from quantgate_components.store.history import withdrawal
from quantgate_components.store.records import Release, RunRecord
from quantgate_components.store.store import LATEST, Store

CHANGEABLE = ("model", "revision", "data", "calibration", "adapter", "train")
NONE = "none"
"""As a value, this drops what the live release had."""


def newest_record(store: Store, release: Release) -> RunRecord:
    """A later run may have found the same files in another place."""
    own = store.run(release.run)
    return next((each for each in store.runs(own.key) if (each.digest, each.verdict) == (own.digest, "pass")), own)


def inherit(store: Store, changes: Mapping[str, Any]) -> dict[str, Any]:
    """The live release's parameters, with the changes that are not empty."""
    live = store.live(LATEST)
    record = newest_record(store, live)
    parameters = record.request.repeatable()
    is_commit = re.fullmatch(r"[0-9a-f]{7,40}", parameters["revision"])
    if changes.get("model"):
        parameters |= {"revision": "", "gguf": []}
    elif is_commit and record.source.revision.startswith(parameters["revision"]):
        parameters["revision"] = ""
    # An environment that is deployed to has a placement of its own.
    parameters["placement"] = changes.get("placement") or ("" if changes.get("deploy") else parameters["placement"])
    given = {key: "" if changes[key] == NONE else changes[key] for key in CHANGEABLE if changes.get(key)}
    return parameters | given | {"retrains": live.number}


def why_idle(store: Store, plan: Plan) -> str:
    releases = store.releases(LATEST)[: plan.head]
    live = releases[-1]
    if store.run(live.run).inputs == plan.inputs:
        return "" if plan.request.force else f"Nothing has changed since release {live.number}."
    rollback = withdrawal(releases, "", plan.source) if plan.source.identity != live.source.identity else None
    left = (releases[release.number - 2] for release in releases if release.restores)
    for release in left:
        if not rollback and store.run(release.run).inputs == plan.inputs:
            rollback = withdrawal(releases, release.digest, release.source)
    if rollback:
        return f"Release {rollback.number} rolled this model back, so it is left out: `quantgate run` brings it back."
    return ""


def wants_deploy(store: Store, plan: Plan, digest: str, *, changed: bool) -> bool:
    """A retrain makes up for a deploy that failed, and overrides nothing that a person did in the environment."""
    if not (plan.request.deploy and plan.request.retrains):
        return bool(plan.request.deploy)
    releases = store.releases(plan.request.deploy.environment)
    been_there = not changed and any(release.digest == digest for release in releases)
    return not (been_there or withdrawal(releases, digest, store.live(LATEST).source))
