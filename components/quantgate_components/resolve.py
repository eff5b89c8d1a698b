"""The resolve step: refuse what cannot work, and find out whether the outcome is already known."""

import hashlib
import json
import secrets
from datetime import UTC, datetime
from importlib import metadata, resources
from pathlib import Path

from quantgate_components import files
from quantgate_components.data.rows import ROWS, Split
from quantgate_components.data.sources import load_rows
from quantgate_components.hub.ready_made import locate_gguf
from quantgate_components.hub.snapshot import locate
from quantgate_components.plan import PLAN, Plan
from quantgate_components.quantize.recipes import READY_MADE, RECIPES
from quantgate_components.request import Request
from quantgate_components.room import check_room
from quantgate_components.store.records import RECORD, RunRecord
from quantgate_components.store.store import LATEST, Store
from quantgate_components.tasks.detect import TASKS, check_architecture, detect_task
from quantgate_components.tasks.task import Task
from quantgate_runtime import __version__, cpu
from quantgate_runtime.command import default_name
from quantgate_runtime.errors import InputError, QuantgateError

_LIBRARIES = {
    "onnx": ("onnxruntime", "onnxscript", "sentence-transformers", "tokenizers", "torch", "transformers"),
    "gguf": ("llama-cpp-python", "tokenizers", "torch", "transformers"),
}


def resolve(request: Request, out: Path) -> tuple[Plan, RunRecord | None]:
    """Write the plan and its rows to `out`, and the earlier run that settles it, if there is one."""
    split, data = load_rows(request.data, request.calibration)
    snapshot = locate(request.model, request.revision)
    name = request.name or default_name(snapshot.source.model)
    store = Store.create(request.store, name)
    task = detect_task(snapshot, request.task)
    ready_made = {f"{READY_MADE}-{number}": locate_gguf(each) for number, each in enumerate(request.gguf, 1)}
    started = datetime.now(UTC)
    plan = Plan(
        request=request,
        name=name,
        snapshot=snapshot,
        task=task.name,
        recipes=_recipes(task, request, list(ready_made)),
        ready_made=ready_made,
        thresholds=_thresholds(task, request),
        prompts=request.prompts,
        data=data,
        key="",
        run_id=f"{started:%Y%m%dT%H%M%S%fZ}-{secrets.token_hex(2)}",
        started=started,
        head=store.head(LATEST),
    )
    plan = plan.model_copy(update={"key": _key(plan, split)})
    known = None if request.force else store.settled_run(plan.key)
    if known:
        files.save(known, out, RECORD)
    else:
        check_architecture(snapshot)
        task.check(snapshot)
        out.mkdir(parents=True, exist_ok=True)
        check_room(plan, task, out)
    files.save(plan, out, PLAN)
    files.save(split, out, ROWS)
    return plan, known


def library_versions(plan: Plan) -> dict[str, str]:
    try:
        return {"quantgate": __version__} | {
            name: metadata.version(name) for name in _LIBRARIES[TASKS[plan.task].format]
        }
    except metadata.PackageNotFoundError as error:
        raise QuantgateError(f"{error.name} is not installed: in a checkout, run `make install`.") from None


def _recipes(task: Task, request: Request, ready_made: list[str]) -> list[str]:
    recipes = [*(request.recipes or task.recipes), *ready_made]
    for recipe in recipes:
        if not recipe.startswith(task.format):
            suited = ", ".join(name for name in RECIPES if name.startswith(task.format))
            asked = "--gguf" if recipe in ready_made else recipe
            raise InputError(f"{asked} does not suit a model for {task.name}: choose from {suited}.")
    return recipes


def _thresholds(task: Task, request: Request) -> dict[str, float]:
    defaults = task.thresholds[request.quality]
    for metric, value in request.thresholds.items():
        if metric not in defaults:
            raise InputError(f"There is no threshold {metric!r}: choose from {', '.join(defaults)}.")
        if not 0 < value <= 1:
            raise InputError(f"The threshold {metric} is {value}: give a value above 0 and at most 1.")
    return defaults | request.thresholds


def _key(plan: Plan, split: Split) -> str:
    decisive = {
        "plan": plan.model_dump(mode="json", include={"task", "recipes", "thresholds", "prompts"}),
        "source": plan.snapshot.source.revision,
        "ready_made": [(file.source.revision, file.file) for file in plan.ready_made.values()],
        "quality": plan.request.quality,
        "rows": split.model_dump(),
        "cpu": cpu.kernel_class(),
        "libraries": library_versions(plan),
        "code": _code_hash(),
    }
    return hashlib.sha256(json.dumps(decisive, sort_keys=True).encode()).hexdigest()[:32]


def _code_hash() -> str:
    """Installs from git share a version number, so the code that builds and judges is hashed too."""
    digest = hashlib.sha256()
    components, runtime = (Path(str(resources.files(f"quantgate_{p}"))) for p in ("components", "runtime"))
    for folder in (
        components / "tasks",
        components / "quantize",
        components / "gate",
        runtime / "encoder",
        runtime / "generation",
    ):
        for path in sorted(folder.rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()
