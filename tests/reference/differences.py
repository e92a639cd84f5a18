"""Intervals of differences by brute force, from SciPy and scikit-learn."""

import json
import sys
from pathlib import Path

import numpy as np
from scipy import stats
from sklearn import metrics

METRICS = {
    "accuracy": metrics.accuracy_score,
    "f1": metrics.f1_score,
    "macro_f1": lambda labels, predictions: metrics.f1_score(labels, predictions, average="macro"),
    "mcc": metrics.matthews_corrcoef,
}


def predictions(random, labels, seeds, skill):
    known = random.random(len(labels)) < skill
    right = known ^ (random.random((seeds, len(labels))) < random.uniform(0.02, 0.2, (seeds, 1)))
    return np.where(right, labels, 1 - labels)


def jackknife_case(random, name):
    labels = random.integers(0, 2, 40)
    first, second = (predictions(random, labels, 3, skill) for skill in (0.9, 0.7))

    def by_seed(rows):
        score = METRICS[name]
        return np.array(
            [score(labels[rows], a[rows]) - score(labels[rows], b[rows]) for a, b in zip(first, second, strict=True)]
        )

    rows = np.arange(len(labels))
    left_out = np.array([by_seed(rows != row).mean() for row in rows])
    row_reach = stats.norm.ppf(0.975) * np.sqrt((len(rows) - 1) * left_out.var())
    seed_interval = stats.ttest_1samp(by_seed(rows), 0).confidence_interval()
    return {
        "metric": name,
        "labels": labels.tolist(),
        "first": first.tolist(),
        "second": second.tolist(),
        "estimate": by_seed(rows).mean(),
        "reach": np.hypot(row_reach, (seed_interval.high - seed_interval.low) / 2),
        "p_over_seeds": stats.ttest_1samp(by_seed(rows), 0).pvalue,
    }


def multi_bootstrap_case(random):
    """With many seeds, where resampling them is sound."""
    labels = random.integers(0, 2, 300)
    first, second = (predictions(random, labels, 40, skill) for skill in (0.85, 0.8))
    gains = (first == labels).astype(float) - (second == labels)
    draws = [gains[random.integers(0, 40, 40)][:, random.integers(0, 300, 300)].mean() for _ in range(20000)]
    low, high = np.quantile(draws, [0.025, 0.975])
    return {
        "metric": "accuracy",
        "labels": labels.tolist(),
        "first": first.tolist(),
        "second": second.tolist(),
        "reach": (high - low) / 2,
    }


def tasks_case(random):
    first, second = random.integers(60, 70, (2, 4, 5)).astype(float)
    wins = [stats.mannwhitneyu(a, b).statistic / (len(a) * len(b)) for a, b in zip(first, second, strict=True)]
    return {
        "first": first.tolist(),
        "second": second.tolist(),
        "iqm": stats.trim_mean(first, 0.25, axis=None),
        "improvement": np.mean(wins),
    }


def seeds_for_one_deviation():
    """With which a paired t-test finds an effect of one standard deviation four times in five."""
    return next(n for n in range(2, 99) if stats.nct.sf(stats.t.ppf(0.975, n - 1), n - 1, np.sqrt(n)) >= 0.8)


def main(folder):
    random = np.random.default_rng(0)
    cases = {
        "jackknife": [jackknife_case(random, name) for name in METRICS],
        "bootstrap": multi_bootstrap_case(random),
        "tasks": tasks_case(random),
        "seeds": seeds_for_one_deviation(),
    }
    (folder / "cases.json").write_text(json.dumps(cases))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
