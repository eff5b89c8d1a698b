"""The source model in sentence-transformers, which is asked for every setting."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer
from tokenizers.processors import TemplateProcessing

from quantgate_components import files
from quantgate_components.data.rows import Row, Split
from quantgate_components.data.samples import KNOWN_TEXTS, awkward_texts, long_text
from quantgate_components.plan import Plan
from quantgate_components.tasks.embedding.reference import REFERENCE, VECTORS, Case, Group, Reference, token_hash
from quantgate_components.tasks.loading import loading
from quantgate_components.tasks.products import OneDnnProducts
from quantgate_runtime import cpu
from quantgate_runtime.encoder.embedding import prompt_name_for
from quantgate_runtime.encoder.session import Floats
from quantgate_runtime.encoder.tokenizer import TOKENIZER
from quantgate_runtime.errors import InputError
from quantgate_runtime.settings import EmbeddingSettings, Prompt, TextSettings

# These were trained with prefixes that their model cards give and their files do not.
_E5 = re.compile(r"intfloat/(multilingual-)?e5-(small|base|large)(-v2|-unsupervised)?")
_E5_PROMPTS = {"query": "query: ", "document": "passage: ", "passage": "passage: "}
_ROLES = {"question": "query", "passage": "document"}
_ANSWERED: tuple[Group, ...] = ("selection", "confirmation", "conversion", "known")
_INPUTS: tuple[str, ...] = ("input_ids", "attention_mask", "token_type_ids")
_MARK = "QUANTGATE"
_BATCH_TOKENS = 1024
_LONGEST_LIMIT = 1 << 20


class EmbeddingSource:
    def __init__(self, folder: Path, plan: Plan) -> None:
        torch.set_num_threads(cpu.usable_cores())
        with loading("sentence-transformers", folder, plan):
            self.model = SentenceTransformer(
                str(folder),
                device="cpu",
                trust_remote_code=False,
                local_files_only=True,
                model_kwargs={"dtype": torch.float32},
            ).eval()
        self._transformer = cast("Any", self.model[0])
        if not hasattr(self._transformer.tokenizer, "backend_tokenizer"):
            raise InputError("The model has no fast text tokenizer: give one that has a tokenizer.json.")
        if self._transformer.query_length or self._transformer.document_length:
            raise InputError("The model has separate query and document lengths: save it with one length.")
        if self._transformer.max_seq_length > _LONGEST_LIMIT:
            raise InputError("The model states no length limit: set its max_seq_length and save it again.")
        declared = {name: text or "" for name, text in self.model.prompts.items()}
        undeclared = _E5_PROMPTS if _E5.fullmatch(plan.snapshot.source.model) else {}
        self._prompts = declared | ({} if any(declared.values()) else undeclared) | plan.prompts

    def write_reference(self, split: Split, out: Path) -> None:
        limit = self._transformer.max_seq_length
        rows: dict[Group, Sequence[Row]] = {
            "calibration": split.calibration,
            "selection": split.selection,
            "confirmation": split.confirmation,
            "conversion": [Row(text=text) for text in awkward_texts()],
            "overlong": [Row(text=long_text(limit + 50))],
        }
        cases = {group: list(self._cases(members)) for group, members in rows.items()}
        cases["known"] = [self._case(Row(text=text), None) for text in KNOWN_TEXTS]
        with OneDnnProducts():
            vectors: dict[str, Floats] = {group: self._encode(cases[group]) for group in _ANSWERED}
        if not all(np.isfinite(group).all() for group in vectors.values()):
            raise InputError("The source model itself gives vectors that are not finite: check its weights.")
        tokenizer = self._transformer.tokenizer
        settings = EmbeddingSettings(
            text=TextSettings(
                max_tokens=limit, truncation_side=tokenizer.truncation_side, pad_id=tokenizer.pad_token_id or 0
            ),
            dimensions=vectors["known"].shape[1],
            normalized=bool(np.allclose(np.linalg.norm(vectors["known"], axis=1), 1, atol=1e-3)),
            prompts={name: self._prompt(name) for name in self._prompts},
            default_prompt=self._prompt(None),
        )
        files.save(Reference(settings=settings, cases=cases), out, REFERENCE)
        np.savez(out / VECTORS, allow_pickle=False, **vectors)
        self._serving_tokenizer().save(str(out / TOKENIZER))

    def export_onnx(self, graph: Path) -> None:
        from quantgate_components.quantize.onnx.export import export_encoder

        self._transformer.tokenizer.padding_side = "right"
        features = self.model.preprocess(list(KNOWN_TEXTS[:3]))
        inputs = {name: features[name] for name in _INPUTS if name in features}
        if not self.model[1].include_prompt:
            inputs["pooling_mask"] = inputs["attention_mask"].clone()
        export_encoder(_Whole(self.model), self._transformer.model, inputs, self._transformer.max_seq_length, graph)

    def prompt_for(self, role: str | None) -> str:
        """What the server puts before a text with this `input_type`."""
        return self._prompt_text(role and prompt_name_for(role, self._prompts))

    def _prompt_text(self, name: str | None) -> str:
        return self._prompts.get(name or self.model.default_prompt_name or "", "")

    def _prompt(self, name: str | None) -> Prompt:
        text = self._prompt_text(name)
        if "message" in self._transformer.modality_config:
            return Prompt(prefix=self._around_text(text)[0])
        unpooled = self.model.preprocess([_MARK], prompt=text).get("prompt_length", 0)
        return Prompt(prefix=text, unpooled=0 if self.model[1].include_prompt else unpooled)

    def _around_text(self, prompt: str) -> tuple[str, str]:
        """What the model's chat template writes before and after a text."""
        [ids] = self.model.preprocess([_MARK], prompt=prompt)["input_ids"]
        before, _, after = self._transformer.tokenizer.decode(ids).partition(_MARK)
        return before, after

    def _serving_tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_str(self._transformer.tokenizer.backend_tokenizer.to_str())
        tokenizer.no_padding()
        tokenizer.no_truncation()
        if "message" in self._transformer.modality_config:
            # As a special token, the template's ending survives truncation, as it does in the source.
            ending = tokenizer.encode(self._around_text("")[1], add_special_tokens=False)
            special = {"id": "ending", "ids": ending.ids, "tokens": ending.tokens}
            tokenizer.post_processor = TemplateProcessing(single="$A ending", special_tokens=[special])
        return tokenizer

    def _cases(self, rows: Sequence[Row]) -> Iterator[Case]:
        """Questions and passages take their own prompts. Other rows take each prompt in turn, or none."""
        turns = itertools.cycle([None, *(name for name, text in self._prompts.items() if text)])
        for row in rows:
            role = _ROLES.get(row.kind, "")
            yield self._case(row, role if self._prompts.get(role) else next(turns))

    def _case(self, row: Row, prompt_name: str | None) -> Case:
        features = self.model.preprocess([row.text], prompt=self._prompt_text(prompt_name))
        ids = features["input_ids"][0].tolist()
        type_ids = features["token_type_ids"][0].tolist() if "token_type_ids" in features else [0] * len(ids)
        tokens = token_hash(ids, type_ids)
        return Case(text=row.text, kind=row.kind, prompt_name=prompt_name, tokens=tokens, length=len(ids))

    def _encode(self, cases: Sequence[Case]) -> Floats:
        """Batch by prompt and length, which saves padding and bounds memory on long texts."""

        def batch_of(index: int) -> tuple[str, int]:
            return self._prompt_text(cases[index].prompt_name), cases[index].length.bit_length()

        vectors: dict[int, Floats] = {}
        for (prompt, bits), group in itertools.groupby(sorted(range(len(cases)), key=batch_of), batch_of):
            indices = list(group)
            texts = [cases[index].text for index in indices]
            encoded = self.model.encode(texts, prompt=prompt, batch_size=max(1, _BATCH_TOKENS >> bits))
            vectors.update(zip(indices, encoded, strict=True))
        return np.array([vectors[index] for index in range(len(cases))], np.float32)


class _Whole(torch.nn.Module):
    """Every module of the model in one graph, so that serving has none to imitate."""

    def __init__(self, model: SentenceTransformer) -> None:
        super().__init__()
        self.model = model

    def forward(self, **inputs: torch.Tensor) -> dict[str, torch.Tensor]:
        pooled = inputs.pop("pooling_mask", inputs["attention_mask"])
        transformer, *rest = self.model
        features = transformer(inputs) | {"attention_mask": pooled}
        for module in rest:
            features = module(features)
        return {"sentence_embedding": features["sentence_embedding"][:, : self.model.truncate_dim]}
