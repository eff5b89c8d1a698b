"""A source model at one exact revision."""

import hashlib
import json
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from quantgate_components import files
from quantgate_components.hub import client
from quantgate_components.hub.selection import needed_files, weight_files
from quantgate_runtime.artifact import Source, describe_file
from quantgate_runtime.errors import InputError, QuantgateError, first_problem
from quantgate_runtime.settings import Frozen


class Module(BaseModel):
    """An entry of a sentence-transformers model's modules.json."""

    path: str
    type: str


class Snapshot(Frozen):
    source: Source
    local: bool
    files: dict[str, int]
    """The size of each file that is needed."""
    hub_task: str | None = None
    modules: list[Module] = []

    @property
    def weight_bytes(self) -> int:
        return sum(self.files[name] for name in weight_files(self.files))

    def read_config(self, name: str) -> dict[str, Any]:
        return _parse(self._path(name), name, dict[str, Any]) if name in self.files else {}

    def download(self, out: Path) -> None:
        def get(name: str) -> None:
            if self.local:
                # A copy, because a training job may write to the folder again during the run.
                (out / name).parent.mkdir(parents=True, exist_ok=True)
                self._path(name).copy(out / name)
            else:
                files.share(self._path(name), out / name)

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(get, self.files))
        if self.local and _hash_files(out, self.files) != self.source.revision:
            raise QuantgateError(f"{self.source.model} changed while it was being read: run again.")
        for module in self.modules:
            (out / module.path).mkdir(parents=True, exist_ok=True)

    def _path(self, name: str) -> Path:
        if self.local:
            return Path(self.source.model, name)
        return client.fetch(self.source.model, self.source.revision, name)


def locate(model: str, revision: str) -> Snapshot:
    path = Path(model).expanduser()
    if model and path.is_dir():
        if revision:
            raise InputError(f"{model} is a folder, which has no revisions: leave the revision out.")
        return _locate_folder(path.resolve())
    if path.is_file() or model.startswith(("/", ".", "~")):
        raise InputError(f"{model} is not a folder: give the folder that holds the model's config.json.")
    repo, named = client.parse_reference(model)
    return _locate_repo(repo, revision or named)


def _locate_folder(folder: Path) -> Snapshot:
    found = [path for depth in ("*", "*/*") for path in folder.glob(depth) if path.is_file()]
    sizes = {path.relative_to(folder).as_posix(): path.stat().st_size for path in found}
    needed, modules = _select(str(folder), sizes, folder.joinpath)
    source = Source(model=str(folder), revision=_hash_files(folder, needed), license=_folder_license(folder))
    return Snapshot(source=source, local=True, files=needed, modules=modules)


def _locate_repo(repo: str, revision: str) -> Snapshot:
    info = client.model_info(repo, revision)
    commit = str(info.sha)
    sizes = {sibling.rfilename: sibling.size or 0 for sibling in info.siblings or ()}
    needed, modules = _select(repo, sizes, lambda name: client.fetch(repo, commit, name))
    terms = info.card_data and info.card_data.get("license")
    source = Source(model=repo, revision=commit, license=str(terms) if terms else None)
    return Snapshot(source=source, local=False, files=needed, modules=modules, hub_task=info.pipeline_tag)


def _select(model: str, sizes: dict[str, int], get: Callable[[str], Path]) -> tuple[dict[str, int], list[Module]]:
    modules = _parse(get("modules.json"), "modules.json", list[Module]) if "modules.json" in sizes else []
    for module in modules:
        path = PurePosixPath(module.path)
        if path.is_absolute() or ".." in path.parts:
            raise InputError(f"modules.json points outside the model, at {module.path!r}: save the model again.")
    inside = [name for name in sizes if ".." not in PurePosixPath(name).parts]
    needed = needed_files(inside, ["", *(module.path for module in modules)])
    if not weight_files(needed):
        raise InputError(f"{model} has no model.safetensors or pytorch_model.bin: give the original model.")
    return {name: sizes[name] for name in needed}, modules


def _parse[T](path: Path, name: str, kind: type[T]) -> T:
    try:
        return TypeAdapter(kind).validate_python(json.loads(path.read_bytes()))
    except ValueError as error:
        problem = first_problem(error) if isinstance(error, ValidationError) else error
        raise InputError(f"The model's {name} cannot be read ({problem}): save the model again.") from None


def _hash_files(folder: Path, names: Collection[str]) -> str:
    listing = "".join(f"{describe_file(folder / name).sha256}  {name}\n" for name in sorted(names))
    return hashlib.sha256(listing.encode()).hexdigest()


def _folder_license(folder: Path) -> str | None:
    import yaml
    from huggingface_hub import metadata_load

    try:
        terms = (metadata_load(folder / "README.md") or {}).get("license")
    except OSError, ValueError, yaml.YAMLError:
        return None
    return str(terms) if terms else None
