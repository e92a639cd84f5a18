"""Trains with each method in PyTorch, dropout off, and records each update and where it all ended."""

import itertools
import math
import sys
from pathlib import Path

import torch
import transformers
from checkpoints import SMALL_MODEL
from objectives import OBJECTIVES
from tiny_models import download, make_model, make_rows, padded, save_case, tokenise

LENGTHS = [9, 14, 3, 6, 20, 5, 11, 8, 4, 7, 12]
# One class has a single row, and the last batch is short.
LABELS = [0, 1, 1, 0, 2, 0, 1, 1, 0, 0, 1]
TINY_TRAINING = dict(epochs=2, batch_size=4, learning_rate=1e-3, warmup_ratio=0.2, max_length=32)
# Far above the default, at which the penalties would be lost in rounding.
NOISE = {"lambda": 5.0, "noise_scale": 2.0}
CONTRAST = {"lambda": 0.3, "temperature": 0.3, "refreshes": 3}
RETRAINING = {"learning_rate": 0.05, "weight_decay": 0.01, "micro_batch_size": 3}
LORA = {"rank": 2, "alpha": 6.0}

# The model, the method, its parameters, and further training settings.
TINY_CASES = {
    "std": ("bert", "std", {}, {}),
    "std_decay_unclipped": ("roberta", "std", {}, {"weight_decay": 0.5, "max_grad_norm": 0.0}),
    "std_accumulated": ("deberta_v3", "std", {}, {"micro_batch_size": 3}),
    "repina_i": ("bert", "repina-i", {"lambda": 0.5, "layer": 2}, {}),
    "repina_i_top_mean": ("distilbert", "repina-i", {"lambda": 5.0, "layer": 3, "pooling": "mean"}, {}),
    "repina_i_bart_encoder": ("bart", "repina-i", {"lambda": 5.0, "layer": 2, "reduction": "mean"}, {}),
    "repina_i_bart_decoder": ("bart", "repina-i", {"lambda": 0.5, "layer": 3, "pooling": "mean"}, {}),
    "repina_mlp_linear": ("deberta", "repina-mlp", {"lambda": 0.1, "depth": 1, "pooling": "mean"}, {}),
    "repina_mlp_accumulated": ("electra", "repina-mlp", {"lambda": 0.1, "depth": 5}, {"micro_batch_size": 1}),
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
    "real_repina_mlp": ("repina-mlp", {"lambda": 0.1, "depth": 2}),
}


def train(objective, case):
    settings, rows, labels = case["training"], case["rows"], torch.tensor(case["labels"])
    weights = objective.named_weights()
    exempt = [name for name in weights if "bias" in name or "norm" in name.lower()]
    groups = [
        {"params": [weights[name] for name in exempt], "weight_decay": 0},
        {"params": [weights[name] for name in weights if name not in exempt]},
    ]
    optimiser = torch.optim.AdamW(groups, settings["learning_rate"], weight_decay=settings.get("weight_decay", 0))
    starts = list(range(0, len(rows), settings["batch_size"])) * settings["epochs"]
    warmup = math.ceil(settings["warmup_ratio"] * len(starts))
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, warmup, len(starts))
    case["updates"] = []
    for step, start in enumerate(starts):
        batch = slice(start, start + settings["batch_size"])
        inputs = padded(objective.config, rows[batch])
        objective.before_update(step, len(starts))
        # peft's prefix tuning would mistake the hidden states for RoBERTa's pooled output.
        output = objective.model(**inputs, output_hidden_states=case["method"] != "prefix")
        task_loss = objective.task_loss(output.logits, labels[batch])
        penalty = objective.penalty(inputs, labels[batch], output)
        loss = objective.task_weight * task_loss + objective.penalty_weight * penalty
        optimiser.zero_grad()
        loss.backward()
        norm = torch.nn.utils.clip_grad_norm_(weights.values(), settings.get("max_grad_norm", 1) or math.inf)
        numbers = {"loss": loss, "task_loss": task_loss, "penalty": penalty, "gradient_norm": norm}
        numbers["tokens"] = inputs["attention_mask"].sum()
        case["updates"].append({key: value.item() for key, value in numbers.items()})
        case["updates"][-1]["learning_rate"] = schedule.get_last_lr()[0]
        optimiser.step()
        schedule.step()
    return {name: optimiser.state[value]["exp_avg"] for name, value in weights.items()}


def describe(folder, case, with_moments):
    torch.manual_seed(3)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(case["model"], attn_implementation="eager")
    case |= {"seed": 11, "classes": model.config.num_labels}
    case["bias"] = torch.randn(len(case["rows"]), case["classes"]).mul(2).log_softmax(1).tolist()
    case["training"] |= {"dropout": 0.0, "shuffle": False}
    stored = set() if case["keep_head"] else {"classifier.weight", "classifier.bias"}
    stored ^= {name for name, _ in model.named_parameters()}
    objective = OBJECTIVES[case["method"]](model, case)
    drawn = {name: value for name, value in objective.named_weights().items() if name not in stored}
    initial = {name: value.detach().clone() for name, value in (drawn | objective.buffers_to_share()).items()}
    moments = train(objective, case)
    if with_moments and not case["training"].get("weight_decay"):
        # The engine keeps no moments for words that it never sees. They must be 0 here.
        seen = sorted({token for row in case["rows"] for token in row["ids"]})
        for name in [name for name in moments if name.endswith(("word_embeddings.weight", "shared.weight"))]:
            assert moments[name].count_nonzero() == moments[name][seen].count_nonzero()
            moments[name] = moments[name][seen]
    # These rows have words that training never saw.
    case["unseen_rows"] = [row | {"ids": [55, *row["ids"][1:]]} for row in case["rows"][:4]]
    logits = objective.model(**padded(model.config, case["unseen_rows"])).logits
    save_case(folder, case, initial=initial, moments=moments if with_moments else {}, expected={"logits": logits})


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
    for name, (variant, method, parameters, training) in TINY_CASES.items():
        model = make_model(variant)
        model.save_pretrained(root / "models" / variant)
        case = {"model": str(root / "models" / variant), "method": method, "parameters": parameters}
        case |= {"rows": make_rows(model.config, LENGTHS), "labels": LABELS, "keep_head": method != "wc"}
        describe(root / name, case | {"training": TINY_TRAINING | training}, with_moments=True)
    source = download(SMALL_MODEL)
    rows, labels = real_rows(source)
    for name, (method, parameters) in REAL_CASES.items():
        case = {"model": source, "method": method, "parameters": parameters, "rows": rows, "labels": labels}
        describe(root / name, case | {"keep_head": False, "training": dict(REAL_TRAINING)}, with_moments=False)
