"""Intervals and exact tests from SciPy, and a linear probe from scikit-learn."""

import json
import sys
from pathlib import Path

import numpy as np
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler


def paired_case(differences):
    interval = stats.ttest_1samp(differences, 0).confidence_interval(0.95)
    test = stats.permutation_test((differences,), np.sum, permutation_type="samples", n_resamples=np.inf)
    return {
        "differences": differences.tolist(),
        "deviation": differences.std(ddof=1),
        "interval": [interval.low, interval.high],
        "p": test.pvalue,
    }


def correlation_case(random):
    first = random.integers(6, size=11).astype(float)
    second = random.normal(size=11) - first / 2
    result = stats.spearmanr(first, second)
    return {"first": first.tolist(), "second": second.tolist(), "coefficient": result.statistic, "p": result.pvalue}


def probe_case(random):
    labels = random.integers(3, size=150)
    rows = (random.normal(size=(150, 12)) + 0.7 * np.eye(3, 12)[labels]) * random.uniform(0.1, 30, size=12) + 5
    rows[:, -1] = 2.5
    rows = rows.astype(np.float32).astype(np.float64)
    scaler = StandardScaler().fit(rows[:100])
    head = LogisticRegression(tol=1e-12, max_iter=10_000).fit(scaler.transform(rows[:100]), labels[:100])
    return {
        "embeddings": rows[:100].tolist(),
        "labels": labels[:100].tolist(),
        "queries": rows[100:].tolist(),
        "logits": head.decision_function(scaler.transform(rows[100:])).tolist(),
    }


def main(folder):
    random = np.random.default_rng(0)
    samples = [random.normal(0.8, size=count) for count in (2, 3, 4, 5, 8, 13)]
    samples += [np.array([0.1, 0.2, -0.3, 0.3, 0.0]), np.array([1.0, -1.0, 2.0, -2.0])]
    expected = {"paired": [paired_case(sample) for sample in samples], "probe": probe_case(random)}
    expected["correlation"] = correlation_case(random)
    (folder / "expected.json").write_text(json.dumps(expected))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
