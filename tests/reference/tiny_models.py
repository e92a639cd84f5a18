"""Small random classifiers of every family, rows for them, and what `transformers` makes of those."""

import json
import random

import torch
import transformers
from huggingface_hub import snapshot_download
from safetensors.torch import save_file
from transformers.pytorch_utils import Conv1D

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

LABELS = ["no", "maybe", "yes"]
WORDS = 60
END_ID = 2
# FlashAttention takes heads whose width is a multiple of 8. Those of electra_narrow and qwen3 are not.
ENCODER = dict(hidden_size=16, num_hidden_layers=3, num_attention_heads=2, intermediate_size=24)
RELATIVE = dict(ENCODER, relative_attention=True, position_biased_input=False, pos_att_type="c2p|p2c")
BART = dict(d_model=16, encoder_layers=2, encoder_attention_heads=2, encoder_ffn_dim=24, decoder_ffn_dim=20)
SPECIAL_IDS = dict(pad_token_id=1, bos_token_id=0, eos_token_id=END_ID)
MODERN = dict(ENCODER, **SPECIAL_IDS, cls_token_id=0, sep_token_id=END_ID, local_attention=6)
DECODER = dict(ENCODER, **SPECIAL_IDS, num_attention_heads=2, num_key_value_heads=2, head_dim=8)
# One wavelength is kept, one is blended and two are slowed.
LLAMA3 = dict(rope_theta=100.0, factor=4.0, low_freq_factor=1.0, high_freq_factor=4.0)
LLAMA3 |= dict(rope_type="llama3", original_max_position_embeddings=32)
DECODERS = ("gpt2", "llama", "mistral", "qwen2", "qwen3")
VARIANTS = {
    "bert": ("bert", ENCODER),
    "bert_one_block": ("bert", dict(ENCODER, num_hidden_layers=1, hidden_act="gelu_new")),
    "roberta": ("roberta", dict(ENCODER, type_vocab_size=1, layer_norm_eps=1e-5)),
    "electra": ("electra", dict(ENCODER, embedding_size=16, hidden_act="silu")),
    "electra_narrow": (
        "electra",
        dict(ENCODER, embedding_size=8, num_attention_heads=4, attention_probs_dropout_prob=0.3),
    ),
    "distilbert": ("distilbert", dict(dim=16, n_layers=3, n_heads=4, hidden_dim=24)),
    "deberta": ("deberta", RELATIVE),
    "deberta_near": ("deberta", dict(RELATIVE, max_relative_positions=5, embedding_size=8, type_vocab_size=2)),
    "deberta_absolute": ("deberta", ENCODER),
    "deberta_v2": ("deberta-v2", dict(RELATIVE, position_buckets=8, conv_kernel_size=3, conv_act="gelu")),
    "deberta_v2_one_term": ("deberta-v2", dict(RELATIVE, pos_att_type="p2c", num_hidden_layers=1, conv_kernel_size=3)),
    "deberta_v3": ("deberta-v2", dict(RELATIVE, position_buckets=8, share_att_key=True, norm_rel_ebd="layer_norm")),
    "bart": (
        "bart",
        dict(BART, decoder_layers=2, decoder_attention_heads=2, attention_dropout=0.2, activation_dropout=0.3),
    ),
    "bart_distilled": ("bart", dict(BART, decoder_layers=1, decoder_attention_heads=4, scale_embedding=True)),
    "xlm_roberta": ("xlm-roberta", dict(ENCODER, type_vocab_size=1)),
    "camembert": ("camembert", dict(ENCODER, type_vocab_size=1, num_hidden_layers=1)),
    "mpnet": ("mpnet", ENCODER),
    "modernbert": ("modernbert", dict(MODERN, classifier_pooling="mean", global_attn_every_n_layers=2)),
    "modernbert_biased": (
        "modernbert",
        dict(MODERN, norm_bias=True, attention_bias=True, mlp_bias=True, classifier_bias=True)
        | dict(embedding_dropout=0.1, attention_dropout=0.2, mlp_dropout=0.3),
    ),
    "gpt2": ("gpt2", dict(SPECIAL_IDS, n_embd=16, n_layer=3, n_head=2, embd_pdrop=0.2, attn_pdrop=0.3)),
    "llama": ("llama", dict(DECODER, attention_dropout=0.2)),
    "llama3": ("llama", dict(DECODER, attention_bias=True, mlp_bias=True, rope_parameters=LLAMA3)),
    "mistral": ("mistral", dict(DECODER, num_key_value_heads=1, sliding_window=5)),
    "qwen2": ("qwen2", dict(DECODER, use_sliding_window=True, sliding_window=4, max_window_layers=1)),
    "qwen3": ("qwen3", dict(DECODER, head_dim=6)),
}


