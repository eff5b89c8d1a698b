"""The steps around a run: handing a trained model over, telling a webhook, and deploying for the SDK."""

from kfp import dsl
from kfp.dsl import Input, Model

from quantgate_pipelines.steps import component


@component
def hand_over(model: Input[Model], store: str, name: str) -> str:
    """Copy a model from Kubeflow's artifacts to the store, where a later retrain can read it too."""
    from quantgate_components.hub.snapshot import locate
    from quantgate_components.prepare import cluster_store
    from quantgate_components.store.staging import stage_folder
    from quantgate_components.store.store import Store
    from quantgate_pipelines.events import on_cluster, step

    with step("hand over"):
        return stage_folder(Store.create(cluster_store(store, on_cluster=on_cluster()), name), locate(model.path, ""))


@component
def notify(webhook: str, store: str, name: str, job: str, status: dsl.PipelineTaskFinalStatus) -> None:
    """Tell the webhook how the run ended, however it did."""
    import os

    from quantgate_pipelines.events import Event, step
    from quantgate_pipelines.journal import Journal
    from quantgate_pipelines.webhook import message, send
    from quantgate_runtime.errors import QuantgateError

    if url := webhook or os.environ.get("QUANTGATE_WEBHOOK"):
        with step("notify"):
            try:
                events = Journal(store, name, job).events()
            except QuantgateError as error:
                events = [Event("notify", "failed", str(error), status=1)]
            send(url, message(name, job, events))


@component
def change_release(verb: str, store: str, name: str, requested_by: str, options: str, job: str) -> None:
    """Deploy or roll back with the pipeline's account, for a caller who has no kubeconfig."""
    import json

    from quantgate_pipelines.events import exit_on_sigterm, step
    from quantgate_pipelines.journal import Journal
    from quantgate_pipelines.releases import ReleaseClient

    exit_on_sigterm()
    with step(verb, Journal(store, name, job)) as summary:
        client = ReleaseClient(store, user=requested_by)
        outcome = {"deploy": client.deploy, "rollback": client.rollback}[verb](  # type: ignore[operator]
            name, on_progress=print, **json.loads(options)
        )
        summary.result, summary.final = outcome.model_dump(), True
