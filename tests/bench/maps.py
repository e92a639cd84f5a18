"""Times `eigenscope project` against Intel's t-SNE and umap-learn on the same vectors, and scores all maps alike.

Our time is the whole command's, with reading the file and scoring the map. A peer's is its fit alone, once it is warm.
"""

import contextlib
import resource
import tempfile
from pathlib import Path

import h5py
import numpy as np
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import NearestNeighbors
from table import peer, timed


def embeddings(rows, part=0):
    """Twenty overlapping classes on a curved 16-dimensional sheet in 768 dimensions, with a little noise."""
    random = np.random.default_rng(0)
    centres, sheet = random.normal(size=(20, 16)), random.normal(size=(16, 768))
    random = np.random.default_rng(part + 1)
    latent = random.normal(size=(rows, 16)) + centres[random.integers(0, 20, rows)]
    curved = np.tanh(latent @ sheet / 4).astype(np.float32)
    return curved + 0.1 * random.standard_normal(size=curved.shape, dtype=np.float32)


def trustworthiness(vectors, points, scored=1000, k=10):
    """Scores only the first rows, because the full distance matrix does not fit in memory."""
    neighbours = NearestNeighbors(n_neighbors=k).fit(points).kneighbors(points[:scored], k + 1)[1][:, 1:]
    distances = pairwise_distances(vectors[:scored], vectors)
    ranks = np.array([(row[:, None] < row[near]).sum(0) for row, near in zip(distances, neighbours, strict=True)])
    return 1 - 2 * np.maximum(ranks - k, 0).sum() / (scored * k * (2 * len(vectors) - 3 * k - 1))


def project(program, file, method):
    seconds = timed([program, "project", file, "--method", method, "--out", "map.csv"])[0]
    return seconds, np.loadtxt("map.csv", delimiter=",", skiprows=1)


def race(table, size, vectors, peers):
    """At length 1, the peers' Euclidean neighbours are the ones by cosine."""
    vectors = vectors[np.random.default_rng(0).permutation(len(vectors))]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    np.save("vectors.npy", vectors)
    for method, name in (("tsne", "t-SNE"), ("umap", "UMAP")):
        own, points = project(table.options.build / "bin/eigenscope", "vectors.npy", method)
        score = trustworthiness(vectors, points)
        beside = f"No peer; trustworthiness {score:.3f}"
        if method in peers:
            other = peer("mapping", method, "vectors.npy", "theirs.npy")[1]
            beside = f"{peers[method]} {other / own:.1f}, with trustworthiness {score:.3f}"
            beside += f" against {trustworthiness(vectors, np.load('theirs.npy')):.3f}"
        table.row(f"`project` with {name}", size, own, beside)


def maps(table):
    """The real vectors are those of SST-2's phrases, many of which are nearly the same."""
    table.run("embed", table.data / "sst2/train.tsv", "--model", table.model, "--out", "real.h5")
    with h5py.File("real.h5") as file:
        real = np.random.default_rng(0).permutation(np.unique(file["mean"][:], axis=0))
    peers = {"tsne": "Intel's t-SNE", "umap": "`umap-learn`"}
    race(table, "2,000 phrases", real[:2000], peers)
    race(table, "30,000 phrases", real[:30_000], peers)
    # Intel's t-SNE 2026.2 corrupts its memory at this size.
    race(table, "100,000 generated rows", embeddings(10**5), {"umap": peers["umap"]})


def million(options):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        with Path("million.npy").open("wb") as file:
            np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (10**6, 768)})
            for part in range(100):
                file.write(embeddings(10**4, part).tobytes())
        for method in ("umap", "tsne"):
            seconds, points = project(options.build / "bin/eigenscope", "million.npy", method)
            # This is the largest peak of any child so far.
            peak = 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
            share = peak / Path("million.npy").stat().st_size
            print(f"{method}: {len(points):,} rows in {seconds:.0f} s, at {share:.2f} times their memory", flush=True)
