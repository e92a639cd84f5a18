"""Statistics from NumPy and SciPy, and a linear probe from scikit-learn."""

import json
import sys
from pathlib import Path

import numpy as np
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler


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
    values = random.normal(0.8, size=35)
    expected = {"spread": {"values": values.tolist(), "deviation": values.std(ddof=1)}, "probe": probe_case(random)}
    expected["correlation"] = correlation_case(random)
    (folder / "expected.json").write_text(json.dumps(expected))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
