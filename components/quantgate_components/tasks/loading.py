"""One sentence for a source model that its library cannot load."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from quantgate_components.plan import Plan
from quantgate_runtime.errors import InputError


@contextmanager
def loading(library: str, folder: Path, plan: Plan) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # Each library on the way has its own type for a bad file.
        cause = str(error).strip().partition("\n")[0].replace(str(folder), plan.source.model)
        raise InputError(f"{library} cannot load the model ({cause}): check its files.") from error
