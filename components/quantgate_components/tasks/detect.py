"""Work out a model's task, and refuse what cannot be served, from its small files alone."""

from typing import Any

from quantgate_components.hub.snapshot import Snapshot
from quantgate_components.tasks import embedding, generation
from quantgate_components.tasks.task import Task
from quantgate_runtime.errors import InputError

TASKS = {task.name: task for task in (embedding.TASK, generation.TASK)}

_HUB_EMBEDDING = ("sentence-similarity", "feature-extraction")


def detect_task(snapshot: Snapshot, asked: str) -> Task:
    if asked and asked not in TASKS:
        raise InputError(f"There is no task {asked!r}: choose from {', '.join(TASKS)}.")
    model = snapshot.source.model
    family = snapshot.read_config("config_sentence_transformers.json").get("model_type", "SentenceTransformer")
    if family != "SentenceTransformer":
        raise InputError(f"{model} is a {family}, which is not supported: give a dense embedding model.")
    config = _config(snapshot)
    architecture = str((config.get("architectures") or ["Model"])[0])
    headless = architecture.endswith("Model") and not architecture.endswith("LMHeadModel")
    if asked or snapshot.modules or snapshot.hub_task in _HUB_EMBEDDING or (headless and not snapshot.hub_task):
        return TASKS[asked or "embedding"]
    if generation.is_language_model(str(config.get("model_type")), architecture):
        return generation.TASK
    raise InputError(
        f"{model} is a {architecture}, not an embedding model or a language model: give one of those, "
        "or pass --task embedding to pool this one's hidden states."
    )


def check_architecture(snapshot: Snapshot) -> None:
    """Refuse a model that only its own code can run. This is apart from detection because it takes a second."""
    from transformers.models.auto.auto_mappings import CONFIG_MAPPING_NAMES

    model, config = snapshot.source.model, _config(snapshot)
    kind = str(config.get("model_type"))
    native = CONFIG_MAPPING_NAMES.get(kind, "").removesuffix("Config").removesuffix("Text").lower()
    # Some repositories borrow a known model_type, and transformers would fill the gaps with random weights.
    classes = config.get("auto_map") or {}
    custom = str(classes.get("AutoModel") or classes.get("AutoModelForCausalLM", "")).rpartition(".")[2].lower()
    if custom and not (native and custom.startswith(native)):
        raise InputError(f"{model} needs its own code, which is never run: use a version that transformers loads.")
    if not native:
        raise InputError(f"transformers does not know {model}'s architecture, {kind!r}: choose another model.")
    if "quantization_config" in config:
        raise InputError(f"{model} is already quantized: give the original model.")


def _config(snapshot: Snapshot) -> dict[str, Any]:
    folder = snapshot.modules[0].path if snapshot.modules else ""
    config = snapshot.read_config(f"{folder}/config.json".removeprefix("/"))
    if not config:
        raise InputError(f"{snapshot.source.model} has no config.json: give a transformers model.")
    return config
