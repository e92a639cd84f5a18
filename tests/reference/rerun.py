"""Repeats finished runs in plain PyTorch, to tell a bug from a result that merely differs from a paper's.

The rows and settings are the run's, and the random draws are PyTorch's own, so trained runs agree only as two seeds
do. A checkpoint that was only scored must give the same logits, and is compared on a sample of each split.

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
from objectives import OBJECTIVES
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

    def inputs(self, rows):
        texts = [[row[key] for row in rows] for key in ("text", "text_pair") if key in rows[0]]
        length = self.settings["max_length"]
        return self.tokeniser(*texts, padding=True, truncation=True, max_length=length, return_tensors="pt")

    def last_snapshot(self):
        return h5py.File(self.folder / f"snapshots/{self.record['total_steps']}.h5")


def train(run, model):
    settings, rows = run.settings, run.rows(run.task["train"])
    if settings["debias"] != "none" or settings["weight_decay"] or settings["dropout"] is not None:
        sys.exit(f"{run.folder}: debias, weight_decay and dropout must have their defaults")
    case = {"parameters": run.parameters, "training": {}, "seed": run.record["seed"], "keep_head": False}
    objective = OBJECTIVES[run.record["method"]](model, case)
    for linear in getattr(objective, "mlp", []):
        torch.nn.init.xavier_uniform_(linear.weight)
        torch.nn.init.zeros_(linear.bias)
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
        output = model(**inputs, output_hidden_states=True)
        loss = objective.task_weight * objective.task_loss(output.logits, labels)
        loss = loss + objective.penalty_weight * objective.penalty(inputs, labels, output)
        optimiser.zero_grad()
        loss.backward()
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
        parts.append((output.logits, *(pool(model.config, top, mask, pooling) for pooling in ("cls", "mean"))))
    return dict(zip(("logits", "cls", "mean"), map(np.concatenate, zip(*parts, strict=True)), strict=True))


def compare_scored(run, model):
    errors = {}
    with run.last_snapshot() as snapshot:
        for name, split in run.task["splits"].items():
            rows, stored = run.rows(split["rows"]), snapshot[name]
            sample = np.linspace(0, len(rows) - 1, SAMPLED_ROWS, dtype=int)
            expected = encode(run, model, [rows[index] for index in stored["index"][:][sample]])
            errors[name] = {key: float(np.abs(stored[key][:][sample] - expected[key]).max()) for key in expected}
    return {"largest_errors": errors}


def compare_trained(run, model):
    train(run, model)
    rows = run.rows(run.task["splits"]["eval"]["rows"])
    outputs = encode(run, model, rows)
    with run.last_snapshot() as snapshot:
        probe = snapshot["eval/index"][:][snapshot["eval/probe"][:]]
    top = np.linalg.svd(outputs["cls"][probe].astype(np.float64), compute_uv=False)[:5] ** 2
    accuracy = np.mean(np.array(run.task["outputs"])[outputs["logits"].argmax(1)] == [row["label"] for row in rows])
    diversity = run.record["diversity"]["eval"]["cls"]
    ours = {
        "accuracy": run.record["scores"]["eval"]["accuracy"],
        "gm5": diversity["gm"]["5"],
        "hm5": diversity["hm"]["5"],
    }
    return {"eigenscope": ours, "pytorch": {"accuracy": accuracy, "gm5": stats.gmean(top), "hm5": stats.hmean(top)}}


def main(folder):
    run = Run(folder)
    torch.manual_seed(run.record["seed"])
    head = {} if run.task["keeps_head"] else {"num_labels": len(run.task["outputs"])}
    model = transformers.AutoModelForSequenceClassification.from_pretrained(run.source, **head).eval()
    compare = compare_trained if run.record["total_steps"] else compare_scored
    about = {"task": run.task["name"], "method": run.record["method"], "seed": run.record["seed"]}
    print(json.dumps(about | compare(run, model)), flush=True)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        main(Path(argument))
