"""Tiny random-weight embedders, saved by sentence-transformers as a user's own would be."""

import functools

import torch
import transformers
from sentence_transformers import SentenceTransformer
from sentence_transformers.base.modules import Dense, Normalize, Transformer
from sentence_transformers.sentence_transformer.modules import Pooling
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from quantgate_components.data.sources import probes

WIDTH, LAYERS, VOCABULARY = 64, 2, 1000
_GROUPED = {"num_key_value_heads": 2, "head_dim": 16}
# name: model type, its own settings, pooling, length limit
ARCHITECTURES = {
    "bert": ("bert", {}, "mean", 128),
    "mpnet": ("mpnet", {}, "mean", 128),
    "roberta": ("roberta", {}, "cls", 128),
    "xlm-roberta": ("xlm-roberta", {}, "mean", 1024),
    "modernbert": ("modernbert", {"local_attention": 32, "global_attn_every_n_layers": 2}, "mean", 8192),
    "nomic-bert": ("nomic_bert", {}, "mean", 2048),
    "gte": ("gte", {}, "cls", 1024),
    "qwen3": ("qwen3", _GROUPED, "lasttoken", 1024),
    "gemma3": (
        "gemma3_text",
        _GROUPED
        | {
            "use_bidirectional_attention": True,
            "sliding_window": 48,
            "layer_types": ["sliding_attention", "full_attention"],
        },
        "mean",
        1024,
    ),
}


@functools.cache
def _trained_tokenizer():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=VOCABULARY,
        special_tokens=["<s>", "<pad>", "</s>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(sorted(row.text for row in probes()), trainer)
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    return tokenizer.to_str()


def save_embedder(folder, architecture="bert", *, seed=0, include_prompt=True, tokenizer=None, **settings):
    kind, own, pooling, limit = ARCHITECTURES[architecture]
    torch.manual_seed(seed)
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=VOCABULARY,
        hidden_size=WIDTH,
        intermediate_size=2 * WIDTH,
        num_hidden_layers=LAYERS,
        num_attention_heads=4,
        max_position_embeddings=limit + 2,
        # Wider than usual, so that attention is sharp enough for a wrong mask to show.
        initializer_range=0.1,
        bos_token_id=0,
        pad_token_id=1,
        eos_token_id=2,
        **own,
    )
    base = folder.with_name(f"{folder.name}-base")
    transformers.AutoModel.from_config(config).save_pretrained(base)
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer.from_str(_trained_tokenizer()),
        bos_token="<s>",
        pad_token="<pad>",
        eos_token="</s>",
        model_max_length=limit,
        padding_side="left" if pooling == "lasttoken" else "right",
        **tokenizer or {},
    ).save_pretrained(base)
    modules = [Transformer(str(base)), Pooling(WIDTH, pooling, include_prompt=include_prompt)]
    if architecture == "gemma3":
        modules += [Dense(WIDTH, 96, bias=False, activation_function=torch.nn.Identity()), Dense(96, 48)]
    if architecture != "roberta":
        modules.append(Normalize())
    SentenceTransformer(modules=modules, device="cpu", **settings).save(str(folder), create_model_card=False)
    return folder
