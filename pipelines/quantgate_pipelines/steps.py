"""The pipeline's steps. KFP copies each function's source into the pipeline, so each imports what it uses."""

from typing import NamedTuple

from kfp import dsl
from kfp.dsl import Artifact, Input, Model, Output

from quantgate_pipelines.images import PIPELINE_IMAGE

component = dsl.component(base_image=PIPELINE_IMAGE, install_kfp_package=False)


@component
def prepare(
    model: str,
    name: str,
    revision: str,
    task: str,
    recipes: str,
    gguf: list[str],
    quality: str,
    thresholds: dict[str, float],
    prompts: dict[str, str],
    data: str,
    calibration: str,
    store: str,
    force: bool,
    requested_by: str,
    placement: str,
    deploy: bool,
    namespace: str,
    env: str,
    deploy_settings: dict,  # type: ignore[type-arg]
) -> NamedTuple("Prepared", [("request", str), ("affinity", dict), ("tolerations", list)]):  # type: ignore[valid-type]
    """Check the parameters, and choose the nodes for the steps whose results depend on the CPU."""
    fields = dict(locals())
    import os

    from quantgate_components.prepare import prepare
    from quantgate_pipelines.events import step

    with step("prepare") as summary:
        prepared = prepare(fields, on_cluster="KFP_POD_NAME" in os.environ)
        destination = prepared.request.deploy
        summary.text = f"{destination.namespace} can take it" if destination else ""
    return prepared.request.model_dump_json(), prepared.affinity, prepared.tolerations


@component
def resolve(request: str, plan: Output[Artifact], build: dsl.OutputPath(bool)) -> list[str]:  # type: ignore[valid-type]
    """Pin the source and the data, refuse what cannot work, and look for an earlier run with the same key."""
    from pathlib import Path

    from quantgate_components.request import Request
    from quantgate_components.resolve import resolve
    from quantgate_pipelines.events import step

    with step("resolve") as summary:
        planned, known = resolve(Request.model_validate_json(request), Path(plan.path))
        source = planned.snapshot.source
        summary.text = f"{source.model} at {source.revision[:10]}, {'run before' if known else planned.task}"
    Path(build).write_text("false" if known else "true")
    return planned.recipes


@component
def download(plan: Input[Artifact], source: Output[Model]) -> None:
    """Fetch only the files that the model needs."""
    from pathlib import Path

    from quantgate_components import files
    from quantgate_components.plan import PLAN, Plan
    from quantgate_pipelines.events import step

    with step("download") as summary:
        snapshot = files.load(Plan, Path(plan.path), PLAN).snapshot
        snapshot.download(Path(source.path))
        summary.text = f"{len(snapshot.files)} files, {sum(snapshot.files.values()) / 1e6:,.0f} MB"


@component
def reference(plan: Input[Artifact], source: Input[Model], answers: Output[Artifact]) -> None:
    """Record the source model's answers, in FP32."""
    from pathlib import Path

    from quantgate_components.gate.reference import write_reference
    from quantgate_pipelines.events import step

    with step("reference") as summary:
        rows = write_reference(Path(plan.path), Path(source.path), Path(answers.path))
        summary.text = f"the source's answers for {rows:,} rows"


@component
def convert(plan: Input[Artifact], source: Input[Model], answers: Input[Artifact], converted: Output[Model]) -> None:
    """Export the source unquantized, and check that it still gives the same answers."""
    from pathlib import Path

    from quantgate_components.quantize.convert import convert
    from quantgate_pipelines.events import step

    with step("convert") as summary:
        conversion = convert(Path(plan.path), Path(source.path), Path(answers.path), Path(converted.path))
        verb = "matches" if conversion.outcome == "pass" else "differs from"
        summary.text = f"{conversion.precision} {conversion.settings.format.upper()} {verb} the source"


@component
def candidate(
    recipe: str, plan: Input[Artifact], answers: Input[Artifact], converted: Input[Model], built: Output[Model]
) -> None:
    """Quantize by one recipe, and score the result."""
    from pathlib import Path

    from quantgate_components.gate.candidate import build_candidate
    from quantgate_pipelines.events import step

    with step(recipe) as summary:
        folders = (Path(artifact.path) for artifact in (plan, answers, converted, built))
        result = build_candidate(recipe, *folders)
        summary.text = f"{result.outcome}: {result.problem}" if result.problem else result.outcome


@component
def select(
    plan: Input[Artifact],
    answers: Input[Artifact],
    converted: Input[Model],
    candidates: Input[list[Model]],
    selected: Output[Model],
) -> None:
    """Time the candidates that passed, confirm the fastest, and write the report."""
    from pathlib import Path

    from quantgate_components.gate.select import select
    from quantgate_pipelines.events import step

    with step("select") as summary:
        built = [Path(candidate.path) for candidate in candidates]
        report = select(Path(plan.path), Path(answers.path), Path(converted.path), built, Path(selected.path))
        summary.text = report.recipe or "nothing passes"


@component
def publish(run: Input[Artifact], known: bool, deploy: bool) -> NamedTuple(  # type: ignore[valid-type]
    "Published", [("refusal", str), ("to_deploy", str)]
):
    """Record the run, and release its artifact if it passed. Return the reason if it did not."""
    from pathlib import Path

    from quantgate_components.store.publish import publish, publish_known
    from quantgate_pipelines.events import step

    with step("publish") as summary:
        outcome = (publish_known if known else publish)(Path(run.path))
        summary.text = f"released {outcome.digest!s:.12}" if outcome.changed else "no new release"
        summary.result = outcome.model_dump()
    return "" if outcome.verdict == "pass" else outcome.reason, (deploy and outcome.digest) or ""


@component
def deploy(plan: Input[Artifact], digest: str) -> None:
    """Roll the artifact out on KServe and check its answers. If that fails, put back what was there."""
    from pathlib import Path

    from quantgate_components import files
    from quantgate_components.deploy.draft import draft_deploy
    from quantgate_components.deploy.promote import promote
    from quantgate_components.plan import PLAN, Plan
    from quantgate_components.store.store import Store
    from quantgate_pipelines.events import exit_on_sigterm, step

    exit_on_sigterm()
    with step("deploy") as summary:
        planned = files.load(Plan, Path(plan.path), PLAN)
        request, store = planned.request, Store(planned.request.store, planned.name)
        assert request.deploy
        outcome = promote(store, draft_deploy(store, request.deploy, request.requested_by, digest=digest), print)
        summary.text = f"release {outcome.release} of {outcome.environment} answers correctly"
        summary.result = {"deployed": outcome.model_dump()}


@component
def refuse(reason: str) -> None:
    """Fail the run. A failed step publishes no outputs, so this is not the step that writes the report."""
    raise SystemExit(reason)
