"""One model's part of a store.

    <store>/<name>/artifacts/<digest>/         never changed
    <store>/<name>/runs/<key>/<run id>/        every run that reached a verdict
    <store>/<name>/releases/<env>/000007.json  append-only, and the newest is live

Each write is atomic, and a folder counts only once its last file is there. A writer that is killed
therefore leaves nothing that a reader would use.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from obstore import exceptions
from obstore.store import LocalStore
from pydantic import BaseModel, ValidationError

from quantgate_components.report.report import REPORT_HTML, REPORT_JSON
from quantgate_components.request import check_name
from quantgate_components.store.records import RECORD, Release, RunRecord
from quantgate_runtime.artifact import MANIFEST, Artifact
from quantgate_runtime.errors import InputError, NotFoundError, QuantgateError, first_problem

LATEST = "latest"


def store_folder(uri: str) -> Path:
    if "://" in uri and not uri.startswith("file://"):
        raise InputError("The store must be a folder: give a path or a file:// URI.")
    return (Path.from_uri(uri) if uri.startswith("file://") else Path(uri)).expanduser().resolve()


class Store:
    def __init__(self, uri: str, name: str) -> None:
        self.name = check_name(name)
        self._root = store_folder(uri)
        if not (self._root / name).is_dir():
            raise NotFoundError(f"{self._root} has nothing named {name!r}: check the name and --store.")
        self._objects = LocalStore(self._root / name)

    @classmethod
    def create(cls, uri: str, name: str) -> Self:
        try:
            (store_folder(uri) / check_name(name)).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"The store {uri} cannot be written ({error.strerror}): pick another.") from None
        return cls(uri, name)

    def location(self, path: str) -> str:
        return str(self._root / self.name / path)

    def artifact_location(self, digest: str) -> str:
        return self.location(f"artifacts/{digest}")

    def open_artifact(self, digest: str) -> Artifact:
        artifact = Artifact.open(Path(self.artifact_location(digest)))
        if artifact.digest != digest:
            raise InputError(f"{artifact.folder / MANIFEST} has changed since it was published: run again.")
        return artifact

    def put_artifact(self, artifact: Artifact) -> None:
        artifact.verify_files()
        with self._explained():
            for name in (*artifact.manifest.files, MANIFEST):
                self._objects.put(f"artifacts/{artifact.digest}/{name}", artifact.folder / name)

    def put_run(self, record: RunRecord, reports: Path) -> None:
        with self._explained():
            for name in (REPORT_JSON, REPORT_HTML):
                self._objects.put(f"runs/{record.run}/{name}", reports / name)
            self._objects.put(f"runs/{record.run}/{RECORD}", record.model_dump_json(indent=1).encode())

    def settled_run(self, key: str) -> RunRecord | None:
        """The newest run with this key, if its outcome stands and its artifact is still whole."""
        paths = self._list(f"runs/{key}", rf".*/{RECORD}")
        record = self.read(RunRecord, paths[-1]) if paths else None
        if record and record.digest:
            try:
                self.open_artifact(record.digest).verify_files()
            except InputError:
                return None
        return record if record and record.settled else None

    def head(self, environment: str) -> int:
        paths = self._release_paths(environment)
        return int(Path(paths[-1]).stem) if paths else 0

    def release(self, environment: str, number: int) -> Release:
        return self.read(Release, _release_path(environment, number))

    def releases(self, environment: str) -> list[Release]:
        return [self.read(Release, path) for path in self._release_paths(environment)]

    def live(self, environment: str) -> Release:
        if not (head := self.head(environment)):
            raise NotFoundError(f"{self.name} has no release in {environment!r}: a run must pass the gate first.")
        return self.release(environment, head)

    def append(self, release: Release) -> bool:
        """Add a release, unless another writer has taken its number. Return whether it was added."""
        content = release.model_dump_json(indent=1).encode()
        with self._explained():
            try:
                self._objects.put(_release_path(release.environment, release.number), content, mode="create")
            except exceptions.AlreadyExistsError:
                return False
        return True

    def read[T: BaseModel](self, kind: type[T], path: str) -> T:
        with self._explained():
            content = bytes(self._objects.get(path).bytes())
        try:
            return kind.model_validate_json(content)
        except ValidationError as error:
            raise QuantgateError(
                f"{self.location(path)} is damaged, or from a newer quantgate ({first_problem(error)})."
            ) from None

    def _release_paths(self, environment: str) -> list[str]:
        return self._list(f"releases/{check_name(environment)}", r".*/\d{6}\.json")

    def _list(self, prefix: str, pattern: str) -> list[str]:
        with self._explained():
            paths = [entry["path"] for entry in self._objects.list(prefix).collect()]
        return sorted(path for path in paths if re.fullmatch(pattern, path))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (exceptions.BaseError, OSError) as error:
            cause = str(error).partition("\n")[0]
            raise QuantgateError(f"The store {self._root} failed ({cause}): fix that and run again.") from None


def _release_path(environment: str, number: int) -> str:
    return f"releases/{environment}/{number:06}.json"
