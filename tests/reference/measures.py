"""Expected spectra, measures, maps and scores, from NumPy and scikit-learn, each by its textbook formula."""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
import scipy.stats
from sklearn import metrics
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.manifold import TSNE, trustworthiness
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import NearestNeighbors


def rankme(z):
    singular = np.linalg.svd(z, compute_uv=False)
    shares = singular / singular.sum() + 1e-7
    return np.exp(-(shares * np.log(shares)).sum())


def spectral(z):
    singular = np.linalg.svd(z, compute_uv=False)
    gram = singular**2
    centred = np.linalg.svd(z - z.mean(0), compute_uv=False) ** 2 / (len(z) - 1)
    ranks = np.arange(11, 101)
    points = np.log(ranks)[:, None], np.log(centred[10:100]), 1 / ranks
    fit = LinearRegression().fit(*points)
    return {
        "gram": gram.tolist(),
        "centred": centred.tolist(),
        "mean_norm": np.linalg.norm(z, axis=1).mean(),
        **{f"gm_{k}": np.prod(gram[:k]) ** (1 / k) for k in (5, 10, 20)},
        **{f"hm_{k}": k / (1 / gram[:k]).sum() for k in (5, 10, 20)},
        **{f"top_share_{k}": gram[:k].sum() / gram.sum() for k in (5, 10, 20)},
        "rankme": rankme(z),
        "centred_rankme": rankme(z - z.mean(0)),
        "matrix_entropy": scipy.stats.entropy(centred.clip(0)),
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


def recoverability(x, y):
    ridge = 0.01 * ((y[::2] - y[::2].mean(0)) ** 2).sum() / y.shape[1]
    predicted = Ridge(alpha=ridge).fit(y[::2], x[::2]).predict(y[1::2])
    return 1 - ((x[1::2] - predicted) ** 2).sum() / ((x[1::2] - x[::2].mean(0)) ** 2).sum()


def neighbours(z, k):
    return NearestNeighbors(n_neighbors=k, algorithm="kd_tree").fit(z).kneighbors()


def cosine_neighbours(z):
    return NearestNeighbors(n_neighbors=10, metric="cosine").fit(z).kneighbors()[1]


def retention(x, y):
    pairs = zip(map(set, cosine_neighbours(x)), map(set, cosine_neighbours(y)), strict=True)
    return np.mean([len(a & b) / len(a | b) for a, b in pairs])


def two_nn(z):
    distances = neighbours(np.unique(z, axis=0), 2)[0]
    n = len(distances)
    x = np.log(np.sort(distances[:, 1] / distances[:, 0]))[: n * 9 // 10]
    y = -np.log(1 - np.arange(len(x)) / n)
    return x @ y / (x @ x)


def neural_collapse(z, labels, head, logits):
    k = len(head)
    means = np.stack([z[labels == label].mean(0) for label in range(k)])
    m = means - means.mean(0)
    within = (z - means[labels]).T @ (z - means[labels]) / len(z)
    simplex = (np.eye(k) - 1 / k) / np.sqrt(k - 1)
    shares = np.linalg.eigvalsh(within) / np.trace(within)
    shares = shares[shares > 1e-14]
    return {
        "probe_accuracy": probe_accuracy(z, labels),
        "nc1": np.trace(np.linalg.pinv(m.T @ m / k, rcond=1e-10) @ within) / k,
        "nc2": np.linalg.norm(m @ m.T / np.linalg.norm(m @ m.T) - simplex),
        "nc3": np.linalg.norm(head @ m.T / np.linalg.norm(head @ m.T) - simplex),
        "nc4": np.mean(metrics.pairwise_distances_argmin(z, means) == logits.argmax(1)),
        "residual_rank": np.exp(-(shares * np.log(shares)).sum()),
    }


def probe_accuracy(z, labels):
    ridge = Ridge(alpha=((z - z.mean(0)) ** 2).sum() / len(z))
    return np.mean(cross_val_predict(ridge, z, np.eye(labels.max() + 1)[labels], cv=LeaveOneOut()).argmax(1) == labels)


def map_case(random):
    labels = random.integers(0, 6, 600)
    curved = np.tanh(random.normal(size=(600, 4)) @ random.normal(size=(4, 30)))
    z = (curved + random.normal(size=(6, 30))[labels]).astype(np.float32)
    reference = TSNE(random_state=0, metric="cosine").fit_transform(z)
    return {
        "embeddings": z.tolist(),
        "map": reference.tolist(),
        "trustworthiness": trustworthiness(z.astype(np.float64), reference, n_neighbors=10, metric="cosine"),
        "neighbours": neighbours(z, 5)[1].tolist(),
    }


def uneven_lengths_case(random):
    """By Euclidean distance, the short rows would be everyone's neighbours. The first row is all zeros."""
    z = (random.normal(size=(200, 40)) * np.exp(random.normal(size=(200, 1)))).astype(np.float32)
    z[0] = 0
    return {"embeddings": z.tolist(), "neighbours": cosine_neighbours(z.astype(np.float64)).tolist()}


def embedding_case(random, rows, columns, offset):
    labels = random.integers(0, 4, rows)
    before = random.normal(size=(rows, columns)) * np.arange(1, columns + 1) ** -0.7
    after = np.tanh(before) + 0.1 * random.normal(size=before.shape) + 0.1 * random.normal(size=(4, columns))[labels]
    before, after = (matrix.astype(np.float32).astype(np.float64) for matrix in (before, after + offset))
    head = random.normal(size=(4, columns))
    logits = (after - after.mean(0)) @ head.T + random.normal(size=4)
    pca = PCA(2, svd_solver="full").fit(after)
    return {
        "logits": logits.tolist(),
        "pca": pca.transform(after).tolist(),
        "pca_explained": pca.explained_variance_ratio_.tolist(),
        "recoverability": recoverability(before, after),
        "neighbour_retention": retention(before, after),
        "intrinsic_dimension": two_nn(after),
        "anisotropy": metrics.pairwise.cosine_similarity(after)[np.triu_indices(rows, 1)].mean(),
        **neural_collapse(after, labels, head, logits),
        "before": before.tolist(),
        "after": after.tolist(),
        "labels": labels.tolist(),
        "cka": cka(before, after),
        **spectral(after),
    }


def many_classes_case(random):
    """More classes than dimensions, which lie in a subspace."""
    labels = np.arange(120) % 30
    z = np.pad(random.normal(size=(120, 5)) + 2 * random.normal(size=(30, 5))[labels], ((0, 0), (0, 1)))
    z = z.astype(np.float32).astype(np.float64)
    head = random.normal(size=(30, 6))
    logits = z @ head.T
    given = {"embeddings": z.tolist(), "labels": labels.tolist(), "logits": logits.tolist()}
    return given | neural_collapse(z, labels, head, logits)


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
    (folder / "map.json").write_text(json.dumps(map_case(random)))
    (folder / "classes.json").write_text(json.dumps(many_classes_case(random)))
    (folder / "lengths.json").write_text(json.dumps(uneven_lengths_case(random)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
