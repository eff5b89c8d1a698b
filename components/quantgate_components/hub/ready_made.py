"""Someone else's GGUF file, pinned so that the bytes that are gated are the bytes that were named."""

import re
from pathlib import Path

from quantgate_components import files
from quantgate_components.hub import client
from quantgate_components.store.inputs import local_file
from quantgate_components.store.location import in_a_store
from quantgate_runtime.artifact import Source, describe_file
from quantgate_runtime.errors import InputError, QuantgateError
from quantgate_runtime.settings import Frozen

_SPLIT = re.compile(r"-\d{5}-of-\d{5}\.gguf$")


class ReadyMade(Frozen):
    source: Source
    file: str
    """Its name in the repository. Empty for a local file, whose path is the source's model."""
    size: int

    @property
    def label(self) -> str:
        return f"{self.source.model}:{self.file}" if self.file else self.source.model

    @property
    def origin(self) -> Source:
        return self.source.model_copy(update={"model": self.label})

    def fetch(self, out: Path) -> None:
        if self.file:
            files.share(client.fetch(self.source.model, self.source.revision, self.file), out)
            return
        with local_file(self.source.model) as path:
            # A copy, because the user may write to the file again.
            if describe_file(path.copy(out)).sha256 != self.source.revision:
                raise QuantgateError(f"{self.label} changed during the run: run again.")


def locate_gguf(reference: str) -> ReadyMade:
    """`reference` is a path, a store URI, or REPO:FILE with an optional @REVISION after the repository."""
    if _SPLIT.search(reference):
        raise InputError(f"{reference} is one part of a split file: join them with llama-gguf-split --merge.")
    if in_a_store(reference) or Path(reference).expanduser().is_file():
        with local_file(reference) as path, path.open("rb") as stream:
            if stream.read(4) != b"GGUF":
                raise InputError(f"{reference} is not a GGUF file: check that it was downloaded whole.")
            found = describe_file(path)
        where = reference if in_a_store(reference) else str(path.resolve())
        source = Source(model=where, revision=found.sha256, license=None)
        return ReadyMade(source=source, file="", size=found.size)
    place, _, name = reference.partition(":")
    if not name or reference.startswith(("/", ".", "~")) or name.startswith("//"):
        raise InputError(f"{reference} is not a file: give a path, or REPO:FILE for one on the Hub.")
    repo, _, revision = place.partition("@")
    info = client.model_info(repo, revision)
    sizes = {entry.rfilename: entry.size or 0 for entry in info.siblings or () if entry.rfilename.endswith(".gguf")}
    if name not in sizes:
        raise InputError(f"{repo} has no GGUF file {name!r}. It has: {', '.join(sorted(sizes)[:30]) or 'none'}.")
    return ReadyMade(source=Source(model=repo, revision=str(info.sha), license=None), file=name, size=sizes[name])
