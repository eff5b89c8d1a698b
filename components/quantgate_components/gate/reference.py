"""The reference step: record the source model's settings and answers."""

from pathlib import Path

from quantgate_components import files
from quantgate_components.data.rows import ROWS, Split
from quantgate_components.plan import PLAN, Plan
from quantgate_components.tasks.detect import TASKS


def write_reference(planned: Path, source: Path, out: Path) -> int:
    """Return the number of rows that candidates will be judged on."""
    plan, split = files.load(Plan, planned, PLAN), files.load(Split, planned, ROWS)
    return TASKS[plan.task].write_reference(source, plan, split, out)
