"""Read a user's file, whether it is on this machine or in an object store."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from quantgate_components.store.location import Location, in_a_store
from quantgate_components.store.objects import Objects
from quantgate_runtime.errors import InputError, TooLargeError


@contextmanager
def local_file(reference: str, most_mib: int | None = None) -> Iterator[Path]:
    """A download lasts only as long as the block."""
    location = Location.parse(reference) if "://" in reference else None
    if location and in_a_store(reference) and not location.folder:
        parent, _, name = location.uri.rpartition("/")
        objects = Objects(Location.parse(parent))
        _check_size(reference, objects.size(name), most_mib)
        with tempfile.TemporaryDirectory() as work:
            objects.download(name, Path(work, name))
            yield Path(work, name)
    else:
        path = (location and location.folder) or Path(reference).expanduser()
        _check_size(reference, path.stat().st_size if path.is_file() else None, most_mib)
        yield path


def _check_size(reference: str, size: int | None, most_mib: int | None) -> None:
    if size is None:
        raise InputError(f"{reference} is not a file: check the path.")
    if most_mib and size > most_mib << 20:
        raise TooLargeError(f"{reference} is over {most_mib} MiB: give a sample of its rows.")
