"""Repeats finished runs in plain PyTorch, to tell a bug from a result that merely differs from a paper's.

The rows and settings are the run's, and the random draws are PyTorch's own, so trained runs agree only as two seeds
do. A debiased run takes the stored predictions of its bias-only model. A checkpoint that was only scored must give the
same logits, and is compared on a sample of each split, in float32 whatever the run's precision.

Arguments: run folders.
"""

import json
import math
import sys
from pathlib import Path

import h5py
import numpy as np
import torch
import transformers
from objectives import OBJECTIVES, debiased_loss, start_as_linear
from scipy import stats
from tiny_models import layer_states, pool

SAMPLED_ROWS = 64


class Run:
    def __init__(self, folder):
        self.folder = folder
        self.record = json.loads((folder / "run.json").read_text())
        configuration = self.record["configuration"]
        self.task, self.settings = configuration["task"], configuration["training"]
        self.parameters, self.source = configuration["parameters"], configuration["model"]["folder"]
        self.tokeniser = transformers.AutoTokenizer.from_pretrained(self.source)

    def rows(self, stored):
        lines = (self.folder / "../../data" / stored["file"]).read_bytes().splitlines()
        return [json.loads(line) for line in lines]

    def inputs(self, rows, padding="longest"):
        texts = [[row[key] for row in rows] for key in ("text", "text_pair") if key in rows[0]]
        length = self.settings["max_length"]
        return self.tokeniser(*texts, padding=padding, truncation=True, max_length=length, return_tensors="pt")

    def last_snapshot(self):
        return h5py.File(self.folder / f"snapshots/{self.record['total_steps']}.h5")

    def bias(self):
        with h5py.File(self.folder / ".." / self.task["bias_run"] / "predictions.h5") as file:
            return torch.tensor(file["log_probabilities"][:])

    def accuracy(self, split, rows, logits):
        predicted = np.array(split["label_names"])[np.array(split["output_labels"])[logits.argmax(1)]]
        return np.mean(predicted == [row["label"] for row in rows])

    def autocast(self):
        return torch.autocast("cpu", torch.bfloat16, enabled=self.record["provenance"]["precision"] == "bf16")

    def load_model(self):
        head = {} if self.task["keeps_head"] else {"num_labels": len(self.task["outputs"])}
        return transformers.AutoModelForSequenceClassification.from_pretrained(self.source, **head).eval()


def train(run, model):
    settings, rows = run.settings, run.rows(run.task["train"])
    if settings["weight_decay"] or settings["dropout"] is not None:
        sys.exit(f"{run.folder}: weight_decay and dropout must have their defaults")
    bias = None if settings["debias"] == "none" else run.bias()
    if (
        run.record["configuration"].get("with")
        or settings.get("layer_decay", 1) != 1
        or settings.get("head_learning_rate")
    ):
        sys.exit(f"{run.folder}: with, layer_decay and head_learning_rate must have their defaults")
    if settings.get("head_start") == "linear":
        if model.config.model_type != "bert":
            sys.exit(f'{run.folder}: head_start must be "transformers" for this family')
        start_as_linear(model, run.record["seed"])
    ids = [run.inputs([row]) for row in rows]
    case = {"parameters": run.parameters, "training": {}, "seed": run.record["seed"], "keep_head": False}
    case["rows"] = [
        {"ids": row["input_ids"][0].tolist(), "type_ids": row.get("token_type_ids", row["input_ids"])[0].tolist()}
        for row in ids
    ]
    objective = OBJECTIVES[run.record["method"]](model, case)
    for linear in getattr(objective, "mlp", []):
        torch.nn.init.xavier_uniform_(linear.weight)
        torch.nn.init.zeros_(linear.bias)
    if getattr(objective, "residual", False):
        torch.nn.init.zeros_(objective.mlp[-1].weight)
    model.train()
    weights = [weight for weight in objective.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, settings["learning_rate"], weight_decay=0, fused=True)
    batches = [b for _ in range(settings["epochs"]) for b in torch.randperm(len(rows)).split(settings["batch_size"])]
    warmup = math.ceil(settings["warmup_ratio"] * len(batches))
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, warmup, len(batches))
    for step, batch in enumerate(batches):
        inputs = run.inputs([rows[index] for index in batch])
        labels = torch.tensor([run.task["outputs"].index(rows[index]["label"]) for index in batch])
        objective.before_update(step, len(batches))
        with run.autocast():
            output = model(**inputs, output_hidden_states=True)
            penalty = objective.penalty(inputs, labels, output)
        logits = output.logits.float()
        if bias is None:
            loss = objective.task_loss(logits, labels)
        else:
            loss = debiased_loss(logits, labels, bias[batch], settings)
        optimiser.zero_grad()
        (objective.task_weight * loss + objective.penalty_weight * penalty).backward()
        torch.nn.utils.clip_grad_norm_(weights, settings["max_grad_norm"] or math.inf)
        optimiser.step()
        schedule.step()
    model.eval()


@torch.no_grad()
def encode(run, model, rows):
    """Logits, [CLS] and [MEAN] of each row."""
    parts = []
    for start in range(0, len(rows), 8):
        inputs = run.inputs(rows[start : start + 8])
        output = model(**inputs, output_hidden_states=True)
        top, mask = layer_states(output)[-1], inputs["attention_mask"]
        pooled = (pool(model.config, top.float(), mask, pooling) for pooling in ("cls", "mean"))
        parts.append((output.logits.float(), *pooled))
    return dict(zip(("logits", "cls", "mean"), map(np.concatenate, zip(*parts, strict=True)), strict=True))


def relative_error(found, expected):
    return float(np.linalg.norm(found - expected) / np.linalg.norm(expected))


def compare_scored(run, model):
    errors = {}
    with run.last_snapshot() as snapshot:
        for name, split in run.task["splits"].items():
            rows, stored = run.rows(split["rows"]), snapshot[name]
            sample = np.linspace(0, len(rows) - 1, SAMPLED_ROWS, dtype=int)
            expected = encode(run, model, [rows[index] for index in stored["index"][:][sample]])
            errors[name] = {key: relative_error(stored[key][:][sample], expected[key]) for key in expected}
    return {"relative_errors": errors}


def compare_trained(run, model):
    train(run, model)
    ours, theirs = {}, {}
    for name, split in run.task["splits"].items():
        rows = run.rows(split["rows"])
        with run.autocast():
            outputs = encode(run, model, rows)
        with run.last_snapshot() as snapshot:
            probe = snapshot[name]["index"][:][snapshot[name]["probe"][:]]
        top = np.linalg.svd(outputs["cls"][probe].astype(np.float64), compute_uv=False)[:5] ** 2
        accuracy, diversity = run.record["scores"][name]["accuracy"], run.record["diversity"][name]["cls"]
        ours[name] = {"accuracy": accuracy, "gm5": diversity["gm"]["5"], "hm5": diversity["hm"]["5"]}
        accuracy = run.accuracy(split, rows, outputs["logits"])
        theirs[name] = {"accuracy": accuracy, "gm5": stats.gmean(top), "hm5": stats.hmean(top)}
    return {"eigenscope": ours, "pytorch": theirs}


def main(folder):
    run = Run(folder)
    torch.manual_seed(run.record["seed"])
    model = run.load_model()
    compare = compare_trained if run.record["total_steps"] else compare_scored
    about = {"task": run.task["name"], "method": run.record["method"], "seed": run.record["seed"]}
    print(json.dumps(about | compare(run, model)), flush=True)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        main(Path(argument))
