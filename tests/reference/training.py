"""Trains with each method in PyTorch, dropout off, and records each update and where it all ended."""

import itertools
import math
import sys
from pathlib import Path

import torch
import transformers
from checkpoints import SMALL_MODEL
from objectives import all_blocks, combined, fit_linear, start_as_linear
from streams import derive_seed
from tiny_models import as_engine_holds, download, make_model, make_rows, padded, save_case, tokenise

LENGTHS = [9, 14, 3, 6, 20, 5, 11, 8, 4, 7, 12]
# One class has a single row, and the last batch is short.
LABELS = [0, 1, 1, 0, 2, 0, 1, 1, 0, 0, 1]
TINY_TRAINING = dict(epochs=2, batch_size=4, learning_rate=1e-3, warmup_ratio=0.2, max_length=32)
# Far above the default, at which the penalties would be lost in rounding.
NOISE = {"lambda": 5.0, "noise_scale": 2.0}
CONTRAST = {"lambda": 0.3, "temperature": 0.3, "refreshes": 3}
RETRAINING = {"learning_rate": 0.05, "weight_decay": 0.01, "micro_batch_size": 3}
LORA = {"rank": 2, "alpha": 6.0}
GLOROT = {"lambda": 0.1, "start": "glorot"}
IDENTITY = {"strength": 0.5, "start": "identity"}
RATES = {"layer_decay": 0.5, "head_learning_rate": 5e-3, "weight_decay": 0.1}
WORD_TABLES = tuple(f"{name}.weight" for name in ("word_embeddings", "tok_embeddings", "embed_tokens", "shared", "wte"))
PROBING = {"probe_epochs": 4, "probe_learning_rate": 0.05}

