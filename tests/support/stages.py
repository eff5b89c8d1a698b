"""The pipeline's steps called one by one, which is quicker than KFP and lets a test reach between them."""

import asyncio
from contextlib import closing

import numpy as np

from quantgate_components.adapt.download import download
from quantgate_components.gate.candidate import build_candidate
from quantgate_components.gate.reference import write_reference
from quantgate_components.gate.select import select
from quantgate_components.quantize.convert import convert
from quantgate_components.request import Request
from quantgate_components.resolve import resolve
from quantgate_components.store.publish import publish
from quantgate_runtime import models
from quantgate_runtime.encoder.embedding import EmbeddingOptions, unit
from quantgate_runtime.limits import Limits


class Stages:
    def __init__(self, work, model, **request):
        self.work = work
        self.planned, self.source, self.reference, self.conversions, self.selected = (
            work / name for name in ("plan", "source", "reference", "converted", "selected")
        )
        fields = {"store": str(work / "store"), "name": "model", "recipes": "onnx-int8"} | request
        self.plan, self.known = resolve(Request.parse(model=str(model), **fields), self.planned)
        self.converted = self.conversions / self.plan.formats[0]

    def write_reference(self):
        download(self.plan, self.source)
        write_reference(self.planned, self.source, self.reference)

    def convert(self):
        if not self.reference.exists():
            self.write_reference()
        return convert(self.planned, self.source, self.reference, self.conversions)[0]

    def candidate(self, recipe="onnx-int8"):
        if not self.converted.exists():
            self.convert()
        return build_candidate(recipe, self.planned, self.reference, self.conversions, self.work / recipe)

    def select(self):
        built = [self.work / recipe for recipe in self.plan.recipes]
        for folder in built:
            if not folder.exists():
                self.candidate(folder.name)
        return select(self.planned, self.reference, self.conversions, built, self.selected)

    def publish(self):
        if not self.selected.exists():
            self.select()
        return publish(self.selected)


def embed(folder, settings, texts, *, alone=False, **options):
    with closing(models.load(folder, settings, {}, Limits())) as model:
        groups = [[text] for text in texts] if alone else [texts]
        return np.vstack([asyncio.run(model.embed(g, EmbeddingOptions(**options))).vectors for g in groups])


def cosines(first, second):
    return (unit(np.array(first)) * unit(np.array(second))).sum(axis=1)
