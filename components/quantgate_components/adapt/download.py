"""The download step: fetch the source, with its adapter merged in."""

import tempfile
from pathlib import Path

from quantgate_components.plan import Plan


def download(plan: Plan, out: Path) -> None:
    if not plan.adapter:
        plan.snapshot.download(out)
        return
    from quantgate_components.adapt.merge import merge

    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as work:
        base, adapter = Path(work, "base"), Path(work, "adapter")
        plan.snapshot.download(base)
        plan.adapter.download(adapter)
        merge(plan, base, adapter, out)
