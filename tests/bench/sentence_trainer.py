"""Fine-tunes an embedding model with SentenceTransformerTrainer, and scores it before and after. pairs.py runs this."""

import csv
import json
import sys
import tempfile
from pathlib import Path

import datasets
import sentence_transformers as st
import torch
from sentence_transformers.sentence_transformer import evaluation, losses


def read_pairs(file):
    with Path(file).open(newline="") as stream:
        return list(csv.DictReader(stream))


def main(job):
    model = st.SentenceTransformer(job["model"], device=job["device"])
    held_out = read_pairs(job["eval"])
    relevant = {}
    for row in held_out:
        relevant.setdefault(row["query"], set()).add(row["document"])
    evaluator = evaluation.InformationRetrievalEvaluator(
        {query: query for query in relevant}, {row["document"]: row["document"] for row in held_out}, relevant
    )
    bfloat16 = job["bfloat16"]

    def score():
        with torch.autocast(job["device"], torch.bfloat16, enabled=bfloat16):
            return evaluator(model)["cosine_ndcg@10"]

    before = score()
    with tempfile.TemporaryDirectory() as folder:
        # These are the study's rows, batches, epochs and rates, so that the scores can be compared.
        settings = {"num_train_epochs": job["epochs"], "per_device_train_batch_size": 32, "learning_rate": 2e-5}
        settings |= {"warmup_steps": 0.1, "batch_sampler": "no_duplicates", "use_cpu": job["device"] == "cpu"}
        settings |= {"bf16": bfloat16, "optim": "adamw_torch_fused", "save_strategy": "no", "disable_tqdm": True}
        arguments = st.SentenceTransformerTrainingArguments(folder, report_to="none", **settings)
        rows = datasets.Dataset.from_list(read_pairs(job["train"]))
        st.SentenceTransformerTrainer(model, arguments, rows, loss=losses.MultipleNegativesRankingLoss(model)).train()
    Path(job["out"]).write_text(json.dumps({"before": before, "after": score()}))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
