"""The places that a model's files can be read from."""

import hashlib
import re
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from quantgate_components import files
from quantgate_components.hub import client
from quantgate_components.store.location import Location, in_a_store
from quantgate_components.store.objects import Objects
from quantgate_runtime.artifact import describe_file
from quantgate_runtime.errors import InputError

CARD = "README.md"

type Origin = Repository | Folder | Bucket


class Repository:
    def __init__(self, repo: str, commit: str) -> None:
        self._repo, self._commit = repo, commit

    def read(self, name: str) -> bytes:
        return client.fetch(self._repo, self._commit, name).read_bytes()

    def copy(self, name: str, target: Path) -> None:
        files.share(client.fetch(self._repo, self._commit, name), target)

    def revision_of(self, copied: Path, names: Collection[str]) -> str:
        return self._commit


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def sizes(self) -> dict[str, int]:
        found = [path for depth in ("*", "*/*") for path in self._path.glob(depth) if path.is_file()]
        return {path.relative_to(self._path).as_posix(): path.stat().st_size for path in found}

    def revision(self, names: Collection[str]) -> str:
        return hash_files(self._path, names)

    def read(self, name: str) -> bytes:
        return (self._path / name).read_bytes()

    def copy(self, name: str, target: Path) -> None:
        """Not a link, because a training job may write to the folder again during the run."""
        (self._path / name).copy(target)

    def revision_of(self, copied: Path, names: Collection[str]) -> str:
        return hash_files(copied, names)


class Bucket:
    """A folder that quantgate uploaded is named for its files' hash. Any other is known by its objects' tags."""

    def __init__(self, location: Location) -> None:
        self._objects = Objects(location)
        self._staged = re.search(r"(?<=/inputs/)[0-9a-f]{64}$", location.uri)

    @cached_property
    def _versions(self) -> dict[str, tuple[int, str]]:
        return self._objects.versions()

    def sizes(self) -> dict[str, int]:
        return {name: size for name, (size, _) in self._versions.items()}

    def revision(self, names: Collection[str]) -> str:
        if self._staged:
            return self._staged[0]
        return hashlib.sha256(repr([(name, self._versions.get(name)) for name in sorted(names)]).encode()).hexdigest()

    def read(self, name: str) -> bytes:
        return self._objects.read(name) or b""

    def copy(self, name: str, target: Path) -> None:
        self._objects.download(name, target)

    def revision_of(self, copied: Path, names: Collection[str]) -> str:
        return hash_files(copied, names) if self._staged else self.revision(names)


def canonical(model: str) -> tuple[str, str]:
    """An absolute path, a store's URI or a Hub id, and the revision that a Hub URL names. It uses no network."""
    if in_a_store(model):
        return Location.parse(model).uri, ""
    path = Path(model).expanduser()
    if model and path.is_dir():
        return str(path.resolve()), ""
    if path.is_file() or model.startswith(("/", ".", "~")):
        raise InputError(f"{model} is not a folder: give the folder that holds the model's files.")
    return client.parse_reference(model)


def outside_the_hub(model: str) -> Folder | Bucket | None:
    """`model` is canonical."""
    if not (model.startswith("/") or in_a_store(model)):
        return None
    location = Location(model)
    return Folder(location.folder) if location.folder else Bucket(location)


def hash_files(folder: Path, names: Collection[str]) -> str:
    listing = "".join(f"{describe_file(folder / name).sha256}  {name}\n" for name in sorted(names))
    return hashlib.sha256(listing.encode()).hexdigest()
