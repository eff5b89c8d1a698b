"""Read and write a store's files, with each failure turned into one sentence."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from obstore import exceptions

from quantgate_components.store.location import Location
from quantgate_runtime.errors import QuantgateError

_REMEDIES = {
    r"certificate|UnknownIssuer": "its certificate is not trusted: name your CA's file in QUANTGATE_CA_BUNDLE",
    r"NoSuchBucket|ContainerNotFound": "its bucket does not exist: create it, or check the name",
    r"\b40[13] [A-Z]": "it refused the credentials: check them, and their rights to this prefix",
    r"api/token|/metadata/|computeMetadata": "no credentials were found: set the cloud's environment variables",
    r"error sending request": "it cannot be reached: check the endpoint and the network",
}


class Objects:
    """Each write is atomic."""

    def __init__(self, location: Location) -> None:
        self.location = location
        with self._explained():
            self._store = location.open()

    def read(self, path: str) -> bytes | None:
        with self._explained(), suppress(FileNotFoundError):
            return bytes(self._store.get(path).bytes())
        return None

    def download(self, path: str, target: Path) -> None:
        with self._explained(), target.open("wb") as file:
            file.writelines(self._store.get(path).stream())

    def write(self, path: str, content: Path | bytes) -> None:
        with self._explained():
            self._store.put(path, content)

    def create(self, path: str, content: bytes) -> bool:
        """Write a file unless it exists, and return whether it was written."""
        with self._explained(), suppress(exceptions.AlreadyExistsError):
            self._store.put(path, content, mode="create")
            return True
        return False

    def delete(self, path: str) -> None:
        with self._explained(), suppress(FileNotFoundError):
            self._store.delete(path)

    def drop_empty_folder(self, path: str) -> None:
        """An object store has no folders to leave behind."""
        if folder := self.location.folder:
            with suppress(OSError):
                (folder / path).rmdir()

    def sizes(self, prefix: str) -> dict[str, int]:
        """Of every file under a prefix, by path."""
        with self._explained():
            return {entry["path"]: entry["size"] for entry in self._store.list(prefix).collect()}

    def versions(self) -> dict[str, tuple[int, str]]:
        """The size of every file, and a tag that changes when it is written to."""
        with self._explained():
            return {entry["path"]: (entry["size"], str(entry["e_tag"])) for entry in self._store.list().collect()}

    def size(self, path: str) -> int | None:
        with self._explained(), suppress(FileNotFoundError):
            return self._store.head(path)["size"]
        return None

    def children(self, prefix: str = "") -> list[str]:
        with self._explained():
            found = self._store.list_with_delimiter(prefix)
        paths = [*found["common_prefixes"], *(entry["path"] for entry in found["objects"])]
        return sorted(path.rpartition("/")[2] for path in paths)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (exceptions.BaseError, OSError) as error:
            text = str(error)
            remedy = next((remedy for pattern, remedy in _REMEDIES.items() if re.search(pattern, text)), None)
            # A URL's query can hold a signature.
            cause = re.sub(r"\?\S+", "", text.partition("\n")[0])[:300]
            problem = f", because {remedy}" if remedy else f" ({cause}): fix that and run again"
            raise QuantgateError(f"The store {self.location} failed{problem}.") from None
