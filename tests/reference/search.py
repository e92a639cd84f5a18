"""Vectors and graded judgements, with each query's search scores by scikit-learn and by sorting."""

import json
import sys
from pathlib import Path

import numpy as np
from sklearn.metrics import ndcg_score


def main(folder):
    draw = np.random.default_rng(0)
    # Multiples of 1/64 have exact products in float32, and the last column breaks every tie.
    documents = np.c_[draw.integers(-64, 65, (700, 6)) / 64, np.arange(700) / 2**22]
    queries = np.c_[draw.integers(-8, 9, (300, 6)) / 8, np.ones(300)]
    products = (queries @ documents.T).astype(np.float32)
    cases = []
    for query, row in zip(queries, products, strict=True):
        order = np.argsort(-row)
        if len(set(row[order[:200]])) < 200:
            continue
        grades = np.zeros(700)
        count = draw.integers(1, 15)
        grades[draw.choice(order[: draw.choice([15, 199])], count, replace=False)] = draw.integers(1, 4, count)
        ranks = np.flatnonzero(grades[order]) + 1
        cases.append(
            {
                "query": query.tolist(),
                "judgements": [[int(document), grades[document]] for document in np.flatnonzero(grades)],
                "ndcg_10": ndcg_score([grades], [row], k=10),
                "recall_10": np.mean(ranks <= 10),
                "reciprocal_rank": 1 / ranks[0],
            }
        )
    (folder / "search.json").write_text(json.dumps({"documents": documents.tolist(), "cases": cases}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
