"""Times `eigenscope project` against openTSNE on the same vectors, and scores both maps the same way.

Usage: tsne.py EIGENSCOPE ROWS [--without-opentsne]. Run it with `packaging/dev python`.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import NearestNeighbors


def embeddings(rows):
    """Twenty overlapping classes on a curved 16-dimensional sheet in 768 dimensions, with a little noise."""
    random = np.random.default_rng(0)
    latent = random.normal(size=(rows, 16)) + random.normal(size=(20, 16))[random.integers(0, 20, rows)]
    curved = np.tanh(latent @ random.normal(size=(16, 768)) / 4).astype(np.float32)
    return curved + 0.1 * random.standard_normal(size=curved.shape, dtype=np.float32)


def trustworthiness(vectors, points, scored=1000, k=10):
    """Scores only the first rows, because the full distance matrix does not fit in memory."""
    neighbours = NearestNeighbors(n_neighbors=k).fit(points).kneighbors()[1][:scored]
    distances = pairwise_distances(vectors[:scored], vectors)
    ranks = np.array([(row[:, None] < row[near]).sum(0) for row, near in zip(distances, neighbours, strict=True)])
    return 1 - 2 * np.maximum(ranks - k, 0).sum() / (scored * k * (2 * len(vectors) - 3 * k - 1))


def report(name, vectors, compute):
    start = time.perf_counter()
    points = compute()
    seconds = time.perf_counter() - start
    print(f"{name}: {seconds:.1f} s, trustworthiness {trustworthiness(vectors, points):.4f}", flush=True)
    return seconds


def project(program, folder):
    subprocess.run([program, "project", folder / "x.npy", "--out", folder / "y.csv"], check=True, capture_output=True)
    return np.loadtxt(folder / "y.csv", delimiter=",", skiprows=1)


def main(program, rows, *options):
    vectors = embeddings(int(rows))
    # At length 1, openTSNE's Euclidean neighbours are the ones by cosine.
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder) / "x.npy", vectors)
        own = report("eigenscope", vectors, lambda: project(program, Path(folder)))
    if "--without-opentsne" not in options:
        from openTSNE import TSNE

        peer = report("openTSNE", vectors, lambda: TSNE(n_jobs=os.cpu_count(), random_state=0).fit(vectors))
        print(f"eigenscope is {peer / own:.1f} times as fast")


if __name__ == "__main__":
    main(*sys.argv[1:])
