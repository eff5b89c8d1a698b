"""The steps that do the work. KFP copies each function's source into the pipeline, so each imports what it uses."""

from typing import NamedTuple

from kfp import dsl
from kfp.dsl import HTML, Artifact, Input, Metrics, Model, Output

from quantgate_pipelines.images import PIPELINE_IMAGE

# For its previews, KFP would import torch in every step, and copy rows of the user's data.
component = dsl.component(base_image=PIPELINE_IMAGE, install_kfp_package=False, artifact_previews=False)


@component
def prepare(
    model: str = "",
    store: str = "",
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
    retrain: bool = False,
    job: str = "",
) -> NamedTuple("Prepared", [("request", str), ("affinity", dict), ("tolerations", list), ("cpus", str)]):  # type: ignore[valid-type]
    """Check the parameters, and choose the nodes for the steps whose results depend on the CPU."""
    fields = dict(locals())
    from quantgate_components.prepare import prepare
    from quantgate_pipelines.events import on_cluster, step
    from quantgate_pipelines.journal import Journal

    with step("prepare", Journal(store, name, job)) as summary:
        prepared = prepare(fields, on_cluster=on_cluster())
        destination = prepared.request.deploy
        summary.text = f"{destination.namespace} can take it" if destination else ""
    return prepared.request.model_dump_json(), prepared.affinity, prepared.tolerations, str(prepared.cpus)


@component
def resolve(
    request: str,
    plan: Output[Artifact],
    route: dsl.OutputPath(str),  # type: ignore[valid-type]
    memory: dsl.OutputPath(str),  # type: ignore[valid-type]
    gpus: dsl.OutputPath(str),  # type: ignore[valid-type]
    training_image: dsl.OutputPath(str),  # type: ignore[valid-type]
    images: list[str],
) -> list[str]:
    """Pin the source and the data, refuse what cannot work, and look for an earlier run with the same key."""
    from pathlib import Path

    from quantgate_components.request import Request
    from quantgate_components.resolve import resolve
    from quantgate_components.room import step_memory
    from quantgate_pipelines.events import on_cluster, step
    from quantgate_pipelines.journal import Journal

    asked = Request.model_validate_json(request)
    with step("resolve", Journal(asked.store, asked.name, asked.job)) as summary:
        planned, known = resolve(asked, Path(plan.path), on_cluster=on_cluster())
        source = planned.source
        summary.text = f"{source.model} at {source.revision[:10]}, {'run before' if known else planned.task}"
    Path(route).write_text("known" if known else "train" if asked.train else "build")
    Path(memory).write_text(step_memory(planned))
    Path(gpus).write_text(str(asked.training.gpus))
    Path(training_image).write_text(images[asked.training.gpus])
    return planned.recipes


@component
def download(plan: Input[Artifact], source: Output[Model]) -> None:
    """Fetch only the files that the model needs, and merge its adapter."""
    from pathlib import Path

    from quantgate_components import files
    from quantgate_components.adapt.download import download
    from quantgate_components.plan import PLAN, Plan
    from quantgate_pipelines.events import step
    from quantgate_pipelines.journal import Journal

    with step("download", Journal.of(plan.path)) as summary:
        planned = files.load(Plan, Path(plan.path), PLAN)
        download(planned, Path(source.path))
        sizes = planned.snapshot.files.values()
        summary.text = f"{len(sizes)} files, {sum(sizes) / 1e6:,.0f} MB{', adapter merged' * bool(planned.adapter)}"
    source.metadata.update(planned.source.model_dump(exclude={"training"}, exclude_none=True))


@component
def fine_tune(plan: Input[Artifact], source: Input[Model], tuned: Output[Model]) -> None:
    """Train the source on the user's pairs."""
    from pathlib import Path

    from quantgate_components.adapt.train import train
    from quantgate_pipelines.events import step
    from quantgate_pipelines.journal import Journal

    with step("fine-tune", Journal.of(plan.path)) as summary:
        pairs, loss = train(Path(plan.path), Path(source.path), Path(tuned.path))
        summary.text = f"{pairs:,} pairs, mean loss {loss:.3g}"
    tuned.metadata.update(pairs=pairs, loss=loss)


@component
def reference(plan: Input[Artifact], source: Input[Model], answers: Output[Artifact]) -> None:
    """Record the source model's answers, in FP32."""
    from pathlib import Path

    from quantgate_components.gate.reference import write_reference
    from quantgate_pipelines.events import step
    from quantgate_pipelines.journal import Journal

    with step("reference", Journal.of(plan.path)) as summary:
        rows = write_reference(Path(plan.path), Path(source.path), Path(answers.path))
        summary.text = f"the source's answers for {rows:,} rows"


