"""Reads a finished run as a user's script would, and prints what h5py, scikit-learn and transformers make of it.

Arguments: the run's folder, its exported model, and its evaluation rows as a two-column TSV.
"""

import json
import sys
from pathlib import Path

import h5py
import numpy as np
import torch
import transformers
from scipy import stats
from sklearn import metrics


def main(run, exported, rows):
    last = max((run / "snapshots").glob("*.h5"), key=lambda path: int(path.stem))
    with h5py.File(last) as snapshot:
        split = snapshot["eval"]
        truth = np.array(split.attrs["label_names"])[split["label"][:]]
        logits, cls, mean = split["logits"][:], split["cls"][:], split["mean"][:]
        logit_names = list(split.attrs["logit_names"])
        positions = split["row"][:]
    predicted = np.array(logit_names)[logits.argmax(1)]

    lines = rows.read_text().splitlines()[1:]
    texts = [lines[position].split("\t")[0] for position in positions]
    model = transformers.AutoModelForSequenceClassification.from_pretrained(exported).eval()
    batch = transformers.AutoTokenizer.from_pretrained(exported)(texts, padding=True, return_tensors="pt")
    with torch.no_grad():
        output = model(**batch, output_hidden_states=True)
        from_mean = model.classifier(model.bert.pooler(torch.tensor(mean)[:, None]))
    states, mask = output.hidden_states[-1], batch["attention_mask"][..., None]

    audit = {
        "scores": {
            "accuracy": metrics.accuracy_score(truth, predicted),
            "f1": metrics.f1_score(truth, predicted, pos_label="good"),
            "macro_f1": metrics.f1_score(truth, predicted, average="macro"),
            "micro_f1": metrics.f1_score(truth, predicted, average="micro"),
            "mcc": metrics.matthews_corrcoef(truth, predicted),
        },
        "gm5": stats.gmean(np.linalg.svd(cls.astype(np.float64), compute_uv=False)[:5] ** 2),
        "cosine": float(torch.cosine_similarity(torch.tensor(cls), torch.tensor(mean)).mean()),
        "accuracy_from_mean": metrics.accuracy_score(truth, np.array(logit_names)[from_mean.argmax(1).numpy()]),
        "same_names": list(model.config.id2label.values()) == logit_names,
        "logit_error": float(np.abs(output.logits.numpy() - logits).max()),
        "cls_error": float(np.abs(states[:, 0].numpy() - cls).max()),
        "mean_error": float(np.abs(((states * mask).sum(1) / mask.sum(1)).numpy() - mean).max()),
    }
    print(json.dumps(audit))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
