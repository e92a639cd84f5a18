"""Scores a BART checkpoint from [MEAN] in plain PyTorch, with and without the padding up to max_length in the mean.

Eigenscope's [MEAN] leaves padding out. This shows what a paper's figures would be if its own did not.

Arguments: the folder of a run with epochs = 0, and the number of rows to draw from each split.
"""

import json
import random
import sys
from pathlib import Path

import torch
from rerun import Run
from tiny_models import pool


@torch.no_grad()
def vectors_of(run, model, rows):
    inputs = run.inputs(rows, padding="max_length")
    with run.autocast():
        top = model.base_model(**inputs, use_cache=False).last_hidden_state.float()
    cls, real = (pool(model.config, top, inputs["attention_mask"], pooling) for pooling in ("cls", "mean"))
    return cls, real, top.mean(1)


def main(folder, count):
    run = Run(folder)
    model = run.load_model().requires_grad_(False)
    for name, split in run.task["splits"].items():
        rows = random.Random(0).sample(run.rows(split["rows"]), count)
        parts = [vectors_of(run, model, rows[start : start + 8]) for start in range(0, count, 8)]
        cls, real, padded = map(torch.cat, zip(*parts, strict=True))
        for kind, vectors in {"cls": cls, "real tokens": real, "with padding": padded}.items():
            accuracy = run.accuracy(split, rows, model.classification_head(vectors).numpy())
            cosine = torch.cosine_similarity(vectors, cls).mean().item()
            print(json.dumps({"split": name, "vector": kind, "accuracy": accuracy, "cosine": cosine}), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
