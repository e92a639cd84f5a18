"""Measures how well the general set ranks fine-tuned runs, by Spearman's correlation with STS-B test and SciFact.

Usage: general_set.py EIGENSCOPE DATA CACHE MODEL RUN..., where each RUN is the folder of a run that started from MODEL
and kept its weights. Vectors are kept in the folder CACHE, so a second call embeds only what is new. Run it with
`packaging/dev python`.
"""

import gzip
import hashlib
import json
import random
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from scipy.stats import bootstrap, spearmanr
from sklearn.metrics import ndcg_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

GENERAL_SET = Path(__file__).parents[2] / "resources" / "general.tsv"
# All 5,183 of SciFact's documents would take minutes for each run.
SCIFACT_DOCUMENTS = 600


@dataclass
class Search:
    queries: list[str]
    documents: list[str]
    relevance: np.ndarray  # queries x documents

    @property
    def texts(self) -> list[str]:
        return self.queries + self.documents

    def ndcg_10(self, vectors: np.ndarray) -> float:
        queries, documents = np.split(vectors, [len(self.queries)])
        return ndcg_score(self.relevance, queries @ documents.T, k=10)


@dataclass
class Similarity:
    texts: list[str]  # every pair's first sentence, and then every second one
    scores: list[float]

    def spearman(self, vectors: np.ndarray) -> float:
        first, second = np.split(vectors, 2)
        return spearmanr((first * second).sum(1), self.scores).statistic


def cells_of(file: Path) -> list[list[str]]:
    return [line.split("\t") for line in file.read_text().splitlines()]


def general_set(split: str) -> Search:
    rows = [row for row in cells_of(GENERAL_SET) if row[0] == split]
    return Search([row[2] for row in rows], [row[3] for row in rows], np.eye(len(rows)))


def stsb_test(folder: Path) -> Similarity:
    rows = cells_of(folder / "sts-test.csv")
    return Similarity([row[5] for row in rows] + [row[6] for row in rows], [float(row[4]) for row in rows])


def scifact_subset(folder: Path) -> Search:
    """Keeps all test queries and their relevant documents, and adds other documents at random."""
    grades = {(query, document): int(grade) for query, document, grade in cells_of(folder / "qrels" / "test.tsv")[1:]}
    with gzip.open(folder / "corpus.jsonl.gz") as lines:
        corpus = {row["_id"]: f"{row['title']} {row['text']}" for row in map(json.loads, lines)}
    with (folder / "queries.jsonl").open() as lines:
        claims = {row["_id"]: row["text"] for row in map(json.loads, lines)}
    queries, documents = (sorted(set(ids)) for ids in zip(*grades, strict=True))
    documents += random.Random(0).sample(sorted(corpus.keys() - set(documents)), SCIFACT_DOCUMENTS - len(documents))
    relevance = np.array([[grades.get((query, document), 0) for document in documents] for query in queries])
    return Search([claims[query] for query in queries], [corpus[document] for document in documents], relevance)


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


@dataclass
class Embedder:
    program: str
    cache: Path

    def __call__(self, model: str, texts: list[str]) -> np.ndarray:
        """Returns each text's [MEAN], scaled to length 1."""
        lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
        rows = self.cache / f"{digest_of(lines)}.jsonl"
        out = self.cache / f"{digest_of(model)}-{rows.stem}.h5"
        if not out.exists():
            rows.write_text(lines)
            options = ["--model", model, "--no-labels", "--max-length", "256", "--precision", "auto"]
            subprocess.run([self.program, "embed", rows, "--out", out, *options], check=True)
        with h5py.File(out) as file:
            return normalize(file["mean"][:])


def neighbours_kept(before: np.ndarray, after: np.ndarray) -> float:
    first, second = (NearestNeighbors(n_neighbors=10, metric="cosine").fit(x).kneighbors()[1] for x in (before, after))
    return float((first[:, :, None] == second[:, None, :]).any(2).mean())


def correlation_text(first: list[float], second: list[float]) -> str:
    def correlation(x: list[float], y: list[float]) -> float:
        return spearmanr(x, y).statistic

    low, high = bootstrap((first, second), correlation, paired=True, method="percentile", rng=0).confidence_interval
    return f"{correlation(first, second):.3f} (95% interval over runs: {low:.2f} to {high:.2f})"


def main(program: str, data: str, cache: str, pretrained: str, *runs: str) -> None:
    Path(cache).mkdir(parents=True, exist_ok=True)
    embed = Embedder(program, Path(cache))
    general, holdout = general_set("eval"), general_set("holdout")
    stsb, scifact = stsb_test(Path(data) / "stsb"), scifact_subset(Path(data) / "scifact")

    def scores_of(model: str) -> dict[str, float]:
        scores = {
            "general": general.ndcg_10(embed(model, general.texts)),
            "neighbours kept": neighbours_kept(embed(pretrained, general.texts), embed(model, general.texts)),
            "held-out general": holdout.ndcg_10(embed(model, holdout.texts)),
            "STS-B": stsb.spearman(embed(model, stsb.texts)),
            "SciFact": scifact.ndcg_10(embed(model, scifact.texts)),
        }
        print(json.dumps({"model": model, **scores}), flush=True)
        return scores

    names = list(scores_of(pretrained))
    table = [scores_of(run) for run in runs]
    tasks = np.array([json.loads(Path(run, "run.json").read_text())["configuration"]["task"]["name"] for run in runs])
    for benchmark in ("STS-B", "SciFact"):
        for name in names[: names.index(benchmark)]:
            first, second = ([row[column] for row in table] for column in (name, benchmark))
            print(f"{name} and {benchmark}, over {len(runs)} runs: {correlation_text(first, second)}")
            for task in np.unique(tasks):
                own = np.array([first, second])[:, tasks == task]
                print(f"  after {task}: {spearmanr(*own).statistic:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
