"""How much memory this process may use."""

import ctypes
import os
from pathlib import Path

from quantgate_runtime.cpu import cgroup_folders

_LIMIT_FILES = ("memory.max", "memory.limit_in_bytes")


def limit(root: Path = Path("/")) -> int:
    """In bytes: the least of the machine's memory and every cgroup limit above this process."""
    files = (folder / name for folder in cgroup_folders(root, "memory") for name in _LIMIT_FILES)
    values = [file.read_text().strip() for file in files if file.exists()]
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min([physical, *(int(value) for value in values if value != "max")])


def give_back() -> None:
    """glibc keeps freed memory that lies between live blocks, until it is asked."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
