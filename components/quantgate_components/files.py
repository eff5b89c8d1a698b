"""How values and large files pass from one step's folder to the next."""

from pathlib import Path

import platformdirs
from pydantic import BaseModel


def cache_folder() -> Path:
    return platformdirs.user_cache_path("quantgate", ensure_exists=True)


def save(value: BaseModel, folder: Path, name: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(value.model_dump_json(indent=1), encoding="utf-8")


def load[T: BaseModel](kind: type[T], folder: Path, name: str) -> T:
    return kind.model_validate_json((folder / name).read_bytes())


def share(source: Path, target: Path) -> None:
    """Give a file that nothing will change a second name, copying it only across file systems."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        target.hardlink_to(source.resolve())
    except OSError:
        source.copy(target)
