"""Times `eigenscope project` against Intel's t-SNE and umap-learn on the same vectors, and scores all maps alike.

Our time is the whole command's, with reading the file and scoring the map. A peer's is its fit alone, once it is warm.
"""

import contextlib
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np
from contestants import model_folder
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import NearestNeighbors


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


def timed(compute):
    start = time.perf_counter()
    result = compute()
    return time.perf_counter() - start, result


def project(program, file, method):
    command = [program, "project", file, "--method", method, "--out", "map.csv"]
    seconds, done = timed(lambda: subprocess.run(command, check=True, capture_output=True, text=True))
    return seconds, np.loadtxt("map.csv", delimiter=",", skiprows=1), done.stderr.splitlines()[-1]


def race(program, name, vectors):
    """Yields a line for each method. At length 1, the peers' Euclidean neighbours are the ones by cosine."""
    from sklearnex.manifold import TSNE
    from umap import UMAP

    vectors = vectors[np.random.default_rng(0).permutation(len(vectors))]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    np.save("vectors.npy", vectors)
    for method, peer_name, peer in (("tsne", "Intel's t-SNE", TSNE), ("umap", "umap-learn", UMAP)):
        # Above 4,096 rows, umap-learn takes the path that it then needs.
        peer().fit_transform(vectors[:5000])
        own, points, _ = project(program, "vectors.npy", method)
        other, theirs = timed(lambda peer=peer: peer().fit_transform(vectors))
        scores = [trustworthiness(vectors, each) for each in (points, theirs)]
        yield f"{name}, {method}: {own:.1f} s at {scores[0]:.4f}; {peer_name} {other:.1f} s at {scores[1]:.4f}; ratio {other / own:.1f}"


def maps(options):
    """The real vectors are those of SST-2's phrases, many of which are nearly the same."""
    program = options.build / "bin/eigenscope"
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        embed = [program, "embed", options.data / "sst2/train.tsv", "--model", model_folder(options.run_model)]
        subprocess.run([*embed, "--out", "real.h5"], check=True, capture_output=True)
        with h5py.File("real.h5") as file:
            real = np.unique(file["mean"][:], axis=0)
        inputs = {f"{rows:,} generated rows": embeddings(rows) for rows in (10**4, 10**5)}
        for name, vectors in (inputs | {f"{len(real):,} phrases": real}).items():
            for line in race(program, name, vectors):
                print(line, flush=True)


def million(options):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        with Path("million.npy").open("wb") as file:
            np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (10**6, 768)})
            for part in range(100):
                file.write(embeddings(10**4, part).tobytes())
        for method in ("umap", "tsne"):
            seconds, _, note = project(options.build / "bin/eigenscope", "million.npy", method)
            # This is the largest peak of any child so far.
            peak = 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
            share = peak / Path("million.npy").stat().st_size
            print(f"{method}: {seconds:.0f} s, {share:.2f} times the rows' memory; {note}", flush=True)
