"""DirectProbe by brute force: every pair is searched at every step, and overlap is a linear programme."""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.optimize import linprog, nnls
from scipy.spatial.distance import cdist


def separable(a, b):
    """Whether some w and c have w·x + c ≥ 1 on a and ≤ −1 on b."""
    for direction in (a.mean(0) - b.mean(0), a[cdist(a, b[:1]).argmin()] - b[0]):
        if (a @ direction).min() > (b @ direction).max():
            return True
    rows = np.vstack([-np.c_[a, np.ones(len(a))], np.c_[b, np.ones(len(b))]])
    return linprog(np.zeros(rows.shape[1]), A_ub=rows, b_ub=-np.ones(len(rows)), bounds=(None, None)).status == 0


def hull_distance(a, b):
    """Non-negative least squares, with heavy rows that make each side's weights sum to 1."""
    sides = np.zeros((2, len(a) + len(b)))
    sides[0, : len(a)] = sides[1, len(a) :] = 1e5
    weights, _ = nnls(np.vstack([np.c_[a.T, -b.T], sides]), np.r_[np.zeros(a.shape[1]), 1e5, 1e5], maxiter=100_000)
    on_a, on_b = weights[: len(a)], weights[len(a) :]
    return np.linalg.norm(on_a @ a / on_a.sum() - on_b @ b / on_b.sum())


def cluster(points, labels):
    members = {row: [row] for row in range(len(points))}
    centroids = points.copy()
    untried = np.where(labels[:, None] == labels, cdist(points, points), np.inf)
    np.fill_diagonal(untried, np.inf)
    while np.isfinite(untried.min()):
        one, other = sorted(np.unravel_index(untried.argmin(), untried.shape))
        union = members[one] + members[other]
        rivals = sorted((rows for key, rows in members.items() if labels[key] != labels[one]), key=len, reverse=True)
        if not all(separable(points[union], points[rows]) for rows in rivals):
            untried[one, other] = untried[other, one] = np.inf
            continue
        members[one] = union
        del members[other]
        centroids[one] = points[union].mean(0)
        untried[other] = untried[:, other] = np.inf
        peers = [key for key in members if labels[key] == labels[one] and key != one]
        untried[one, peers] = untried[peers, one] = np.linalg.norm(centroids[peers] - centroids[one], axis=1)
    return [members[key] for key in sorted(members)]


def case(name, seed, rows, dimensions, classes, spread, padding=0):
    random = np.random.default_rng(seed)
    labels = np.arange(rows + 8) % classes
    centres = spread * random.normal(size=(classes, dimensions))
    drawn = (centres[labels] + random.normal(size=(len(labels), dimensions))).astype(np.float32).astype(float)
    points, queries, labels = drawn[:rows], drawn[rows:], labels[:rows]
    clusters = cluster(points, labels)
    assignment = np.zeros(rows, int)
    for number, members in enumerate(clusters):
        assignment[members] = number
    pairs = [(a, b) for a in range(len(clusters)) for b in range(a + 1, len(clusters))]
    return {
        "name": f"{name}, seed {seed}",
        "points": np.pad(points, ((0, 0), (0, padding))).tolist(),
        "labels": labels.tolist(),
        "classes": classes,
        "assignment": assignment.tolist(),
        "distances": [
            [a, b, hull_distance(points[clusters[a]], points[clusters[b]])]
            for a, b in pairs
            if labels[clusters[a][0]] != labels[clusters[b][0]]
        ],
        "queries": np.pad(queries, ((0, 0), (0, padding))).tolist(),
        "query_distances": [[hull_distance(query[None], points[rows]) for rows in clusters] for query in queries],
    }


def main(folder):
    cases = [
        case(name, seed, *shape)
        for name, *shape in [
            ("a line", 24, 1, 2, 1.0),
            ("a mixed plane", 36, 2, 3, 0.7),
            ("a mixed space", 44, 3, 2, 0.3),
            ("six dimensions", 60, 6, 3, 0.4),
            ("separable", 45, 8, 3, 4.0),
        ]
        for seed in range(4)
    ]
    # In 64 dimensions, small clusters are tested only at the end. Flat points then fail that test.
    cases.append(case("many dimensions", 0, 190, 64, 2, 0.0))
    cases.append(case("flat in many dimensions", 0, 40, 3, 2, 0.3, padding=61))
    # More points than the lists of nearest neighbours hold.
    cases.append(case("many points", 3, 620, 4, 2, 1.2))
    (folder / "cases.json").write_text(json.dumps(cases))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
