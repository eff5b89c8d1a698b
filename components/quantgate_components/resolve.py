"""The resolve step: refuse what cannot work, and find out whether the outcome is already known."""

import hashlib
import json
import secrets
from datetime import UTC, datetime
from importlib import metadata, resources
from pathlib import Path

from quantgate_components import files
from quantgate_components.data.rows import LABELLED, ROWS, TRAINING, Rows
from quantgate_components.data.sources import Data, load_data
from quantgate_components.hub.adapter import check_adapter, locate_adapter
from quantgate_components.hub.origins import canonical
from quantgate_components.hub.ready_made import locate_gguf
from quantgate_components.hub.snapshot import locate, name_for
from quantgate_components.plan import PLAN, Plan
from quantgate_components.quantize.recipes import READY_MADE, format_of
from quantgate_components.request import Request
from quantgate_components.retrain import newest_record, why_idle
from quantgate_components.room import check_room
from quantgate_components.store.records import RECORD, RunRecord
from quantgate_components.store.store import LATEST, Store
from quantgate_components.tasks.detect import check_architecture, detect_task
from quantgate_components.tasks.task import Task
from quantgate_runtime import __version__, cpu
from quantgate_runtime.errors import InputError, QuantgateError

_LIVE_DROP = {"strict": 0.01, "balanced": 0.02}
_LIBRARIES = {
    "onnx": ("onnxruntime", "onnxscript", "sentence-transformers", "tokenizers", "torch", "transformers"),
    "gguf": ("llama-cpp-python", "tokenizers", "torch", "transformers"),
}


def resolve(request: Request, out: Path, *, on_cluster: bool = False) -> tuple[Plan, RunRecord | None]:
    """Write the plan and its rows to `out`, and the earlier run that settles it, if there is one."""
    name = request.name or name_for(request.model)
    store = Store.create(request.store, name)
    # Read before the source, so that a run with an older source cannot take a newer release for its own start.
    head = request.retrains or store.head(LATEST)
    snapshot = locate(request.model, request.revision)
    adapter = locate_adapter(request.adapter) if request.adapter else None
    task = detect_task(snapshot, request.task)
    if request.train and not task.embeds:
        raise InputError("--train takes only embedding models: for a language model, train a LoRA and pass --adapter.")
    data = load_data(request.data, request.calibration, request.train, embeds=task.embeds)
    ready_made = {f"{READY_MADE}-{number}": locate_gguf(each) for number, each in enumerate(request.gguf, 1)}
    training = _hash([request.training.model_dump(exclude={"gpus"}), Rows(rows=data.training).model_dump()])
    changes = {"adapter": adapter and adapter.source, "training": training if request.train else None}
    revision = request.revision or canonical(request.model)[1]
    started = datetime.now(UTC)
    plan = Plan(
        request=request.model_copy(update={"model": snapshot.source.model, "revision": revision}),
        name=name,
        snapshot=snapshot,
        adapter=adapter,
        source=snapshot.source.model_copy(update=changes),
        task=task.name,
        recipes=_recipes(task, request, list(ready_made)),
        ready_made=ready_made,
        thresholds=_thresholds(task, request),
        prompts=request.prompts,
        data=data.origin,
        inputs="",
        key="",
        run_id=f"{started:%Y%m%dT%H%M%S%fZ}-{secrets.token_hex(2)}",
        started=started,
        head=head,
    )
    plan = _keyed(plan, data)
    known: RunRecord | None
    if request.retrains and (idle := why_idle(store, plan)):
        known = newest_record(store, store.release(LATEST, head))
        plan = plan.model_copy(update={"idle": idle, "key": known.key})
    else:
        known = None if request.force else store.settled_run(plan.key)
    if known:
        files.save(known, out, RECORD)
    else:
        check_architecture(snapshot)
        task.check(snapshot)
        plan = _without_obstacles(plan, task)
        if adapter:
            check_adapter(adapter, snapshot)
        files.save(data.split, out, ROWS)
        files.save(Rows(rows=data.training), out, TRAINING)
        if not on_cluster:  # There, the later steps get pods that are sized for the model.
            check_room(plan, task, out)
    files.save(plan, out, PLAN)
    files.save(Rows(rows=data.labelled), out, LABELLED)
    return plan, known


def library_versions(plan: Plan) -> dict[str, str]:
    try:
        libraries = sorted({library for name in plan.formats for library in _LIBRARIES[name]})
        return {"quantgate": __version__} | {name: metadata.version(name) for name in libraries}
    except metadata.PackageNotFoundError as error:
        raise QuantgateError(f"{error.name} is not installed: in a checkout, run `make install`.") from None


def _recipes(task: Task, request: Request, ready_made: list[str]) -> list[str]:
    recipes = [*(request.recipes or task.recipes), *ready_made]
    suited = (*task.recipes, *task.other_recipes)
    for recipe in recipes:
        if ("gguf-q8_0" if recipe in ready_made else recipe) not in suited:
            asked = "--gguf" if recipe in ready_made else recipe
            raise InputError(f"{asked} does not suit a model for {task.name}: choose from {', '.join(suited)}.")
    return recipes


def _without_obstacles(plan: Plan, task: Task) -> Plan:
    left_out = {name: reason for name in plan.formats if (reason := task.obstacle(plan.snapshot, name))}
    if not (recipes := [recipe for recipe in plan.recipes if format_of(recipe) not in left_out]):
        remedy = "choose other recipes" if plan.request.recipes else "choose another model"
        raise InputError(f"For {plan.source.model}, {', and '.join(left_out.values())}: {remedy}.")
    return plan.model_copy(update={"recipes": recipes, "left_out": left_out})


def _thresholds(task: Task, request: Request) -> dict[str, float]:
    defaults = task.thresholds[request.quality] | {"live_drop": _LIVE_DROP[request.quality]}
    for metric, value in request.thresholds.items():
        if metric not in defaults:
            raise InputError(f"There is no threshold {metric!r}: choose from {', '.join(defaults)}.")
        if not 0 < value <= 1:
            raise InputError(f"The threshold {metric} is {value}: give a value above 0 and at most 1.")
    return defaults | request.thresholds


def _keyed(plan: Plan, data: Data) -> Plan:
    """Defaults are left out of the inputs, so that an upgrade which changes one does not start a retrain."""
    asked = plan.request.model_dump(include={"recipes", "quality", "optimize", "thresholds", "prompts"})
    ready_made = [(file.source.revision, file.file) for file in plan.ready_made.values()]
    rows = [data.split.model_dump(), Rows(rows=data.labelled).model_dump()]
    inputs = _hash([plan.task, asked, plan.source.identity, ready_made, rows])
    key = _hash([inputs, plan.recipes, plan.thresholds, cpu.kernel_class(), library_versions(plan), _code_hash()])
    return plan.model_copy(update={"inputs": inputs, "key": key[:32]})


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _code_hash() -> str:
    """Installs from git share a version number, so the code that builds and judges is hashed too."""
    digest = hashlib.sha256()
    components, runtime = (Path(str(resources.files(f"quantgate_{p}"))) for p in ("components", "runtime"))
    for folder in (
        components / "adapt",
        components / "tasks",
        components / "quantize",
        components / "gate",
        runtime / "encoder",
        runtime / "generation",
    ):
        for path in sorted(folder.rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()
