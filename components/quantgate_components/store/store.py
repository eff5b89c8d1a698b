"""One model's part of a store.

    <store>/<name>/store.json                  says that this is one
    <store>/<name>/artifacts/<digest>/         never changed
    <store>/<name>/runs/<key>/<run id>/        every run that reached a verdict
    <store>/<name>/releases/<env>/000007.json  append-only, and the newest is live
    <store>/<name>/pending/<env>/<digest>.json written out for GitOps, and not yet verified
    <store>/<name>/holds/<digest>-<time>-<id>  on its way to being released, so not to be pruned
    <store>/<name>/inputs/<sha256>/            local files that were sent to a cluster
    <store>/<name>/jobs/<Kubeflow run id>/     what that run's steps have said

Each write is atomic, and a folder counts only once its last file is there. A writer that is killed
therefore leaves nothing that a reader would use.
"""

import hashlib
import json
import re
import secrets
import tempfile
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import rmtree
from typing import Self

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from quantgate_components import files
from quantgate_components.names import check_environment, check_name
from quantgate_components.report.report import REPORT_HTML, REPORT_JSON, SAMPLE, Report
from quantgate_components.store.location import Location
from quantgate_components.store.objects import Objects
from quantgate_components.store.records import RECORD, STORE_FORMAT, Release, RunRecord
from quantgate_runtime.artifact import MANIFEST, Artifact, Manifest, parse_manifest
from quantgate_runtime.errors import InputError, NotFoundError, QuantgateError, first_problem

LATEST = "latest"
_MARKER = "store.json"


