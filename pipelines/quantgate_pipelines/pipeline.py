"""The pipelines and their parameters. KFP reads a return annotation as an output, so they have none."""

from typing import Any

from kfp import dsl

from quantgate_pipelines import errands
from quantgate_pipelines.graph import add_steps
from quantgate_pipelines.pods import Pods, with_secret


def run_pipeline(pods: Pods) -> Any:
    @dsl.pipeline(name="quantgate")
    def quantgate(  # type: ignore[no-untyped-def]
        model: str,
        store: str = f"pvc://{pods.claim}" if pods.claim else "",
        name: str = "",
        revision: str = "",
        task: str = "",
        recipes: str = "",
        gguf: list[str] = [],  # noqa: B006
        quality: str = "strict",
        optimize: str = "throughput",
        thresholds: dict[str, float] = {},  # noqa: B006
        prompts: dict[str, str] = {},  # noqa: B006
        data: str = "",
        calibration: str = "",
        adapter: str = "",
        train: str = "",
        training: dict = {},  # type: ignore[type-arg]  # noqa: B006
        step_memory_gib: int = 0,
        force: bool = False,
        reindex: bool = False,
        requested_by: str = "",
        placement: str = "",
        deploy: bool = False,
        namespace: str = "",
        env: str = "",
        deploy_settings: dict = {},  # type: ignore[type-arg]  # noqa: B006
    ):
        """Quantize a model, and release the fastest candidate that still answers like the original.

        Args:
            model: A Hugging Face id or URL, or a folder in a bucket.
            store: Where artifacts, run records and releases are kept, such as s3://bucket/models.
                By default, QUANTGATE_STORE in the Secret quantgate-store.
            name: The name to release under. By default, the last part of the model's id.
            revision: A branch, tag or commit. By default, main.
            task: The model's task. By default, it is worked out from the model.
            recipes: Recipes to try, separated by commas. By default, all that suit the task.
            gguf: Ready-made GGUF files to gate beside them, each as REPO:FILE or a URI.
            quality: strict or balanced.
            optimize: What the winner is best at: throughput, latency or memory.
            thresholds: Overrides for single thresholds, such as {"mean_cosine": 0.998}.
            prompts: Prompts that the model needs and does not declare, such as {"query": "query: "}.
            data: The URI of a file of texts or labelled rows to judge on. By default, the built-in probes.
            calibration: The URI of a file to calibrate on. By default, 64 rows are set aside from the data.
            adapter: A PEFT LoRA adapter to merge first, as a Hugging Face id or a URI.
            train: The URI of a file of pairs or labelled texts to fine-tune an embedding model on first.
            training: Its settings, such as {"epochs": 2, "batch_size": 32, "learning_rate": 5e-5, "gpus": 1}.
            step_memory_gib: Memory for each of the large steps. By default, from the size of the model.
            force: Build again even if an earlier run had the same source, data and settings.
            reindex: Replace the live release even if its stored vectors must then be made again.
            requested_by: Who to record as having asked for the run.
            placement: amx or prefer-amx, for the gate and the service. By default the environment's own, or amx.
            deploy: Whether to roll a passing artifact out on KServe.
            namespace: Where to deploy. By default the environment's own, or the run's.
            env: The environment to deploy to. By default, it is named for the namespace.
            deploy_settings: Changes to the environment's settings, such as {"cpus": 8, "max_replicas": 4}.
        """
        add_steps(pods, _arguments(locals()))

    return quantgate


def retrain_pipeline(pods: Pods) -> Any:
    @dsl.pipeline(name="quantgate-retrain")
    def retrain(  # type: ignore[no-untyped-def]
        name: str,
        store: str,
        model: str = "",
        revision: str = "",
        data: str = "",
        calibration: str = "",
        adapter: str = "",
        train: str = "",
        force: bool = False,
        reindex: bool = False,
        requested_by: str = "",
        placement: str = "",
        deploy: bool = False,
        namespace: str = "",
        env: str = "",
        webhook: str = "",
    ):
        """Repeat the live release's run, if its source or its data has changed."""
        parameters = _arguments(locals()) | {"retrain": True}
        del parameters["webhook"]
        if pods.local:
            add_steps(pods, parameters)
            return
        notify = pods.small(errands.notify(webhook=webhook, store=store, name=name, job=pods.job), "Tell the webhook")
        with dsl.ExitHandler(with_secret(notify, "quantgate-webhook", "QUANTGATE_WEBHOOK"), name="Retrain"):
            add_steps(pods, parameters)

    return retrain


def release_pipeline(pods: Pods) -> Any:
    @dsl.pipeline(name="quantgate-release")
    def release(verb: str, store: str, name: str, requested_by: str, options: str):  # type: ignore[no-untyped-def]
        """Deploy or roll back."""
        arguments = _arguments(locals())
        pods.small(errands.change_release(job=pods.job, **arguments), "Roll out and verify")

    return release


def _arguments(variables: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in variables.items() if key != "pods"}


PIPELINES = {"run": run_pipeline, "retrain": retrain_pipeline, "release": release_pipeline}
