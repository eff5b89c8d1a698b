"""The first step: check the parameters, place the steps, and find out before building whether a deploy could work."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from quantgate_components.deploy.draft import Site
from quantgate_components.deploy.placement import SPOT_TOLERATIONS, Json, node_affinity
from quantgate_components.deploy.settings import DeploySettings, Destination
from quantgate_components.hub.snapshot import name_for
from quantgate_components.request import Request
from quantgate_components.retrain import CHANGEABLE, inherit
from quantgate_components.store.location import Location
from quantgate_components.store.store import Store
from quantgate_runtime.errors import InputError


@dataclass(frozen=True)
class Prepared:
    request: Request
    affinity: Json
    """With the tolerations, this puts a step on the kind of CPU that will serve."""
    tolerations: list[Json]
    cpus: int
    """As many as a replica will have."""


def parse_parameters(parameters: Mapping[str, Any]) -> tuple[Request, Destination]:
    fields = dict(parameters)
    placement, deploy = fields.pop("placement", ""), fields.pop("deploy", False)
    changes = fields.pop("deploy_settings", {}) | ({"placement": placement} if placement else {})
    destination = Destination(namespace=fields.pop("namespace", ""), environment=fields.pop("env", ""), changes=changes)
    if not deploy and (destination.namespace or destination.environment):
        raise InputError("A namespace or an environment is given, and nothing is to be deployed: add --deploy.")
    DeploySettings().changed({"placement": placement or "amx"})
    return Request.parse(**fields | {"deploy": destination if deploy else None}), destination


def cluster_store(store: str, *, on_cluster: bool = True) -> str:
    """In a pod, the default comes from the Secret quantgate-store."""
    if not (store := store or os.environ.get("QUANTGATE_STORE", "")):
        raise InputError("No store is named: fill in `store`, or add QUANTGATE_STORE to the Secret quantgate-store.")
    if on_cluster and Location.parse(store).is_plain_folder:
        raise InputError(f"The cluster cannot reach the folder {store}: use a store in S3, GCS, Azure or a claim.")
    return store


def prepare(parameters: Mapping[str, Any], *, on_cluster: bool) -> Prepared:
    fields = {**parameters, "store": cluster_store(parameters["store"], on_cluster=on_cluster)}
    if fields.pop("retrain"):
        own = {key: value for key, value in fields.items() if key not in CHANGEABLE}
        fields = own | inherit(Store(fields["store"], fields["name"]), fields)
    request, destination = parse_parameters(fields)
    request = request.model_copy(update={"name": request.name or name_for(request.model)})
    if request.deploy:
        destination, settings = _pin(Store.create(request.store, request.name), destination)
        request = request.model_copy(update={"deploy": destination})
    else:
        settings = DeploySettings().changed(destination.changes)
    request = request.model_copy(update={"placement": settings.placement})
    tolerations = SPOT_TOLERATIONS if settings.spot else []
    prepared = Prepared(request, node_affinity(settings.placement), tolerations, settings.cpus)
    if (on_cluster or request.deploy) and not settings.scale_from_zero:
        _check_nodes(prepared)
    return prepared


def _pin(store: Store, destination: Destination) -> tuple[Destination, DeploySettings]:
    """Fix the names, and the release that is live now, so that a slow run cannot replace a newer one."""
    from quantgate_components.deploy import preflight
    from quantgate_components.deploy.cluster import Cluster

    site = Site.of(store, destination)
    preflight.check_readable(store.root, site.settings)
    cluster = Cluster.connect(site.namespace)
    preflight.check_cluster(cluster, site.settings, store.root, print)
    preflight.check_same_place(cluster, site.releases[-1] if site.releases else None, move=False)
    pinned = {"namespace": site.namespace, "environment": site.environment, "head": len(site.releases)}
    return destination.model_copy(update=pinned), site.settings


def _check_nodes(prepared: Prepared) -> None:
    from quantgate_components.deploy import nodes, preflight
    from quantgate_components.deploy.cluster import Cluster, default_namespace

    with preflight.if_allowed("the nodes", print):
        nodes.check_nodes(Cluster.connect(default_namespace()), prepared.affinity, prepared.tolerations, prepared.cpus)
