"""Expected spectra, measures and scores, from NumPy and scikit-learn, each by its textbook formula."""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
from sklearn import metrics
from sklearn.linear_model import LinearRegression


def spectral(z):
    singular = np.linalg.svd(z, compute_uv=False)
    gram = singular**2
    centred = np.linalg.svd(z - z.mean(0), compute_uv=False) ** 2 / (len(z) - 1)
    shares = singular / singular.sum() + 1e-7
    ranks = np.arange(11, 101)
    points = np.log(ranks)[:, None], np.log(centred[10:100]), 1 / ranks
    fit = LinearRegression().fit(*points)
    return {
        "gram": gram.tolist(),
        "centred": centred.tolist(),
        "mean_norm": np.linalg.norm(z, axis=1).mean(),
        "gm_5": np.prod(gram[:5]) ** (1 / 5),
        "hm_20": 20 / (1 / gram[:20]).sum(),
        "top_share_10": gram[:10].sum() / gram.sum(),
        "rankme": np.exp(-(shares * np.log(shares)).sum()),
        "participation_ratio": centred.sum() ** 2 / (centred**2).sum(),
        "alpha": -fit.coef_[0],
        "alpha_r2": fit.score(*points),
    }


def hsic(a, b):
    n = len(a)
    a, b = a - np.diag(np.diag(a)), b - np.diag(np.diag(b))
    return (np.trace(a @ b) + a.sum() * b.sum() / ((n - 1) * (n - 2)) - 2 * (a @ b).sum() / (n - 2)) / (n * (n - 3))


def cka(x, y):
    x, y = x - x.mean(0), y - y.mean(0)
    a, b = x @ x.T, y @ y.T
    return hsic(a, b) / np.sqrt(hsic(a, a) * hsic(b, b))


def embedding_case(random, rows, columns, offset):
    labels = random.integers(0, 4, rows)
    before = random.normal(size=(rows, columns)) * np.arange(1, columns + 1) ** -0.7
    after = np.tanh(before) + 0.1 * random.normal(size=before.shape) + 0.1 * random.normal(size=(4, columns))[labels]
    before, after = (matrix.astype(np.float32).astype(np.float64) for matrix in (before, after + offset))
    return {
        "before": before.tolist(),
        "after": after.tolist(),
        "labels": labels.tolist(),
        "cka": cka(before, after),
        **spectral(after),
    }


def score_case(labels, predictions):
    return {
        "labels": labels.tolist(),
        "predictions": predictions.tolist(),
        "accuracy": metrics.accuracy_score(labels, predictions),
        "f1": metrics.f1_score(labels, predictions, labels=[1], average="macro"),
        "macro_f1": metrics.f1_score(labels, predictions, average="macro"),
        "micro_f1": metrics.f1_score(labels, predictions, average="micro"),
        "mcc": metrics.matthews_corrcoef(labels, predictions),
    }


def score_cases(random):
    for label_classes, predicted_classes in [(2, 2), (5, 5), (2, 3), (4, 2), (2, 1), (1, 1)]:
        labels = random.integers(0, label_classes, 200)
        guesses = random.integers(0, predicted_classes, 200)
        yield score_case(labels, np.where(random.random(200) < 0.6, labels % predicted_classes, guesses))


def main(folder):
    warnings.simplefilter("ignore", UserWarning)  # Ratios with nothing to count are among the cases on purpose.
    random = np.random.default_rng(0)
    # Wide, tall, and nearly collapsed onto a distant mean.
    shapes = [(110, 130, 0.5), (260, 104, 0.5), (120, 104, 30.0)]
    cases = [embedding_case(random, *shape) for shape in shapes]
    (folder / "embeddings.json").write_text(json.dumps(cases))
    (folder / "scores.json").write_text(json.dumps(list(score_cases(random))))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
