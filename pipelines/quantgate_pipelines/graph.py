"""The graph of steps, which every pipeline here shares."""

from typing import Any

from kfp import dsl

from quantgate_pipelines import errands, steps
from quantgate_pipelines.images import CUDA_IMAGE, PIPELINE_IMAGE
from quantgate_pipelines.pods import Pods, Size, place, with_gpus, with_hub


def quantize_and_gate(model: Any, *, name: Any, store: Any = "", claim: str = "", **parameters: Any) -> None:
    """Add quantgate's steps to the pipeline that is being defined.

    `model` is an earlier step's `Model` output, saved by its own library. `parameters` are the compiled pipeline's.
    """
    pods = Pods(claim)
    handed = pods.small(errands.hand_over(model=model, store=store, name=name), "Copy the model to the store")
    add_steps(pods, {"model": handed.output, "name": name, "store": store, **parameters})


def add_steps(pods: Pods, parameters: dict[str, Any]) -> None:
    prepared = pods.small(steps.prepare(job=pods.job, **parameters), "Check the parameters").outputs
    nodes = prepared["affinity"], prepared["tolerations"]
    resolve = steps.resolve(request=prepared["request"], images=[PIPELINE_IMAGE, CUDA_IMAGE])
    # The run key holds the kind of CPU, so this step runs where the gate will.
    resolved = place(with_hub(pods.small(resolve, "Pin the source and the data")), *nodes).outputs
    plan, size = resolved["plan"], Size(*nodes, prepared["cpus"], resolved["memory"])
    # Each branch has all its steps, because KFP's local runner cannot join artifacts from branches.
    with dsl.If(resolved["route"] == "build", name="New model"):
        _build(pods, size, resolved, _download(pods, size, plan))
    with dsl.Elif(resolved["route"] == "train", name="New model, to be fine-tuned"):
        tuning = pods.large(steps.fine_tune(plan=plan, source=_download(pods, size, plan)), "Fine-tune", size)
        _build(pods, size, resolved, with_gpus(tuning, resolved["gpus"], resolved["training_image"]).output)
    with dsl.Else(name="Run before"):
        _conclude(pods, size, plan, plan, known=True)


def _download(pods: Pods, size: Size, plan: Any) -> Any:
    return with_hub(pods.large(steps.download(plan=plan), "Download the source", size)).output


def _build(pods: Pods, size: Size, resolved: Any, source: Any) -> None:
    plan = resolved["plan"]
    answers = pods.large(steps.reference(plan=plan, source=source), "Record the source's answers", size).output
    converted = pods.large(steps.convert(plan=plan, source=source, answers=answers), "Convert", size).output
    shared = {"plan": plan, "answers": answers, "converted": converted}
    # One at a time, because a candidate that fails is timed in its own step.
    with dsl.ParallelFor(resolved["Output"], name="Recipes", parallelism=1) as recipe:
        built = with_hub(pods.placed(steps.candidate(recipe=recipe, **shared), "Quantize and score", size)).output
    selected = pods.placed(steps.select(candidates=dsl.Collected(built), **shared), "Pick the fastest", size).output
    _conclude(pods, size, plan, selected, known=False)


def _conclude(pods: Pods, size: Size, plan: Any, run: Any, *, known: bool) -> None:
    published = pods.placed(steps.publish(plan=plan, run=run, known=known), "Report and release", size).outputs
    # The local runner takes a lone `If` to be false unless it reads a step's return value.
    with dsl.If(published["Output"] == "refuse", name="Refused"):
        pods.small(steps.refuse(reason=published["reason"]), "Refused: see the report")
    with dsl.If(published["Output"] == "deploy", name="To be deployed"):
        pods.small(steps.deploy(plan=plan, release=published["release"]), "Deploy and verify")
