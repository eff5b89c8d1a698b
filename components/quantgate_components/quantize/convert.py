"""The convert step: export the source unquantized, check that it still matches, and calibrate."""

import asyncio
from contextlib import closing
from pathlib import Path

from quantgate_components import files
from quantgate_components.gate import bounds
from quantgate_components.gate.results import CONVERSION, MODEL, Conversion
from quantgate_components.plan import PLAN, Plan
from quantgate_components.quantize.formats import FORMATS
from quantgate_components.tasks.detect import TASKS
from quantgate_runtime import models
from quantgate_runtime.encoder.tokenizer import TOKENIZER
from quantgate_runtime.settings import ModelSettings


def convert(planned: Path, source: Path, reference: Path, out: Path) -> Conversion:
    plan, folder = files.load(Plan, planned, PLAN), out / MODEL
    task = TASKS[plan.task]
    kind = FORMATS[task.format]
    files.share(reference / TOKENIZER, folder / TOKENIZER)
    kind.export(plan, source, folder)
    judge = task.open_judge(reference)
    settings = ModelSettings(format=kind.name, task=judge.settings)
    with closing(models.load(folder, settings, {}, judge.limits)) as model:
        checks = asyncio.run(judge.check_conversion(model))
        rows = judge.calibration_rows(model)
    del model
    conversion = Conversion(
        settings=settings,
        precision=kind.describe(folder).precision,
        checks=checks,
        outcome=bounds.overall(checks),
        size=sum(path.stat().st_size for path in folder.iterdir()),
    )
    if conversion.outcome == "pass":
        kind.calibrate(plan, out, rows)
    files.save(conversion, out, CONVERSION)
    return conversion
