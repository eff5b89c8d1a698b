"""Tiny random-weight models, saved by their own libraries as a user's would be."""

import functools

import peft
import torch
import transformers
from safetensors.torch import load_file, save_file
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


def trained_tokenizer():
    return Tokenizer.from_str(_trained_tokenizer())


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
        tokenizer_object=trained_tokenizer(),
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


CHAT_TEMPLATE = (
    "{% for m in messages %}<s>{{ m.role }}\n{{ m.content }}</s>\n{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant\n{% endif %}"
)
# llama.cpp takes every sixth of Gemma 3's layers to be the full one.
_WINDOWED = {"sliding_window": 32, "num_hidden_layers": 6, "query_pre_attn_scalar": 16}
_LONGROPE = {"rope_type": "longrope", "rope_theta": 1e4, "short_factor": [1.0] * 8, "long_factor": [9.0] * 8}
# name: model type, and its own settings
DECODERS = {
    "llama": ("llama", {}),
    "sliding window": ("gemma3_text", _WINDOWED),
    "hybrid": ("lfm2", {"layer_types": ["conv", "full_attention"], "block_auto_adjust_ff_dim": False}),
    "experts": ("qwen3_moe", {"num_experts": 4, "num_experts_per_tok": 4, "moe_intermediate_size": 64}),
    "longrope": ("phi3", {"original_max_position_embeddings": 1024, "rope_parameters": _LONGROPE}),
    "multimodal": ("gemma3_text", _WINDOWED),
}
_ROPE = {"rope_theta": 1e4, "factor": 4.0, "original_max_position_embeddings": 512}
_LLAMA3 = _ROPE | {"rope_type": "llama3", "low_freq_factor": 1.0, "high_freq_factor": 4.0}
_SOME_WINDOWED = {"use_sliding_window": True, "sliding_window": 24, "max_window_layers": 1}
ONNX_DECODERS = {
    "llama 3": ("llama", {"rope_parameters": _LLAMA3, "tie_word_embeddings": True}),
    "llama with biases": (
        "llama",
        {"attention_bias": True, "mlp_bias": True, "rope_parameters": {"rope_type": "linear", "factor": 4.0}},
    ),
    "mistral": ("mistral", {"sliding_window": 24}),
    "qwen2": ("qwen2", _SOME_WINDOWED | {"rope_parameters": _ROPE | {"rope_type": "yarn"}}),
    "qwen3": ("qwen3", {"head_dim": 32, "tie_word_embeddings": True}),
    "smollm3": ("smollm3", {"no_rope_layer_interval": 2}),
    "phi3": ("phi3", DECODERS["longrope"][1] | {"sliding_window": 24}),
    "phi4 mini": ("phi3", {"hidden_size": 128, "head_dim": 32, "partial_rotary_factor": 0.5}),
}


def save_decoder(folder, architecture="llama", *, seed=0, template=CHAT_TEMPLATE, dtype=torch.bfloat16, **own):
    kind, settings = (DECODERS | ONNX_DECODERS)[architecture]
    torch.manual_seed(seed)
    sizes = {
        "hidden_size": WIDTH,
        "intermediate_size": 2 * WIDTH,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": 4,
    }
    ids = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    common = {"vocab_size": VOCABULARY, "max_position_embeddings": 2048, "initializer_range": 0.1}
    config = transformers.AutoConfig.for_model(kind, **sizes | ids | _GROUPED | common | settings | own)
    if architecture == "multimodal":
        vision = sizes | {"image_size": 28, "patch_size": 14}
        config = transformers.Gemma3Config(text_config=config, vision_config=vision, mm_tokens_per_image=4)
        model = transformers.AutoModelForImageTextToText.from_config(config)
    else:
        model = transformers.AutoModelForCausalLM.from_config(config)
    if architecture in ONNX_DECODERS:
        # Norms start as ones and biases as zeros, which would hide their absence.
        for weight in (weight for weight in model.parameters() if weight.ndim == 1):
            weight.data += 0.2 * torch.randn_like(weight)
    model.to(dtype).save_pretrained(folder)
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=trained_tokenizer(),
        bos_token="<s>",
        pad_token="<pad>",
        eos_token="</s>",
        chat_template=template,
    ).save_pretrained(folder)
    return folder


def save_adapter(model, folder, modules, strength):
    """A random LoRA adapter, which `model` has from now on."""
    torch.manual_seed(0)
    adapted = peft.get_peft_model(model, peft.LoraConfig(r=4, lora_alpha=8, target_modules=modules))
    for name, weight in adapted.named_parameters():
        if "lora_B" in name:
            torch.nn.init.normal_(weight, std=strength)
    adapted.save_pretrained(folder)
    return folder


def nudge(folder, amount):
    """Change a saved model's weights, as more training would."""
    torch.manual_seed(0)
    weights = {name: w + amount * torch.randn_like(w) for name, w in load_file(folder / "model.safetensors").items()}
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
