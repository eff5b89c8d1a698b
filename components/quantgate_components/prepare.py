"""The first step: check the parameters, place the steps, and find out before building whether a deploy could work."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from quantgate_components.deploy.draft import Site
from quantgate_components.deploy.placement import SPOT_TOLERATIONS, Json, node_affinity
from quantgate_components.deploy.settings import DeploySettings, Destination
from quantgate_components.hub.snapshot import locate
from quantgate_components.request import Request
from quantgate_components.store.store import Store
from quantgate_runtime.command import default_name
from quantgate_runtime.errors import InputError


@dataclass(frozen=True)
class Prepared:
    request: Request
    affinity: Json
    """With the tolerations, this puts a step on the kind of CPU that will serve."""
    tolerations: list[Json]


def parse_parameters(parameters: Mapping[str, Any]) -> tuple[Request, Destination]:
    fields = dict(parameters)
    changes = fields.pop("deploy_settings") | ({"placement": chosen} if (chosen := fields.pop("placement")) else {})
    destination = Destination(namespace=fields.pop("namespace"), environment=fields.pop("env"), changes=changes)
    if not fields["deploy"] and (destination.namespace or destination.environment):
        raise InputError("A namespace or an environment is given, and nothing is to be deployed: add --deploy.")
    return Request.parse(**fields | {"deploy": destination if fields["deploy"] else None}), destination


def prepare(parameters: Mapping[str, Any], *, on_cluster: bool) -> Prepared:
    request, destination = parse_parameters(parameters)
    if request.deploy:
        name = request.name or default_name(locate(request.model, request.revision).source.model)
        destination, settings = _pin(Store.create(request.store, name), destination)
        request = request.model_copy(update={"deploy": destination})
    else:
        settings = DeploySettings().changed(destination.changes)
    prepared = Prepared(request, node_affinity(settings.placement), SPOT_TOLERATIONS if settings.spot else [])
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
        nodes.check_nodes(Cluster.connect(default_namespace()), prepared.affinity, prepared.tolerations)