# The model, the method, its parameters, further training settings, and any methods that it is with.
TINY_CASES = {
    "std": ("bert", "std", {}, {}),
    "std_decay_unclipped": ("roberta", "std", {}, {"weight_decay": 0.5, "max_grad_norm": 0.0}),
    "std_accumulated": ("deberta_v3", "std", {}, {"micro_batch_size": 3}),
    "repina_i": ("bert", "repina-i", {"lambda": 0.5, "layer": 2}, {}),
    "repina_i_top_mean": ("distilbert", "repina-i", {"lambda": 5.0, "layer": 3, "pooling": "mean"}, {}),
    "repina_i_bart_encoder": ("bart", "repina-i", {"lambda": 5.0, "layer": 2, "reduction": "mean"}, {}),
    "repina_i_bart_decoder": ("bart", "repina-i", {"lambda": 0.5, "layer": 3, "pooling": "mean"}, {}),
    "repina_mlp_linear": ("deberta", "repina-mlp", GLOROT | {"depth": 1, "pooling": "mean"}, {}),
    "repina_mlp_accumulated": ("electra", "repina-mlp", GLOROT | {"depth": 5}, {"micro_batch_size": 1}),
    "repina_mlp_identity": ("bert", "repina-mlp", IDENTITY | {"depth": 2}, {}),
    "repina_mlp_scaled": ("bert", "repina-mlp", IDENTITY | {"depth": 2, "scale": 0.1, "pooling": "cls"}, {}),
    "repina_mlp_below_top": ("roberta", "repina-mlp", IDENTITY | {"depth": 2, "layer": 2}, {}),
    "repina_mlp_identity_tokens": ("bart", "repina-mlp", IDENTITY | {"depth": 1, "pooling": "tokens"}, {}),
    "repina_i_strength": ("roberta", "repina-i", {"strength": 0.5, "layer": 3, "reduction": "mean"}, {}),
    "repina_i_pooler": ("bert", "repina-i", {"strength": 0.5, "layer": 3, "pooling": "pooler"}, {}),
    "repina_i_tokens": ("bert", "repina-i", {"lambda": 0.5, "layer": 2, "pooling": "tokens"}, {"micro_batch_size": 3}),
    "repina_with_lora": ("bert", "repina-i", {"strength": 0.5, "layer": 3}, {"layer_decay": 0.5}, {"lora": LORA}),
    "repina_with_reinit": ("bert", "repina-mlp", IDENTITY | {"depth": 2}, {}, {"reinit": {"layers": 1}}),
    "repina_with_prompt": ("bert", "repina-i", {"lambda": 0.05, "layer": 3}, {}, {"prompt": {"tokens": 3}}),
    "scl_with_repina_and_r3f": (
        "bert",
        "scl",
        CONTRAST | {"against": "batch"},
        {},
        {"repina-i": {"lambda": 0.5, "layer": 2}, "r3f": NOISE},
    ),
    "rates_bert": ("bert", "std", {}, RATES),
    "rates_bart": ("bart", "std", {}, RATES),
    "lp_ft": ("bert", "lp-ft", PROBING, {}),
    "lp_ft_roberta": ("roberta", "lp-ft", PROBING, {}),
    "mixout": ("bert", "mixout", {"probability": 0.7}, {}),
    "mixout_deberta": ("deberta_v3", "mixout", {"probability": 0.3}, {}),
    "wise_ft": ("bert", "wise-ft", {"mix": 0.25, "points": 3}, {"learning_rate": 0.02}),
    "wc": ("bert", "wc", {"lambda": 0.5}, {"micro_batch_size": 2}),
    "r3f": ("roberta", "r3f", NOISE, {}),
    "r3f_bart": ("bart", "r3f", NOISE | {"noise": "uniform"}, {}),
    "r4f": ("bert", "r3f", NOISE | {"spectral_norm": True}, {}),
    "da": ("electra_narrow", "da", NOISE, {}),
    "reinit": ("bert", "reinit", {"layers": 2}, {}),
    "reinit_bart": ("bart", "reinit", {"layers": 1}, {}),
    "scl": ("bert", "scl", CONTRAST | {"against": "batch"}, {}),
    "scl_centres": ("bert", "scl", CONTRAST | {"against": "centres"}, {"micro_batch_size": 3}),
    "reweight": ("bert", "reweight", {}, {"debias": "reweight", "micro_batch_size": 3}),
    "reweight_da": ("bert", "da", NOISE, {"debias": "reweight", "debias_scale": "batch"}),
    "poe_repina": ("roberta", "repina-i", {"lambda": 0.5, "layer": 1}, {"debias": "poe", "micro_batch_size": 3}),
    "retrain_bert": ("bert", "retrain-head", {"layers": 0}, RETRAINING),
    "retrain_deberta_poe": ("deberta", "retrain-head", {"layers": 0}, RETRAINING | {"debias": "poe"}),
    "retrain_bart_reweight": ("bart", "retrain-head", {"layers": 0}, RETRAINING | {"debias": "reweight"}),
    "head_only": ("bert", "head-only", {"layers": 0}, {}),
    "head_only_top": ("deberta_v3", "head-only", {"layers": 2}, {}),
    "std_mpnet": ("mpnet", "std", {}, {}),
    "std_gpt2": ("gpt2", "std", {}, {}),
    "rates_modernbert": ("modernbert", "std", {}, RATES),
    "rates_qwen3": ("qwen3", "std", {}, RATES),
    "repina_i_modernbert": ("modernbert", "repina-i", {"strength": 0.5, "layer": 2}, {}),
    "repina_i_modernbert_cls": ("modernbert", "repina-i", {"strength": 0.5, "layer": 3, "pooling": "cls"}, {}),
    "repina_i_modernbert_pooler": ("modernbert", "repina-i", {"strength": 0.5, "layer": 3, "pooling": "pooler"}, {}),
    "repina_i_llama": ("llama", "repina-i", {"strength": 0.5, "layer": 2, "pooling": "cls"}, {}),
    "repina_mlp_modernbert": ("modernbert", "repina-mlp", IDENTITY | {"depth": 2}, {}),
    "repina_mlp_llama": ("llama", "repina-mlp", IDENTITY | {"depth": 2}, {}),
    "r3f_llama": ("llama", "r3f", NOISE, {}),
    "mixout_llama": ("llama", "mixout", {"probability": 0.3}, {}),
    "reinit_modernbert": ("modernbert", "reinit", {"layers": 1}, {}),
    "reinit_qwen3": ("qwen3", "reinit", {"layers": 1}, {}),
    "head_only_llama": ("llama", "head-only", {"layers": 1}, {}),
    "lp_ft_modernbert": ("modernbert", "lp-ft", PROBING, {}),
    "lp_ft_llama": ("llama", "lp-ft", PROBING, {}),
    **{f"lora_{model}": (model, "lora", LORA, {}) for model in ("mpnet", "modernbert", "gpt2", "llama")},
    **{f"prefix_{model}": (model, "prefix", {"tokens": 3}, {}) for model in ("xlm_roberta", "gpt2", "llama", "qwen2")},
    **{f"prompt_{model}": (model, "prompt", {"tokens": 3}, {}) for model in ("mpnet", "modernbert", "gpt2", "llama")},
    **{
        f"lora_{model}": (model, "lora", LORA, {})
        for model in ("bert", "roberta", "electra", "distilbert", "deberta", "deberta_v3", "bart")
    },
    **{f"prefix_{model}": (model, "prefix", {"tokens": 3}, {}) for model in ("bert", "roberta", "electra_narrow")},
    **{
        f"prompt_{model}": (model, "prompt", {"tokens": 3}, {})
        for model in ("bert", "roberta", "electra_narrow", "distilbert", "deberta", "deberta_v3")
    },
}
REAL_TRAINING = dict(epochs=2, batch_size=4, learning_rate=1e-4, warmup_ratio=0.1)
REAL_CASES = {
    "real_std": ("std", {}),
    "real_repina_i": ("repina-i", {"lambda": 0.1, "layer": 3}),
    "real_repina_mlp": ("repina-mlp", GLOROT | {"depth": 2}),
    "real_repina_mlp_identity": ("repina-mlp", {"strength": 0.3, "start": "identity", "depth": 2}),
}