def make_model(variant):
    """Weights are far larger than a new model's, and no bias is 0, so that every term shows in the results."""
    family, sizes = VARIANTS[variant]
    config = transformers.AutoConfig.for_model(
        family, vocab_size=WORDS, max_position_embeddings=48, id2label=dict(enumerate(LABELS)), **sizes
    )
    torch.manual_seed(1)
    model = transformers.AutoModelForSequenceClassification.from_config(config, attn_implementation="eager")
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.add_(torch.randn_like(parameter), alpha=0.25)
    return model.eval()


def make_rows(config, lengths):
    """The second row has a padding token in its text. The last words of the vocabulary are in no row."""
    draw = random.Random(2)
    rows = []
    for length in lengths:
        ids = [draw.randrange(3, WORDS - 10) for _ in range(length - 1)] + [END_ID]
        first_part = length // 2 if getattr(config, "type_vocab_size", 0) > 1 else length
        rows.append({"ids": ids, "type_ids": [0] * first_part + [1] * (length - first_part)})
    rows[1]["ids"][2] = config.pad_token_id
    return rows


def download(name):
    files = ["config.json", "model.safetensors", "tokenizer*.json", "vocab.*", "merges.txt"]
    return snapshot_download(name, allow_patterns=files)


def tokenise(folder, texts):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    encoded = [tokenizer(*text, return_token_type_ids=True) for text in texts]
    return [{"ids": row["input_ids"], "type_ids": row["token_type_ids"]} for row in encoded]


def padded(config, rows):
    longest = max(len(row["ids"]) for row in rows)

    def fill(lists, value):
        return torch.tensor([values + [value] * (longest - len(values)) for values in lists])

    inputs = {
        "input_ids": fill([row["ids"] for row in rows], config.pad_token_id or 0),
        "attention_mask": fill([[1] * len(row["ids"]) for row in rows], 0),
    }
    if getattr(config, "type_vocab_size", 0) > 1:
        inputs["token_type_ids"] = fill([row["type_ids"] for row in rows], 0)
    return inputs


def layer_states(output):
    """From the embeddings' output up. A decoder's blocks follow the encoder's."""
    if "decoder_hidden_states" in output:
        return [*output.encoder_hidden_states, *output.decoder_hidden_states[1:]]
    return list(output.hidden_states)


def pool(config, states, mask, pooling):
    if pooling == "mean":
        return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
    reads_last = config.model_type in ("bart", *DECODERS)
    return states[torch.arange(len(states)), mask.sum(1) - 1] if reads_last else states[:, 0]


def as_engine_holds(model, tensors):
    """GPT-2's matrices are in × out, and the engine's are all out × in."""
    turned = {f"{name}.weight" for name, part in model.named_modules() if isinstance(part, Conv1D)}
    return {name: tensor.T if name in turned else tensor for name, tensor in tensors.items()}


def save_case(folder, description, **files):
    """Writes case.json, and a safetensors file for each dictionary of tensors."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "case.json").write_text(json.dumps(description))
    for name, tensors in files.items():
        plain = {key: tensor.detach().float().contiguous().clone() for key, tensor in tensors.items()}
        save_file(plain, folder / f"{name}.safetensors")
