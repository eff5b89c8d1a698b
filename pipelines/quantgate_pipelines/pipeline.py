"""The pipeline's graph. `python -m quantgate_pipelines.pipeline FILE` compiles it."""

import sys
from typing import Any

from kfp import compiler, dsl

from quantgate_pipelines import steps


def _publish(run: Any, *, known: bool) -> None:
    refusal = steps.publish(run=run, known=known).set_caching_options(False).output
    with dsl.If(refusal != "", name="refused"):
        steps.refuse(reason=refusal).set_caching_options(False)


def _build(resolved: Any) -> Any:
    """Nothing is cached: KFP's cache key knows neither the node's CPU nor what a branch points to now."""
    plan = resolved.outputs["plan"]
    source = steps.download(plan=plan).set_caching_options(False).output
    answers = steps.reference(plan=plan, source=source).set_caching_options(False).output
    converted = steps.convert(plan=plan, source=source, answers=answers).set_caching_options(False).output
    shared = {"plan": plan, "answers": answers, "converted": converted}
    # One at a time, because a candidate that fails is timed in its own step.
    with dsl.ParallelFor(resolved.outputs["Output"], name="recipes", parallelism=1) as recipe:
        built = steps.candidate(recipe=recipe, **shared).set_caching_options(False).output
    return steps.select(candidates=dsl.Collected(built), **shared).set_caching_options(False).output


@dsl.pipeline(name="quantgate")
def quantgate_pipeline(  # type: ignore[no-untyped-def]  # KFP reads a return annotation as an output.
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
):
    """Quantize a model, and release the fastest candidate that still answers like the original.

    Args:
        model: A Hugging Face id or URL, or a folder.
        store: Where artifacts, run records and releases are kept.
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
    """
    resolved = steps.resolve(
        model=model,
        name=name,
        revision=revision,
        task=task,
        recipes=recipes,
        gguf=gguf,
        quality=quality,
        thresholds=thresholds,
        prompts=prompts,
        data=data,
        calibration=calibration,
        store=store,
        force=force,
        requested_by=requested_by,
    ).set_caching_options(False)
    with dsl.If(resolved.outputs["build"] == True, name="new"):  # noqa: E712
        _publish(_build(resolved), known=False)
    with dsl.Else(name="run-before"):
        _publish(resolved.outputs["plan"], known=True)


def arguments(fields: dict[str, Any]) -> dict[str, Any]:
    """A request's fields as the pipeline's parameters."""
    return fields | {"recipes": ",".join(fields["recipes"])}


if __name__ == "__main__":
    compiler.Compiler().compile(quantgate_pipeline, sys.argv[1])