def peak_rates(model, settings):
    """By weight. A method's own weights, which are not the model's, are left to the usual rate."""
    rate, decay = settings["learning_rate"], settings.get("layer_decay", 1)
    blocks = all_blocks(model)
    rates = {}
    for name, value in model.named_parameters():
        if "classif" in name or "pooler" in name or name.startswith(("head.", "score.")):
            rates[value] = settings.get("head_learning_rate", rate)
        elif "prompt_encoder" not in name:
            rates[value] = rate * decay ** (len(blocks) + 1)
    for steps_down, block in enumerate(reversed(blocks), start=1):
        rates |= dict.fromkeys(block.parameters(), rate * decay**steps_down)
    return rates


def term_sizes(objective, batches):
    """The root mean square, over the batches, of the gradient norms of the weighted task loss and penalty."""
    weights = [value for value in objective.model.parameters() if value.requires_grad]
    squares = torch.zeros(2)
    for inputs, labels in batches:
        output = objective.model(**inputs, output_hidden_states=True)
        task_loss, penalty = objective.task_loss(output.logits, labels), objective.penalty(inputs, labels, output)
        for index, term in enumerate([objective.task_weight * task_loss, objective.penalty_weight * penalty]):
            gradients = torch.autograd.grad(term, weights, retain_graph=True, materialize_grads=True)
            squares[index] += sum(gradient.pow(2).sum() for gradient in gradients)
    return (squares / len(batches)).sqrt().tolist()


def train(objective, others, case):
    settings, rows, labels = case["training"], case["rows"], torch.tensor(case["labels"])
    weights = objective.named_weights()
    rates = peak_rates(objective.model, settings)
    groups = [
        {
            "params": [value],
            "lr": rates.get(value, settings["learning_rate"]),
            "weight_decay": 0 if "bias" in name or "norm" in name.lower() else settings.get("weight_decay", 0),
        }
        for name, value in weights.items()
    ]
    # The empty group is there to report the usual rate.
    optimiser = torch.optim.AdamW([{"params": []}, *groups], settings["learning_rate"])
    starts = list(range(0, len(rows), settings["batch_size"])) * settings["epochs"]
    warmup = math.ceil(settings["warmup_ratio"] * len(starts))
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, warmup, len(starts))
    case["updates"] = []
    for step, start in enumerate(starts):
        batch = slice(start, start + settings["batch_size"])
        inputs = padded(objective.config, rows[batch])
        for part in [objective, *others]:
            part.before_update(step, len(starts))
        # peft's prefix tuning would mistake the hidden states for RoBERTa's pooled output.
        output = objective.model(**inputs, output_hidden_states=case["method"] != "prefix")
        task_loss = objective.task_loss(output.logits, labels[batch])
        penalty = objective.penalty(inputs, labels[batch], output)
        loss = objective.task_weight * task_loss + objective.penalty_weight * penalty
        loss = loss + sum(other.penalty_weight * other.penalty(inputs, labels[batch], output) for other in others)
        optimiser.zero_grad()
        loss.backward()
        norm = torch.nn.utils.clip_grad_norm_(weights.values(), settings.get("max_grad_norm", 1) or math.inf)
        numbers = {"loss": loss, "task_loss": task_loss, "penalty": penalty, "gradient_norm": norm}
        numbers["tokens"] = inputs["attention_mask"].sum()
        case["updates"].append({key: value.item() for key, value in numbers.items()})
        case["updates"][-1]["learning_rate"] = schedule.get_last_lr()[0]
        optimiser.step()
        schedule.step()
    if case["method"] in ("repina-i", "repina-mlp", "wc", "scl") and not others and "debias" not in settings:
        # As the engine looks: at the batches that would come next.
        parts = [slice(start, start + settings["batch_size"]) for start in starts[:4]]
        if case["parameters"].get("against") != "centres":
            case["term_sizes"] = term_sizes(objective, [(padded(objective.config, rows[p]), labels[p]) for p in parts])
    objective.after_training()
    return {name: optimiser.state[value]["exp_avg"] for name, value in weights.items()}


