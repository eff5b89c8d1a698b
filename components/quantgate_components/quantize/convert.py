"""The convert step: export the source unquantized, check that it still matches, and calibrate."""

import asyncio
from contextlib import closing
from pathlib import Path

from quantgate_components import files
from quantgate_components.gate import bounds
from quantgate_components.gate.results import CONVERSION, MODEL, Conversion
from quantgate_components.plan import PLAN, Plan
from quantgate_components.quantize.onnx.calibrate import calibrate
from quantgate_components.tasks.detect import TASKS
from quantgate_runtime import models
from quantgate_runtime.encoder.session import GRAPH
from quantgate_runtime.encoder.tokenizer import TOKENIZER
from quantgate_runtime.limits import Limits
from quantgate_runtime.settings import ModelSettings


def convert(planned: Path, source: Path, reference: Path, out: Path) -> Conversion:
    plan, folder = files.load(Plan, planned, PLAN), out / MODEL
    task = TASKS[plan.task]
    files.share(reference / TOKENIZER, folder / TOKENIZER)
    task.load_source(source, plan).export_onnx(folder / GRAPH)
    judge = task.open_judge(reference)
    settings = ModelSettings(format="onnx", task=judge.settings)
    with closing(models.load(folder, settings, {}, Limits())) as model:
        checks = asyncio.run(judge.check_conversion(model))
        rows = judge.calibration_rows(model)
    del model
    size = sum(path.stat().st_size for path in folder.iterdir())
    conversion = Conversion(settings=settings, checks=checks, outcome=bounds.overall(checks), size=size)
    if conversion.outcome == "pass":
        calibrate(out, rows, settings.task.text.pad_id)
    files.save(conversion, out, CONVERSION)
    return conversion
