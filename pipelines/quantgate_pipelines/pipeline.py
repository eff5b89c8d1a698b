"""The pipeline's graph."""

from typing import Any

from kfp import dsl

from quantgate_pipelines import steps
from quantgate_pipelines.pods import Pods, place


def make_pipeline(claim: str = "") -> Any:
    """`claim` names the PersistentVolumeClaim to mount, for a store at pvc://CLAIM."""
    pods = Pods(claim)

    @dsl.pipeline(name="quantgate")
    def quantgate(  # type: ignore[no-untyped-def]  # KFP reads a return annotation as an output.
        model: str,
        store: str,
        name: str = "",
        revision: str = "",
        task: str = "",
        recipes: str = "",
        gguf: list[str] = [],  # noqa: B006
        quality: str = "strict",
        thresholds: dict[str, float] = {},  # noqa: B006
        prompts: dict[str, str] = {},  # noqa: B006
        data: str = "",
        calibration: str = "",
        force: bool = False,
        requested_by: str = "",
        placement: str = "",
        deploy: bool = False,
        namespace: str = "",
        env: str = "",
        deploy_settings: dict = {},  # type: ignore[type-arg]  # noqa: B006
    ):
        """Quantize a model, and release the fastest candidate that still answers like the original.

        Args:
            model: A Hugging Face id or URL, or a folder.
            store: Where artifacts, run records and releases are kept, such as s3://bucket/models.
            name: The name to release under. By default, the last part of the model's id.
            revision: A branch, tag or commit. By default, main.
            task: The model's task. By default, it is worked out from the model.
            recipes: Recipes to try, separated by commas. By default, all that suit the task.
            gguf: Ready-made GGUF files to gate beside them, each as REPO:FILE or a path.
            quality: strict or balanced.
            thresholds: Overrides for single thresholds, such as {"mean_cosine": 0.998}.
            prompts: Prompts that the model needs and does not declare, such as {"query": "query: "}.
            data: A text file to judge on, with one text on each line. By default, the built-in probes.
            calibration: A text file to calibrate on. By default, 64 rows are set aside from the data.
            force: Build again even if an earlier run had the same source, data and settings.
            requested_by: Who to record as having asked for the run.
            placement: amx or prefer-amx, for the gate and the service. By default the environment's own, or amx.
            deploy: Whether to roll a passing artifact out on KServe.
            namespace: Where to deploy. By default the environment's own, or the run's.
            env: The environment to deploy to. By default, it is named for the namespace.
            deploy_settings: Changes to the environment's settings, such as {"cpus": 8, "max_replicas": 4}.
        """
        parameters = {key: value for key, value in locals().items() if key != "pods"}
        prepared = pods.with_store(steps.prepare(**parameters)).outputs
        nodes = prepared["affinity"], prepared["tolerations"]
        # The run key holds the kind of CPU, so this step runs where the gate will.
        resolved = place(pods.with_store(steps.resolve(request=prepared["request"])), *nodes).outputs
        plan = resolved["plan"]
        with dsl.If(resolved["build"] == True, name="new"):  # noqa: E712
            _conclude(pods, _build(pods, plan, resolved["Output"], nodes), plan, deploy, known=False)
        with dsl.Else(name="run-before"):
            _conclude(pods, plan, plan, deploy, known=True)

    return quantgate


def _build(pods: Pods, plan: Any, recipes: Any, nodes: tuple[Any, Any]) -> Any:
    source = pods.plain(steps.download(plan=plan)).output
    answers = pods.plain(steps.reference(plan=plan, source=source)).output
    converted = pods.plain(steps.convert(plan=plan, source=source, answers=answers)).output
    shared = {"plan": plan, "answers": answers, "converted": converted}
    # One at a time, because a candidate that fails is timed in its own step.
    with dsl.ParallelFor(recipes, name="recipes", parallelism=1) as recipe:
        built = place(pods.plain(steps.candidate(recipe=recipe, **shared)), *nodes).output
    return place(pods.plain(steps.select(candidates=dsl.Collected(built), **shared)), *nodes).output


def _conclude(pods: Pods, run: Any, plan: Any, deploy: Any, *, known: bool) -> None:
    published = pods.with_store(steps.publish(run=run, known=known, deploy=deploy)).outputs
    with dsl.If(published["refusal"] != "", name="refused"):
        pods.plain(steps.refuse(reason=published["refusal"]))
    with dsl.If(published["to_deploy"] != "", name="to-deploy"):
        pods.with_store(steps.deploy(plan=plan, digest=published["to_deploy"]))