@component
def convert(plan: Input[Artifact], source: Input[Model], answers: Input[Artifact], converted: Output[Model]) -> None:
    """Export the source unquantized, and check that it still gives the same answers."""
    from pathlib import Path

    from quantgate_components.quantize.convert import convert
    from quantgate_pipelines.events import step
    from quantgate_pipelines.journal import Journal

    with step("convert", Journal.of(plan.path)) as summary:
        summary.text = ", ".join(
            f"{each.precision} {each.settings.format.upper()} {'matches' if each.outcome == 'pass' else 'differs'}"
            for each in convert(Path(plan.path), Path(source.path), Path(answers.path), Path(converted.path))
        )


@component
def candidate(
    recipe: str, plan: Input[Artifact], answers: Input[Artifact], converted: Input[Model], built: Output[Model]
) -> None:
    """Quantize by one recipe, and score the result."""
    from pathlib import Path

    from quantgate_components.gate.candidate import build_candidate
    from quantgate_pipelines.events import step
    from quantgate_pipelines.journal import Journal

    with step(recipe, Journal.of(plan.path)) as summary:
        folders = (Path(artifact.path) for artifact in (plan, answers, converted, built))
        result = build_candidate(recipe, *folders)
        summary.text = f"{result.outcome}: {result.problem}" if result.problem else result.outcome
    built.metadata.update(recipe=recipe, outcome=result.outcome)


@component
def select(
    plan: Input[Artifact],
    answers: Input[Artifact],
    converted: Input[Model],
    candidates: Input[list[Model]],
    selected: Output[Model],
) -> None:
    """Time the candidates that passed, and confirm the fastest."""
    from pathlib import Path

    from quantgate_components.gate.select import select
    from quantgate_pipelines.events import step
    from quantgate_pipelines.journal import Journal

    with step("select", Journal.of(plan.path)) as summary:
        built = [Path(candidate.path) for candidate in candidates]
        report = select(Path(plan.path), Path(answers.path), Path(converted.path), built, Path(selected.path))
        summary.text = report.recipe or "nothing passes"


@component
def publish(
    plan: Input[Artifact],
    run: Input[Artifact],
    known: bool,
    metrics: Output[Metrics],
    report: Output[HTML],
    release: Output[Model],
    reason: dsl.OutputPath(str),  # type: ignore[valid-type]
) -> str:
    """Compare with the live release, record the run, and release what passed. Return what to do next."""
    from pathlib import Path

    from quantgate_components import files
    from quantgate_components.plan import PLAN, Plan
    from quantgate_components.report.report import REPORT_HTML
    from quantgate_components.retrain import wants_deploy
    from quantgate_components.store.publish import publish, publish_known
    from quantgate_components.store.store import Store
    from quantgate_pipelines.events import step
    from quantgate_pipelines.journal import Journal

    with step("publish", Journal.of(plan.path)) as summary:
        outcome = (publish_known if known else publish)(Path(run.path))
        planned = files.load(Plan, Path(plan.path), PLAN)
        store = Store(planned.request.store, planned.name)
        deploys = outcome.digest and wants_deploy(store, planned, outcome.digest, changed=outcome.changed)
        metrics.metadata.update(store.report(outcome.run).metrics())
        store.objects.download(f"runs/{outcome.run}/{REPORT_HTML}", Path(report.path))
        Path(release.path).write_text(outcome.model_dump_json(indent=1), encoding="utf-8")
        release.metadata.update(outcome.model_dump(exclude={"warnings"}, exclude_none=True))
        summary.text = f"released {outcome.digest!s:.12}" if outcome.changed else "no new release"
        summary.result, summary.final = outcome.model_dump(), not deploys
    Path(reason).write_text(outcome.reason, encoding="utf-8")
    return "refuse" if outcome.verdict != "pass" else "deploy" if deploys else "stop"


@component
def deploy(plan: Input[Artifact], release: Input[Model]) -> None:
    """Roll the artifact out on KServe and check its answers. If that fails, put back what was there."""
    from pathlib import Path

    from quantgate_components import files
    from quantgate_components.deploy.draft import draft_deploy
    from quantgate_components.deploy.promote import promote
    from quantgate_components.plan import PLAN, Plan
    from quantgate_components.store.publish import RunOutcome
    from quantgate_components.store.store import Store
    from quantgate_pipelines.events import exit_on_sigterm, step
    from quantgate_pipelines.journal import Journal

    exit_on_sigterm()
    with step("deploy", Journal.of(plan.path)) as summary:
        planned = files.load(Plan, Path(plan.path), PLAN)
        request, store = planned.request, Store(planned.request.store, planned.name)
        digest = RunOutcome.model_validate_json(Path(release.path).read_bytes()).digest
        assert request.deploy and digest
        draft = draft_deploy(store, request.deploy, request.requested_by, digest=digest, reindex=request.reindex)
        outcome = promote(store, draft, print)
        summary.text = f"release {outcome.release} of {outcome.environment} answers correctly"
        summary.result, summary.final = {"deployed": outcome.model_dump()}, True


@component
def refuse(reason: str) -> None:
    """Fail the run. A failed step publishes no outputs, so this is not the step that shows the report."""
    from quantgate_pipelines.events import show_as_the_reason

    show_as_the_reason(reason)
    raise SystemExit(reason)
