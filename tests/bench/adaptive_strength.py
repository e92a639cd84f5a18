"""Compares REPINA-I's fixed strength with one that follows the task's gradient, in plain PyTorch.

Usage: adaptive_strength.py WORKSPACE, where docs/published/defaults-choice.toml has run. It uses that study's training
rows, held-out rows and search. Run it with `packaging/dev python`, with app/python/src in PYTHONPATH.
"""

import json
import sys
from pathlib import Path

import eigenscope
import torch
import transformers

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
# The size of the weighted penalty's gradient, as a share of the task's. None leaves the strength at its default.
SHARES = [None, 0.5, 1.0]
UPDATES_BETWEEN_MEASUREMENTS = 4


def gradient_norm(loss, model):
    gradients = torch.autograd.grad(loss, list(model.bert.parameters()), retain_graph=True, allow_unused=True)
    return torch.nn.utils.get_total_norm([own for own in gradients if own is not None]).item()


def train(batches_of, rows, labels, share):
    torch.manual_seed(1)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(MODEL, num_labels=labels)
    eigenscope.start_head(model)
    repina = eigenscope.Repina(model, batches_of(rows))
    batches = [batch for _ in range(4) for batch in batches_of([rows[i] for i in torch.randperm(len(rows))])]
    optimiser = torch.optim.AdamW(model.parameters(), 1e-4, weight_decay=0, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, len(batches) // 10, len(batches))
    factor = 1.0
    for step, batch in enumerate(batches):
        outputs = model.train()(**batch, output_hidden_states=True)
        penalty = repina(batch, outputs)
        if share and step % UPDATES_BETWEEN_MEASUREMENTS == 0:
            wanted = share * gradient_norm(outputs.loss, model) / gradient_norm(penalty, model)
            factor = (factor * wanted) ** 0.5
        (outputs.loss + factor * penalty).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    return model.eval()


@torch.no_grad()
def unit_means(model, batches):
    sums = [(model.bert(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1) for batch in batches]
    return torch.nn.functional.normalize(torch.cat(sums))


def compare(workspace, task):
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)

    def read(rows):
        return [json.loads(line) for line in (workspace / "data" / rows["file"]).read_bytes().splitlines()]

    def batches_of(rows):
        for part in (rows[first : first + 8] for first in range(0, len(rows), 8)):
            texts = [row["text"] for row in part]
            batch = dict(tokenizer(texts, padding=True, truncation=True, max_length=128, return_tensors="pt"))
            if part[0].get("label") in task["outputs"]:
                batch["labels"] = torch.tensor([task["outputs"].index(row["label"]) for row in part])
            yield batch

    search, held_out = task["retention"]["search"], read(task["splits"]["holdout"]["rows"])
    for share in SHARES:
        model = train(batches_of, read(task["train"]), len(task["outputs"]), share)
        with torch.no_grad():
            right = torch.cat([model(**batch).logits.argmax(1) == batch["labels"] for batch in batches_of(held_out)])
        queries = read(search["eval"]["rows"])
        products = unit_means(model, batches_of(queries)) @ unit_means(model, batches_of(read(search["documents"]))).T
        answers = [[int(own.split(":")[0]) for own in query["label"].split("|")] for query in queries]
        ranks = torch.stack([(row >= row[own].max()).sum() for row, own in zip(products, answers, strict=True)])
        accuracy, mrr = 100 * right.float().mean(), 100 * (1 / ranks).mean()
        print(f"{task['name']}, share {share}: accuracy {accuracy:.1f}, search {mrr:.1f}", flush=True)


def main(workspace):
    transformers.logging.set_verbosity_error()
    tasks = [json.loads(file.read_text())["configuration"]["task"] for file in workspace.glob("runs/*/run.json")]
    for task in {task["name"]: task for task in tasks}.values():
        compare(workspace, task)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