class Store:
    def __init__(self, uri: str, name: str, *, exists: bool = True) -> None:
        self.name = check_name(name)
        self.root = Location.parse(uri)
        missing = NotFoundError(f"{self.root} has nothing named {name!r}: check the name and --store.")
        self._folder = (self.root / name).folder
        if self._folder and not self._folder.is_dir():
            raise missing
        self.objects = Objects(self.root / name)
        if exists and not self._folder and not self.objects.children():
            raise missing

    @classmethod
    def create(cls, uri: str, name: str) -> Self:
        """It also finds out, before any long work, whether the store can be written and can keep a log."""
        if folder := (Location.parse(uri) / check_name(name)).folder:
            try:
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise InputError(f"The store {uri} cannot be written ({error.strerror}): pick another.") from None
        store = cls(uri, name, exists=False)
        marker = json.dumps({"format_version": STORE_FORMAT}).encode()
        if store.objects.create(_MARKER, marker) and store.objects.create(_MARKER, marker):
            raise InputError(
                f"The store {uri} ignores conditional writes, so one release could overwrite another: "
                "upgrade its server, or pick another."
            )
        return store

    def location(self, path: str) -> str:
        return str(self.root / self.name / path)

    def artifact_location(self, digest: str) -> str:
        return self.location(f"artifacts/{digest}")

    def check_artifact(self, digest: str) -> Manifest:
        """Its manifest, if it passed and is whole. An object store's files are hashed by whoever downloads them."""
        where = self.artifact_location(digest)
        if (content := self.objects.read(f"artifacts/{digest}/{MANIFEST}")) is None:
            raise NotFoundError(f"{where} is no longer in the store: run the pipeline again.")
        manifest = parse_manifest(content, f"{where}/{MANIFEST}")
        if hashlib.sha256(content).hexdigest() != digest:
            raise InputError(f"{where}/{MANIFEST} has changed since it was published: run again.")
        if self._folder:
            Artifact(self._folder / "artifacts" / digest, manifest, digest).verify_files()
        else:
            sizes = self.objects.sizes(f"artifacts/{digest}")
            for name, file in manifest.files.items():
                if sizes.get(f"artifacts/{digest}/{name}") != file.size:
                    raise InputError(f"{where}/{name} is missing or cut short: run the pipeline again.")
        return manifest

    def open_artifact(self, digest: str) -> Artifact:
        """From an object store, it is downloaded to the cache the first time."""
        artifact = Artifact.open(self._folder / "artifacts" / digest if self._folder else self._download(digest))
        if artifact.digest != digest:
            raise InputError(f"{artifact.folder / MANIFEST} has changed since it was published: run again.")
        return artifact

    def put_artifact(self, artifact: Artifact) -> None:
        for name in (*artifact.manifest.files, MANIFEST):
            self.objects.write(f"artifacts/{artifact.digest}/{name}", artifact.folder / name)

    def put_run(self, record: RunRecord, reports: Path) -> None:
        for name in (REPORT_JSON, REPORT_HTML, SAMPLE):
            if (reports / name).exists():
                self.objects.write(f"runs/{record.run}/{name}", reports / name)
        self.objects.write(f"runs/{record.run}/{RECORD}", _encode(record))

    def put_input(self, sha256: str, paths: Mapping[str, Path]) -> str:
        there = self.objects.sizes(f"inputs/{sha256}")
        for name, path in paths.items():
            if f"inputs/{sha256}/{name}" not in there:
                self.objects.write(f"inputs/{sha256}/{name}", path)
        return self.location(f"inputs/{sha256}")

    @contextmanager
    def holding(self, digest: str) -> Iterator[None]:
        """Keep `prune` away from an artifact. Check that it is whole, and release it, inside the block."""
        path = f"holds/{digest}-{int(time.time())}-{secrets.token_hex(4)}"
        self.objects.write(path, b"")
        try:
            yield
        finally:
            with suppress(QuantgateError):  # Then it runs out by itself.
                self.objects.delete(path)

    def report(self, run: str) -> Report:
        return self.read(Report, f"runs/{run}/{REPORT_JSON}")

    def sample(self, run: str) -> bytes | None:
        """An embedding model's vectors for fixed texts."""
        return self.objects.read(f"runs/{run}/{SAMPLE}")

    def run(self, run: str) -> RunRecord:
        return self.read(RunRecord, f"runs/{run}/{RECORD}")

    def runs(self, key: str) -> Iterator[RunRecord]:
        """Newest first."""
        return (self.read(RunRecord, path) for path in reversed(self._list(f"runs/{key}", rf".*/{RECORD}")))

    def settled_run(self, key: str) -> RunRecord | None:
        """The newest run with this key, if its outcome stands and its artifact is still whole."""
        record = next(self.runs(key), None)
        if record and record.digest:
            try:
                self.check_artifact(record.digest)
            except InputError:
                return None
        return record if record and record.settled else None

    def environments(self) -> list[str]:
        return self.objects.children("releases")

    def head(self, environment: str) -> int:
        paths = self._release_paths(environment)
        return int(Path(paths[-1]).stem) if paths else 0

    def release(self, environment: str, number: int) -> Release:
        return self.read(Release, _release_path(environment, number))

    def releases(self, environment: str) -> list[Release]:
        with ThreadPoolExecutor(16) as pool:
            return list(pool.map(lambda path: self.read(Release, path), self._release_paths(environment)))

    def live(self, environment: str) -> Release:
        if not (head := self.head(environment)):
            first = "a run must pass the gate" if environment == LATEST else "deploy to it"
            raise NotFoundError(f"{self.name} has no release in {environment!r}: {first} first.")
        return self.release(environment, head)

    def append(self, release: Release) -> bool:
        """Add a release, unless another writer has taken its number. Return whether it is in the log."""
        path, content = _release_path(release.environment, release.number), _encode(release)
        # A write whose answer was lost is retried, and then meets its own file.
        return self.objects.create(path, content) or self.objects.read(path) == content

    def put_pending(self, release: Release) -> None:
        self.objects.write(_pending_path(release.environment, release.digest), _encode(release))

    def pending(self, environment: str, digest: str) -> Release | None:
        with suppress(NotFoundError):
            return self.read(Release, _pending_path(environment, digest))
        return None

    def drop_pending(self, release: Release) -> None:
        self.objects.delete(_pending_path(release.environment, release.digest))

    def read[T: BaseModel](self, kind: type[T], path: str) -> T:
        if (content := self.objects.read(path)) is None:
            raise NotFoundError(f"{self.location(path)} does not exist.")
        try:
            return kind.model_validate_json(content)
        except ValidationError as error:
            raise QuantgateError(
                f"{self.location(path)} is damaged, or from a newer quantgate ({first_problem(error)})."
            ) from None

    def _download(self, digest: str) -> Path:
        folder = files.cache_folder() / "artifacts" / digest
        with FileLock(folder.with_suffix(".lock")), tempfile.TemporaryDirectory(dir=folder.parent) as work:
            try:
                Artifact.open(folder).verify_files()
            except InputError:
                (fresh := Path(work, digest)).mkdir()
                for name in (*self.check_artifact(digest).files, MANIFEST):
                    self.objects.download(f"artifacts/{digest}/{name}", fresh / name)
                rmtree(folder, ignore_errors=True)
                fresh.move(folder)
        return folder

    def _release_paths(self, environment: str) -> list[str]:
        return self._list(f"releases/{check_environment(environment)}", r".*/\d{6}\.json")

    def _list(self, prefix: str, pattern: str) -> list[str]:
        return sorted(path for path in self.objects.sizes(prefix) if re.fullmatch(pattern, path))


def _encode(record: BaseModel) -> bytes:
    return record.model_dump_json(indent=1).encode()


def _release_path(environment: str, number: int) -> str:
    return f"releases/{environment}/{number:06}.json"


def _pending_path(environment: str, digest: str) -> str:
    return f"pending/{environment}/{digest}.json"
