"""Put a run's local files in the store, where a cluster can read them."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from quantgate_components.hub.adapter import check_adapter, locate_adapter
from quantgate_components.hub.origins import CARD
from quantgate_components.hub.snapshot import Snapshot, locate
from quantgate_components.store.inputs import local_file
from quantgate_components.store.store import Store
from quantgate_runtime.artifact import describe_file

_FILES = ("data", "calibration", "train")


def local_paths(parameters: Mapping[str, Any]) -> list[str]:
    """Every path is absolute by now, which tells it from a Hub id."""
    values = [*(parameters.get(key, "") for key in ("model", "adapter", *_FILES)), *parameters.get("gguf", ())]
    return [value for value in values if value.startswith("/")]


def stage(store: Store, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Return the parameters with a URI in place of each path. What is there already is not sent again."""
    paths, uris = local_paths(parameters), {}
    model, adapter = parameters.get("model", ""), parameters.get("adapter", "")
    if model in paths:
        snapshot = locate(model, "")
        if adapter in paths:
            check_adapter(locate_adapter(adapter), snapshot)
        uris[model] = stage_folder(store, snapshot)
    if adapter in paths:
        uris[adapter] = stage_folder(store, locate_adapter(adapter))
    uris |= {path: _stage_file(store, path) for path in paths if path not in uris}
    staged = {key: uris.get(parameters[key], parameters[key]) for key in {"model", "adapter", *_FILES} & {*parameters}}
    if "gguf" in parameters:
        staged["gguf"] = [uris.get(each, each) for each in parameters["gguf"]]
    return {**parameters, **staged}


def stage_folder(store: Store, snapshot: Snapshot) -> str:
    folder = Path(snapshot.source.model)
    names = [*snapshot.files, *([CARD] if (folder / CARD).is_file() else ())]
    return store.put_input(snapshot.source.revision, {name: folder / name for name in names})


def _stage_file(store: Store, reference: str) -> str:
    with local_file(reference) as path:
        name = re.sub(r"^\W|[^\w.=+-]", "_", path.name, flags=re.ASCII)
        return f"{store.put_input(describe_file(path).sha256, {name: path})}/{name}"
