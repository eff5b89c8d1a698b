"""The convert step: export the source unquantized, check that it still matches, and calibrate."""

import asyncio
from contextlib import closing
from pathlib import Path

from quantgate_components import files
from quantgate_components.gate import bounds
from quantgate_components.gate.results import CONVERSION, MODEL, Conversion
from quantgate_components.plan import PLAN, Plan
from quantgate_components.quantize.formats import format_for
from quantgate_components.tasks.detect import TASKS
from quantgate_components.tasks.task import Judge
from quantgate_runtime import models
from quantgate_runtime.encoder.tokenizer import TOKENIZER
from quantgate_runtime.settings import ModelSettings


def convert(planned: Path, source: Path, reference: Path, out: Path) -> list[Conversion]:
    """Each format gets a folder of its own."""
    plan = files.load(Plan, planned, PLAN)
    judge = TASKS[plan.task].open_judge(reference)
    for name in plan.formats:
        files.share(reference / TOKENIZER, out / name / MODEL / TOKENIZER)
        _convert(plan, judge, ModelSettings(format=name, task=judge.settings), source, out / name)
    return load_conversions(plan, out)


def load_conversions(plan: Plan, converted: Path) -> list[Conversion]:
    """The first is the baseline for every speed."""
    conversions = [files.load(Conversion, converted / name, CONVERSION) for name in plan.formats]
    return sorted(conversions, key=lambda conversion: conversion.outcome != "pass")


def _convert(plan: Plan, judge: Judge, settings: ModelSettings, source: Path, out: Path) -> None:
    kind, folder = format_for(settings), out / MODEL
    kind.export(plan, source, folder)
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
