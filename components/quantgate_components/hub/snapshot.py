"""A source model, or an adapter, at one exact revision."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from quantgate_components.hub import client
from quantgate_components.hub.origins import CARD, Origin, Repository, canonical, outside_the_hub
from quantgate_components.hub.selection import needed_files, weight_files
from quantgate_runtime.artifact import Source
from quantgate_runtime.command import default_name
from quantgate_runtime.errors import InputError, QuantgateError, first_problem
from quantgate_runtime.settings import Frozen

type Selector = Callable[[str, dict[str, int], Origin], tuple[list[str], list[Module]]]


class Module(BaseModel):
    """An entry of a sentence-transformers model's modules.json."""

    path: str
    type: str


class Snapshot(Frozen):
    source: Source
    files: dict[str, int]
    """The size of each file that is needed."""
    hub_task: str | None = None
    modules: list[Module] = []

    @property
    def weight_bytes(self) -> int:
        return sum(self.files[name] for name in weight_files(self.files))

    def read_config(self, name: str) -> dict[str, Any]:
        return _parse(self._origin(), name, dict[str, Any]) if name in self.files else {}

    def download(self, out: Path) -> None:
        origin = self._origin()
        for folder in ("", *(module.path for module in self.modules)):
            (out / folder).mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda name: origin.copy(name, out / name), self.files))
        if origin.revision_of(out, self.files) != self.source.revision:
            raise QuantgateError(f"{self.source.model} changed while it was being read: run again.")

    def _origin(self) -> Origin:
        return outside_the_hub(self.source.model) or Repository(self.source.model, self.source.revision)


def name_for(model: str) -> str:
    return default_name(canonical(model)[0])


def _select_model(model: str, sizes: dict[str, int], origin: Origin) -> tuple[list[str], list[Module]]:
    modules = _parse(origin, "modules.json", list[Module]) if "modules.json" in sizes else []
    for module in modules:
        path = PurePosixPath(module.path)
        if path.is_absolute() or ".." in path.parts:
            raise InputError(f"modules.json points outside the model, at {module.path!r}: save the model again.")
    inside = [name for name in sizes if ".." not in PurePosixPath(name).parts]
    needed = needed_files(inside, ["", *(module.path for module in modules)])
    if not weight_files(needed):
        if "adapter_config.json" in sizes:
            raise InputError(f"{model} is an adapter: give its base model, and pass this as --adapter.")
        raise InputError(f"{model} has no model.safetensors or pytorch_model.bin: give the original model.")
    return needed, modules


def locate(reference: str, revision: str, select: Selector = _select_model) -> Snapshot:
    model, named = canonical(reference)
    if origin := outside_the_hub(model):
        if revision:
            raise InputError(f"{reference} is a folder, which has no revisions: leave the revision out.")
        sizes, task = origin.sizes(), None
        needed, modules = select(model, sizes, origin)
        pinned, terms = origin.revision(needed), _license(origin.read(CARD)) if CARD in sizes else None
    else:
        info = client.model_info(model, revision or named)
        sizes, task = {sibling.rfilename: sibling.size or 0 for sibling in info.siblings or ()}, info.pipeline_tag
        pinned, terms = str(info.sha), info.card_data and info.card_data.get("license")
        needed, modules = select(model, sizes, Repository(model, pinned))
    source = Source(model=model, revision=pinned, license=str(terms) if terms else None)
    return Snapshot(source=source, files={name: sizes[name] for name in needed}, modules=modules, hub_task=task)


def _parse[T](origin: Origin, name: str, kind: type[T]) -> T:
    try:
        return TypeAdapter(kind).validate_python(json.loads(origin.read(name)))
    except ValueError as error:
        problem = first_problem(error) if isinstance(error, ValidationError) else error
        raise InputError(f"The model's {name} cannot be read ({problem}): save the model again.") from None


def _license(card: bytes) -> Any:
    import yaml
    from huggingface_hub.repocard import RepoCard

    try:
        return RepoCard(card.decode(errors="replace"), ignore_metadata_errors=True).data.get("license")
    except ValueError, yaml.YAMLError:
        return None