def on_the_pretrained_model(model, case):
    """For the case that retrains BERT's head: the logits of one linear layer, trained on the same vectors."""
    if case["method"] != "retrain-head" or model.config.model_type != "bert":
        return {}
    vectors = model.bert(**padded(model.config, case["rows"])).last_hidden_state[:, 0].detach()
    layer = torch.nn.Linear(vectors.shape[1], case["classes"])
    with torch.no_grad():
        layer.weight.normal_(0, 0.02, generator=torch.Generator().manual_seed(derive_seed(case["seed"], "probe")))
        layer.bias.zero_()
    fit_linear(layer, vectors, torch.tensor(case["labels"]), case["training"])
    return {"probe_logits": layer(vectors)}


def describe(folder, case, with_moments):
    torch.manual_seed(3)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(case["model"], attn_implementation="eager")
    case |= {"seed": 11, "classes": model.config.num_labels}
    case["bias"] = torch.randn(len(case["rows"]), case["classes"]).mul(2).log_softmax(1).tolist()
    case["training"] |= {"dropout": 0.0, "shuffle": False}
    stored = set() if case["keep_head"] else {"classifier.weight", "classifier.bias"}
    stored ^= {name for name, _ in model.named_parameters()}
    if case["training"].setdefault("head_start", "transformers") == "linear":
        # The engine must find this head by itself.
        start_as_linear(model, case["seed"])
        stored |= {"classifier.weight", "classifier.bias"}
    expected = on_the_pretrained_model(model, case)
    objective, others = combined(model, case)
    case["trainable"] = sum(value.numel() for value in objective.named_weights().values())
    drawn = {name: value for name, value in objective.named_weights().items() if name not in stored}
    initial = {name: value.detach().clone() for name, value in (drawn | objective.buffers_to_share()).items()}
    moments = as_engine_holds(model, train(objective, others, case))
    if with_moments and not case["training"].get("weight_decay"):
        # The engine keeps no moments for words that it never sees. They must be 0 here.
        seen = sorted({token for row in case["rows"] for token in row["ids"]})
        for name in [name for name in moments if name.endswith(WORD_TABLES)]:
            assert moments[name].count_nonzero() == moments[name][seen].count_nonzero()
            moments[name] = moments[name][seen]
    # These rows have words that training never saw.
    case["unseen_rows"] = [row | {"ids": [55, *row["ids"][1:]]} for row in case["rows"][:4]]
    unseen = padded(model.config, case["unseen_rows"])
    with torch.no_grad():
        expected["logits"] = objective.model(**unseen).logits
        for share in (0, 0.5, 1) if case["method"] == "wise-ft" else ():
            objective.mix(share)
            expected[f"mixed.{share}"] = objective.model(**unseen).logits
    save_case(folder, case, initial=initial, moments=moments if with_moments else {}, expected=expected)


def real_rows(source):
    people = ["The nurse", "A tired pilot", "My neighbour's son", "She"]
    deeds = ["sang", "bought two tickets", "missed the last train home", "slept", "read the report twice"]
    pairs, labels = [], []
    for index, (person, deed, same) in enumerate(itertools.product(people, deeds, (0, 1))):
        pairs.append((f"{person} {deed}.", f"Someone {deed if same else deeds[(index // 2 + 1) % len(deeds)]}."))
        labels.append(same)
    return tokenise(source, pairs), labels


if __name__ == "__main__":
    root = Path(sys.argv[1])
    for name, (variant, method, parameters, training, *companions) in TINY_CASES.items():
        model = make_model(variant)
        model.save_pretrained(root / "models" / variant)
        case = {"model": str(root / "models" / variant), "method": method, "parameters": parameters}
        case |= {"rows": make_rows(model.config, LENGTHS), "labels": LABELS, "keep_head": method != "wc"}
        case["with"] = companions[0] if companions else {}
        describe(root / name, case | {"training": TINY_TRAINING | training}, with_moments=True)
    source = download(SMALL_MODEL)
    rows, labels = real_rows(source)
    for name, (method, parameters) in REAL_CASES.items():
        case = {"model": source, "method": method, "parameters": parameters, "rows": rows, "labels": labels}
        training = REAL_TRAINING | {"head_start": "transformers" if "lambda" in parameters else "linear"}
        describe(root / name, case | {"keep_head": False, "with": {}, "training": training}, with_moments=False)
