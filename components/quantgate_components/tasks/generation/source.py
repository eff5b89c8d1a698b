"""The source model in transformers, which is asked for every setting."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from transformers import AutoTokenizer, GenerationConfig

from quantgate_components import files
from quantgate_components.data.rows import Split
from quantgate_components.plan import Plan
from quantgate_components.tasks.generation.cases import Cases
from quantgate_components.tasks.generation.precision import load_in_fp32
from quantgate_components.tasks.generation.reference import (
    GREEDY_TOKENS,
    KEPT_TOKENS,
    LOGPROBS,
    REFERENCE,
    Case,
    Reference,
    Sample,
)
from quantgate_components.tasks.loading import loading
from quantgate_components.tasks.products import OneDnnProducts
from quantgate_runtime import cpu, memory
from quantgate_runtime.encoder.tokenizer import TOKENIZER
from quantgate_runtime.errors import InputError
from quantgate_runtime.settings import GenerationSettings, Sampling

_BATCH_TOKENS = 1024
# What llama.cpp's converter records for a model, such as Mamba, that has no limit.
_NO_LIMIT = 1 << 20


def write_reference(folder: Path, plan: Plan, split: Split, out: Path) -> int:
    torch.set_num_threads(cpu.usable_cores())
    with loading("transformers", folder, plan):
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False, local_files_only=True)
        model = load_in_fp32(folder, whole=4 * plan.snapshot.weight_bytes < memory.limit())
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise InputError("The model has no fast tokenizer: give one that has a tokenizer.json.")
    if not tokenizer.chat_template:
        # Older multimodal checkpoints keep it with their processor.
        tokenizer.chat_template = plan.snapshot.read_config("chat_template.json").get("chat_template")
    maker = Cases(tokenizer, context_of(model))
    cases = maker.groups(split, own_data=bool(plan.request.data))
    settings = _settings(model, tokenizer)
    with torch.inference_mode(), OneDnnProducts():
        arrays = {
            f"{group}/{name}": array
            for group in ("selection", "confirmation", "known")
            for name, array in predict(model, cases[group]).items()
        }
        greedy = [_answer(model, tokenizer, sample, settings.end_tokens) for sample in maker.questions()]
    files.save(Reference(settings=settings, cases=cases, prompts=maker.prompts(), greedy=greedy), out, REFERENCE)
    np.savez(out / LOGPROBS, allow_pickle=False, **arrays)
    serving = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    serving.no_padding()
    serving.no_truncation()
    serving.save(str(out / TOKENIZER))
    return len(cases["selection"]) + len(cases["confirmation"])


def context_of(model: Any) -> int:
    """LongRoPE changes every position once a text passes the original length, which a cache cannot follow."""
    config = model.config.get_text_config()
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope":
        return int(rope["original_max_position_embeddings"])
    return int(getattr(config, "max_position_embeddings", None) or _NO_LIMIT)


def _settings(model: Any, tokenizer: Any) -> GenerationSettings:
    generation, templates = model.generation_config, tokenizer.chat_template or {}
    declared = (generation.eos_token_id, getattr(model.config.get_text_config(), "eos_token_id", None))
    found = (*declared, tokenizer.eos_token_id, _turn_end(tokenizer))
    ends = [token for each in found for token in (each if isinstance(each, list) else [each])]
    ends = [int(token) for token in dict.fromkeys(ends) if token is not None and 0 <= token < len(tokenizer)]
    if not ends:
        raise InputError("The model has no end token: set eos_token_id in its generation_config.json.")
    return GenerationSettings(
        context=context_of(model),
        end_tokens=ends,
        special_tokens={name: text for name, text in tokenizer.special_tokens_map.items() if isinstance(text, str)},
        chat_templates={"default": templates} if isinstance(templates, str) else templates,
        sampling=Sampling(**{name: value for name in Sampling.model_fields if (value := getattr(generation, name))}),
    )


def _turn_end(tokenizer: Any) -> int | None:
    """The control token that the template writes after an answer. Fine-tuned models often fail to declare it."""
    if not tokenizer.chat_template:
        return None
    chat = [{"role": "user", "content": "Name a port."}, {"role": "assistant", "content": "Oban"}]
    after = tokenizer.apply_chat_template(chat, tokenize=False).rpartition("Oban")[2].lstrip()
    special = {token: entry.content for token, entry in tokenizer.added_tokens_decoder.items() if entry.special}
    return next((token for token, text in special.items() if after.startswith(text)), None)


def predict(model: Any, cases: Sequence[Case]) -> dict[str, NDArray[Any]]:
    found = {}
    for batch in _batches(cases):
        width, first = max(len(cases[i].tokens) for i in batch) - 1, min(cases[i].first for i in batch)
        # Padding comes last, where no earlier position can see it.
        ids = torch.tensor([(cases[i].tokens[:-1] + [0] * width)[:width] for i in batch])
        logits = model(input_ids=ids, use_cache=False, logits_to_keep=width - first).logits[:, first - width :]
        for index, own in zip(batch, logits, strict=True):
            case = cases[index]
            logprobs = own[case.first - first :][: case.scored].log_softmax(dim=-1)
            top = logprobs.topk(min(KEPT_TOKENS, logprobs.shape[1]))
            following = logprobs.gather(1, torch.tensor(case.tokens[case.first + 1 :])[:, None])[:, 0]
            found[index] = {"tokens": top.indices.int(), "top": top.values, "next": following}
    arrays = {name: torch.cat([found[i][name] for i in range(len(cases))]).numpy() for name in found[0]}
    if not np.isfinite(arrays["top"][:, 0]).all():
        raise InputError("The source model itself gives logits that are not finite: check its weights.")
    return arrays


def _batches(cases: Sequence[Case]) -> Iterator[list[int]]:
    left = sorted(range(len(cases)), key=lambda index: -len(cases[index].tokens))
    while left:
        count = max(1, _BATCH_TOKENS // len(cases[left[0]].tokens))
        yield left[:count]
        left = left[count:]


def _answer(model: Any, tokenizer: Any, sample: Sample, ends: list[int]) -> Sample:
    greedy = GenerationConfig(
        do_sample=False, max_new_tokens=GREEDY_TOKENS, repetition_penalty=1.0, eos_token_id=ends, pad_token_id=ends[0]
    )
    ids = torch.tensor([sample.tokens])
    [written] = model.generate(input_ids=ids, attention_mask=torch.ones_like(ids), generation_config=greedy)
    return sample.model_copy(update={"answer": tokenizer.decode(written[ids.shape[1] :], skip_special_tokens=True)})
