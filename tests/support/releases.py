"""Releases of one tiny model that differ in digest and source, without running the gate for each."""

import json
import tempfile
from pathlib import Path

import numpy as np

from quantgate_components.store.publish import publish
from quantgate_components.store.store import LATEST, Store


def selected_copy(run, folder, store, variant=0, head=0, *, turned=0, reindex=False):
    """The output of a select step, for another store. Its vectors are `turned` by so many radians."""
    folder = run.selected.copy(folder)
    report = json.loads((folder / "report.json").read_text())
    report["plan"] |= {"head": head, "run_id": f"{head}-{variant}"}
    report["plan"] |= {key: report["plan"][key] + "f" * variant for key in ("key", "inputs")}
    report["plan"]["request"]["store"] = str(store)
    report["plan"]["source"]["revision"] += "+" * variant
    report["plan"]["request"]["reindex"] = reindex
    if turned:
        sample = dict(np.load(folder / "sample.npz"))
        in_pairs = sample["vectors"].view(np.complex64) * np.complex64(np.exp(1j * turned))
        np.savez(folder / "sample.npz", ids=sample["ids"], vectors=in_pairs.view(np.float32))
    (folder / "report.json").write_text(json.dumps(report))
    with (folder / "artifact/quantgate.json").open("a") as manifest:
        manifest.write(" " * variant)
    return folder


def release(run, store, variant=0, **options):
    head = Store.create(str(store), "model").head(LATEST)
    with tempfile.TemporaryDirectory() as work:
        return publish(selected_copy(run, Path(work, "selected"), store, variant, head, **options)).digest
