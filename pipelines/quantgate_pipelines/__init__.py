"""The quantgate pipeline, and the SDK and command line that run it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from quantgate_pipelines.client import Client

__all__ = ["Client"]


def __getattr__(name: str) -> object:
    """Import the SDK on first use, so that `--help` and each step's process do not wait for it."""
    if name != "Client":
        raise AttributeError(name)
    from quantgate_pipelines.client import Client

    return Client
